#include "compiler/driver/compile.h"

#include <algorithm>
#include <set>

#include "compiler/abi/abi.h"
#include "compiler/abi/reduction.h"
#include "compiler/driver/depfile.h"
#include "compiler/driver/includes.h"
#include "compiler/emit/emit.h"
#include "compiler/lower/fold_laws.h"
#include "compiler/syntax/ast_printer.h"
#include "compiler/syntax/doc_comment.h"
#include "core/il/printer.h"
#include "core/il/target.h"
#include "core/ir/printer.h"
#include "core/ir/verifier.h"
#include "core/opt/divergence.h"
#include "core/opt/passes.h"
#include "core/support/standard_arithmetic.h"

namespace brcc::driver {
namespace {

/// streamGatherOp and streamScatterOp use a `reduce` kernel as a plain function. It is their last argument.
bool isIndexedOperator(std::string_view kernel, const syntax::Preprocessed& source) {
  bool isInCall = false;
  return std::ranges::any_of(source.tokens, [&](const syntax::Token& token) {
    isInCall = token.is("streamGatherOp") || token.is("streamScatterOp") || (isInCall && !token.is(';'));
    return isInCall && token.is(kernel);
  });
}

/// Even under -r.
bool needsTranslatedForm(const signature::KernelSignature& kernel) {
  // A reduction to one value takes a stream of any size, and these may have to take it in one launch.
  if (kernel.part == signature::Part::MappingFold || kernel.order == signature::Order::Sequential) return true;
  // AMD's runtime runs only that form of a compute kernel, and the plain one cannot give `indexof` of a resized input.
  return kernel.isCompute() || std::ranges::count(kernel.translated.constants, signature::Usage::SizeBeforeResizing,
                                                  &signature::Constant::usage) != 0;
}

class Pipeline {
public:
  Pipeline(const Options& options, Compilation& result)
      : options_(options), result_(result), diagnostics_(result.diagnostics) {}

  void run(syntax::FileContents input, const syntax::FileReader& readFile) {
    result_.source =
        syntax::preprocess(options_.input, std::move(input), {options_.includeFolders, options_.stubs.macros, readFile},
                           result_.sources, diagnostics_);
    if (options_.action == Action::ShowTokens || options_.tracesTokens) listTokens();
    if (options_.action == Action::ShowTokens || !result_.succeeded()) return;

    respellIncludes(result_.source.includes, options_);
    syntax::Outline& outline = result_.outline.emplace(result_.source, result_.sources);
    const Dialect dialect = options_.language.dialect;
    syntax::HostCode host(outline, dialect, result_.sources, diagnostics_);
    result_.module = sema::check(outline, stub::hostItems(outline, host, dialect), options_.language, diagnostics_);
    if (!result_.succeeded()) return;
    if (options_.action == Action::ShowAst || options_.tracesAst) listAst();
    if (options_.action == Action::ShowAst) return;

    for (sema::Launchable& kernel : result_.module.launchable) {
      const lower::FoldLaws laws = kernel.kernel->isReduction ? examineReduction(kernel) : lower::FoldLaws{};
      result_.kernels.push_back(compileKernel(kernel, laws, abi::Arrays::AsDeclared, diagnostics_));
      if (kernel.takesGathersForArrays && options_.action == Action::Compile) addGatherForm(kernel, laws);
    }
    if (options_.action != Action::Compile || !options_.writesStubs) return;

    std::vector<stub::File> stubs =
        stub::generate(result_.kernels, result_.module, outline, host, options_.stubs, result_.sources, diagnostics_);
    if (result_.succeeded()) nameFiles(std::move(stubs));
  }

private:
  signature::CompiledKernel compileKernel(const sema::Launchable& launchable, const lower::FoldLaws& laws,
                                          abi::Arrays form, Diagnostics& diagnostics) {
    const sema::Function& function = *launchable.kernel;
    signature::KernelSignature kernel = abi::signatureOf(function, form);
    kernel.documentation = syntax::commentAbove(*function.use->item, result_.sources);
    kernel.indexesByFloats = launchable.indexesByFloats;
    if (function.isReduction) abi::setIdentity(kernel, laws.identity);
    if (launchable.foldOperator == nullptr) {
      abi::setOrder(kernel, laws.order);
      return compileShaders(function, std::move(kernel), diagnostics);
    }

    // The body as written still serves the indexed operations, and they never scan.
    kernel.serial.passes.clear();
    kernel.grouped.passes.clear();
    signature::CompiledKernel compiled = compileShaders(function, std::move(kernel), diagnostics);
    for (const sema::Function* part : {launchable.mappingFold, launchable.foldOperator}) {
      if (part == nullptr) continue;
      signature::KernelSignature ofPart = abi::signatureOf(*part, form);
      ofPart.part = part->elementMap == nullptr ? signature::Part::Operator : signature::Part::MappingFold;
      abi::setOrder(ofPart, laws.order);
      compiled.parts.push_back(compileShaders(*part, std::move(ofPart), diagnostics));
    }
    return compiled;
  }

