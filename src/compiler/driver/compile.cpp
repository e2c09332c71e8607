#include "compiler/driver/compile.h"

#include <algorithm>

#include "compiler/driver/depfile.h"
#include "compiler/emit/emit.h"
#include "compiler/lower/lower.h"
#include "compiler/syntax/ast_printer.h"
#include "core/il/printer.h"
#include "core/ir/printer.h"
#include "core/opt/divergence.h"
#include "core/opt/passes.h"

namespace brcc::driver {
namespace {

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

    syntax::Outline& outline = result_.outline.emplace(result_.source, result_.sources);
    syntax::HostCode host(outline, result_.sources, diagnostics_);
    result_.module = sema::check(outline, stub::hostTypes(outline, host), options_.language, diagnostics_);
    if (!result_.succeeded()) return;
    if (options_.action == Action::ShowAst || options_.tracesAst) listAst();
    if (options_.action == Action::ShowAst) return;

    for (const sema::Function* kernel : result_.module.launchable) {
      result_.kernels.push_back(compileKernel(*kernel));
      if (!result_.kernels.back().layout.constantArrays.empty() && options_.action == Action::Compile)
        addGatherForm(kernel->name);
    }
    if (options_.action == Action::ShowIr) return;

    stub::Files stubs =
        stub::generate(result_.kernels, result_.module, outline, host, options_.stubs, result_.sources, diagnostics_);
    if (result_.succeeded()) nameFiles(std::move(stubs));
  }

private:
  stub::Kernel compileKernel(const sema::Function& function) {
    stub::Kernel kernel{abi::layOut(function)};
    // AMD's runtime runs only the translated form of a compute kernel, so even -r keeps it.
    const bool translates = options_.translates || function.groupSize != 0;
    for (std::size_t pass = 0; pass < kernel.layout.passes.size(); ++pass) {
      kernel.plain.push_back(compileShader({kernel.layout, kernel.layout.plain, pass}));
      if (translates) kernel.translated.push_back(compileShader({kernel.layout, kernel.layout.translated, pass}));
    }
    return kernel;
  }

  /// The form is left out if the kernel breaks a rule with gathers, which is no fault of a program that passes arrays.
  void addGatherForm(std::string_view name) {
    if (!gatherDiagnostics_) {
      sema::Options language = options_.language;
      language.hasConstantArrays = false;
      result_.gatherModule = sema::check(*result_.outline, {}, language, gatherDiagnostics_.emplace());
    }
    const auto kernel = std::ranges::find(result_.gatherModule.launchable, name, &sema::Function::name);
    if (gatherDiagnostics_->errorCount() != 0 || kernel == result_.gatherModule.launchable.end()) return;
    result_.kernels.emplace_back(compileKernel(**kernel)).isGatherForm = true;
  }

  std::string compileShader(const emit::Shader& shader) {
    ir::Function function = emit::buildShader(shader, library_, diagnostics_);
    if (shader.kernel().groupUse != nullptr && !shader.technique.isTranslated) warnOfDivergence(function);
    if (options_.optimizes) opt::optimize(function);
    if (options_.fastMath && opt::relaxFloatingPoint(function)) opt::removeDeadCode(function);
    if (options_.action == Action::ShowIr) {
      result_.listing += fmt::format("; {}\n{}\n", abi::describe(shader.layout, shader.technique, shader.passIndex)[0],
                                     ir::print(function));
      return {};
    }
    return il::print(emit::emitIl(shader, function, options_.optimizes, result_.sources, diagnostics_));
  }

  /// Works on a copy, so that the warning does not depend on -O0.
  void warnOfDivergence(ir::Function function) {
    opt::promoteVariables(function);
    opt::simplify(function);
    for (const ir::Value barrier : opt::findDivergentBarriers(function)) {
      diagnostics_.report<Diag::DivergentBarrier>({function[barrier].origin, function[barrier].origin});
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

  void nameFiles(stub::Files stubs) {
    std::vector<OutputFile>& files = result_.files;
    if (!options_.stubs.isHeaderOnly) files.push_back({options_.prefix + ".cpp", std::move(stubs.source)});
    files.push_back({options_.prefix + ".h", std::move(stubs.header)});
    files.push_back({options_.prefix + "_gpu.h", std::move(stubs.descriptors)});
    for (const stub::Kernel& kernel : result_.kernels) {
      for (std::size_t pass = 0; options_.keepsIl && !kernel.isGatherForm && pass < kernel.plain.size(); ++pass) {
        const std::string stem = fmt::format("{}_{}{}", options_.prefix, kernel.layout.kernel->name,
                                             pass != 0 ? fmt::format("_pass{}", pass) : "");
        files.push_back({stem + ".il", kernel.plain[pass]});
        if (options_.translates) files.push_back({stem + "_addr.il", kernel.translated[pass]});
      }
    }
    if (options_.depfile.empty()) return;
    files.push_back({options_.depfile,
                     depfile(options_.depfileTarget.empty() ? files[0].path : options_.depfileTarget, result_.source)});
  }

  const Options& options_;
  Compilation& result_;
  Diagnostics& diagnostics_;
  std::optional<Diagnostics> gatherDiagnostics_;
  lower::MathLibrary library_;
};

}  // namespace

std::unique_ptr<Compilation> compile(const Options& options, syntax::FileContents input,
                                     const syntax::FileReader& readFile) {
  auto result = std::make_unique<Compilation>(options.warnings);
  try {
    Pipeline(options, *result).run(std::move(input), readFile);
  } catch (const CompileAborted&) {
    result->files.clear();
  }
  return result;
}

}  // namespace brcc::driver