  signature::CompiledKernel compileShaders(const sema::Function& function, signature::KernelSignature planned,
                                           Diagnostics& diagnostics) {
    signature::CompiledKernel compiled{std::move(planned)};
    signature::KernelSignature& kernel = compiled.signature;
    const bool translates = options_.translates || needsTranslatedForm(kernel);
    for (std::size_t pass = 0; pass < kernel.plain.passes.size(); ++pass) {
      compiled.plain.push_back(compileShader({function, kernel, kernel.plain, pass}, diagnostics));
      if (translates)
        compiled.translated.push_back(compileShader({function, kernel, kernel.translated, pass}, diagnostics));
    }
    if (function.needsUavs() && options_.language.target == Target::R700) {
      diagnostics.report<Diag::BeyondTarget>(
          function.range, function.name, "r700",
          function.atomics.empty() ? "printf and assert need Evergreen" : "atomics need Evergreen");
      return compiled;
    }
    if (function.needsUavs()) addShadersWithUavs(function, kernel.translated, compiled, diagnostics);
    if (options_.action != Action::Compile) return compiled;
    for (signature::Technique* technique : {&kernel.general, &kernel.serial, &kernel.grouped})
      addGeneralShaders(function, *technique, compiled);
    return compiled;
  }

  void addShadersWithUavs(const sema::Function& function, signature::Technique& technique,
                          signature::CompiledKernel& compiled, Diagnostics& diagnostics) {
    if (technique.passes.empty()) return;
    emit::surveyUavs(function, compiled.signature, technique, library_, diagnostics);
    for (std::size_t pass = 0; pass < technique.passes.size(); ++pass)
      compiled.shadersOf(technique).push_back(
          compileShader({function, compiled.signature, technique, pass}, diagnostics));
  }

  /// They are left out if they exceed a limit, since the others serve. Those have given any warnings.
  void addGeneralShaders(const sema::Function& function, signature::Technique& technique,
                         signature::CompiledKernel& compiled) {
    Diagnostics ignored;
    try {
      addShadersWithUavs(function, technique, compiled, ignored);
    } catch (const CompileAborted&) {
      compiled.shadersOf(technique).clear();
    }
  }

  /// Also makes the kernels that stand in for it, if it needs any.
  lower::FoldLaws examineReduction(sema::Launchable& launchable) {
    const sema::Function& reduction = *launchable.kernel;
    lower::FoldLaws laws = lower::findFoldLaws(reduction, options_.language.dialect, library_, diagnostics_);
    if (const auto& example = laws.counterexample; example && !isIndexedOperator(reduction.name, result_.source))
      diagnostics_.report<Diag::NotAFold>(reduction.range, reduction.name, example->left, example->right,
                                          example->elements);
    if (!laws.plan.replacesBody()) return laws;
    launchable.foldOperator = &makeOperator(result_.module, reduction, laws.plan, options_.language.zeroWins);
    if (laws.plan.mapsElements)
      launchable.mappingFold = &makeMappingFold(result_.module, reduction, laws.plan, *launchable.foldOperator);
    return laws;
  }

  /// The form is left out if it exceeds a limit, which is no fault of a program that passes arrays.
  void addGatherForm(const sema::Launchable& kernel, const lower::FoldLaws& laws) {
    Diagnostics ignored;
    try {
      result_.kernels.push_back(compileKernel(kernel, laws, abi::Arrays::AsGathers, ignored));
    } catch (const CompileAborted&) {
      return;
    }
  }

  std::string compileShader(const emit::Shader& shader, Diagnostics& diagnostics) {
    ir::Function function = emit::buildShader(shader, library_, diagnostics);
    const signature::Form firstForm = shader.kernel.needsUavs() ? signature::Form::Translated : signature::Form::Plain;
    if (shader.kernel.groupUse != nullptr && shader.technique.form == firstForm)
      warnOfDivergence(function, diagnostics);
    optimize(function, shader.kernel.isReduction);
    if (options_.action == Action::ShowIr) {
      const std::string title = abi::describe(shader.signature, shader.technique, shader.passIndex)[0];
      result_.listing += fmt::format("; {}\n{}\n", title, ir::print(function));
      return {};
    }
    const il::Program program = emit::emitIl(shader, function, options_.optimizes, result_.sources, diagnostics);
    if (options_.language.target && !shader.technique.isGeneral()) holdToTarget(program, shader.kernel, diagnostics);
    std::string text = il::print(program);
    if (options_.action == Action::ShowIl) result_.listing += text + '\n';
    return text;
  }

  /// A kernel has several shaders, so only the first finding of each severity is passed on.
  void holdToTarget(const il::Program& program, const sema::Function& kernel, Diagnostics& diagnostics) {
    const Target target = *options_.language.target;
    il::Diagnostics findings;
    il::checkTarget(program, target, findings);
    for (const il::Diagnostic& finding : findings.all()) {
      if (!targetFindings_.emplace(&kernel, finding.severity).second) continue;
      if (finding.severity == il::Severity::Warning) {
        diagnostics.report<Diag::RiskOnTarget>(kernel.range, kernel.name, finding.message);
      } else {
        diagnostics.report<Diag::BeyondTarget>(kernel.range, kernel.name, targetNames[static_cast<int>(target)],
                                               finding.message);
      }
    }
  }

  void optimize(ir::Function& function, bool isReduction) const {
    const opt::Verification verification = options_.verifiesIr ? opt::Verification::On : opt::Verification::Off;
    if (options_.verifiesIr) ir::requireValid(function, "lowering");
    if (options_.optimizes) opt::optimize(function, verification);
    if (options_.language.fastMath) opt::optimizeInexactly(function, isReduction, verification);
  }

  /// Works on a copy, so that the warning does not depend on -O0.
  static void warnOfDivergence(ir::Function function, Diagnostics& diagnostics) {
    opt::promoteVariables(function);
    opt::simplify(function);
    for (const ir::Value barrier : opt::findDivergentBarriers(function)) {
      diagnostics.report<Diag::DivergentBarrier>({function[barrier].origin, function[barrier].origin});
    }
  }

  void listTokens() {
    for (const syntax::Token& token : result_.source.tokens) {
      if (!result_.listing.empty()) result_.listing += token.startsLine ? '\n' : ' ';
      result_.listing += token.text;
    }
  }

  void listAst() {
    for (const syntax::Item& item : result_.outline->items()) {
      const auto isItem = [&](const sema::ItemUse& use) { return use.item == &item && use.isForKernels; };
      if (std::ranges::any_of(result_.module.items, isItem))
        result_.listing += print(result_.outline->parse(item, diagnostics_));
    }
  }

  void nameFiles(std::vector<stub::File> stubs) {
    std::vector<OutputFile>& files = result_.files;
    for (stub::File& stub : stubs)
      files.push_back({options_.prefix + std::string(stub.suffix), std::move(stub.text), true});
    for (const signature::CompiledKernel& kernel : result_.kernels) {
      if (options_.keepsIl && !kernel.signature.isGatherForm) nameShaders(kernel);
    }
    if (options_.depfile.empty()) return;
    files.push_back({options_.depfile,
                     depfile(options_.depfileTarget.empty() ? files[0].path : options_.depfileTarget, result_.source)});
  }

  void nameShaders(const signature::CompiledKernel& kernel) {
    // A kernel that has no plain technique has the translated one under both names, which build rules expect.
    const std::vector<std::string>& plain = kernel.plain.empty() ? kernel.translated : kernel.plain;
    for (std::size_t pass = 0; pass < plain.size(); ++pass) {
      result_.files.push_back({ilPath(options_.prefix, kernel.signature.name, pass, false), plain[pass]});
      if (options_.translates)
        result_.files.push_back({ilPath(options_.prefix, kernel.signature.name, pass, true), kernel.translated[pass]});
    }
  }

  const Options& options_;
  Compilation& result_;
  Diagnostics& diagnostics_;
  std::set<std::pair<const sema::Function*, il::Severity>> targetFindings_;
  lower::MathLibrary library_;
};

}  // namespace

std::string ilPath(std::string_view prefix, std::string_view kernel, std::size_t pass, bool isTranslated) {
  const std::string passSuffix = pass != 0 ? fmt::format("_pass{}", pass) : "";
  return fmt::format("{}_{}{}{}.il", prefix, kernel, passSuffix, isTranslated ? "_addr" : "");
}

std::unique_ptr<Compilation> compile(const Options& options, syntax::FileContents input,
                                     const syntax::FileReader& readFile) {
  const StandardArithmetic arithmetic;
  auto result = std::make_unique<Compilation>(options.warnings);
  try {
    Pipeline(options, *result).run(std::move(input), readFile);
  } catch (const CompileAborted&) {
    result->files.clear();
  }
  return result;
}

}  // namespace brcc::driver
