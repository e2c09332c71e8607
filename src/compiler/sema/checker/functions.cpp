// Functions, their attributes and their prototypes.
#include <algorithm>

#include "compiler/sema/checker/checker.h"
#include "compiler/syntax/words.h"
#include "core/il/limits.h"

namespace brcc::sema {

void Checker::function(const syntax::Function& source) {
  Function& function = module_.functions.emplace_back(Function{.use = context_->use});
  context_->function = context_->use->function = &function;
  if (!isInLibrary()) declare(source.declarator->name, {&function});
  const Scope scope(*context_);
  signature(source, function);
  for (const syntax::Item* item : overloadsOf(function.name)) {
    const auto other = checked_.find(item);
    const Function* rival = other != checked_.end() ? other->second->function : nullptr;
    if (rival != nullptr && rival != &function && item->isLibrary == isInLibrary() &&
        haveSameParameters(*rival, function))
      report<Diag::Redefinition>(function.range, function.name).note(rival->range, "the other definition is here");
  }

  callStack_.push_back(&function);
  Stmt& body = module_.statements.emplace_back(Stmt{.range = source.body->range});
  for (const Vout& vout : function.vouts) {
    const Stmt declaration{.kind = StmtKind::Declare, .range = vout.element->range, .variable = vout.element};
    body.children.push_back(&module_.statements.emplace_back(declaration));
  }
  fillBlock(*source.body, body);
  callStack_.pop_back();
  function.body = &body;
  function.globals = std::move(context_->globals);
  if (function.discard != nullptr && (function.isReduction || function.groupSize != 0 || !function.vouts.empty())) {
    report<Diag::MisplacedStatement>(function.discard->range, "discard",
                                     "in a kernel that is no reduction, and has no GroupSize or 'vout'")
        .note(function.range, "it is reached from here");
  }
  if (function.isReduction && function.needsUavs())
    report<Diag::NotInReduction>(function.range, function.atomics.empty() ? "printf or assert" : "an atomic");
  const auto kept = std::ranges::find(function.atomics, false, &Expr::isDropped);
  if (!function.vouts.empty() && kept != function.atomics.end()) report<Diag::AtomicBesideVout>((*kept)->range);
}

void Checker::signature(const syntax::Function& source, Function& function) {
  const syntax::Specifiers& specifiers = *source.specifiers;
  function.name = source.declarator->name.text;
  function.range = source.declarator->name.range;
  function.isReduction = specifiers.find("reduce") != nullptr;
  function.isKernel = function.isReduction || specifiers.find("kernel") != nullptr;
  constexpr std::string_view linkages[] = {"static", "inline", "__inline", "__inline__", "__forceinline"};
  function.isStatic =
      std::ranges::any_of(linkages, [&](std::string_view word) { return specifiers.find(word) != nullptr; });
  allowQualifiers(
      specifiers,
      {"kernel", "reduce", "static", "extern", "const", "inline", "__inline", "__inline__", "__forceinline"},
      "a function");
  if (specifiers.type.empty() && specifiers.keyword.empty()) report<Diag::MissingType>(function.range, function.name);
  function.result = declaredType(baseType(specifiers), *source.declarator, false);
  if (function.result.isArray()) {
    report<Diag::InvalidType>(function.range, "a result", spell(function.result));
    function.result = {};
  }

  const auto& parameters = source.parameters;
  const bool isVoidList = parameters.size() == 1 && parameters[0]->specifiers->type.text == "void" &&
                          parameters[0]->declarators[0]->name.empty();
  for (const syntax::Declaration* declared : parameters) {
    if (!isVoidList) parameter(*declared, function);
  }
  for (const syntax::Expr* entry : source.attributes) attribute(*entry, function);
  function.isReduction |= function.has(Storage::Reduce) || function.has(Storage::ReduceStream);
  if (function.isReduction) checkReduction(function);
  if (syntax::isOperatorName(function.name)) checkOperator(function);
  for (const Variable* parameter : function.parameters) {
    if (function.groupSize != 0 && isCopiedBack(parameter->storage))
      report<Diag::ComputeOutput>(parameter->range, parameter->name);
  }
}

void Checker::checkOperator(const Function& function) {
  const std::vector<Variable*>& parameters = function.parameters;
  const bool hasStruct = std::ranges::any_of(
      parameters, [](const Variable* each) { return each->type.isStruct() || each->type.isError(); });
  if (!hasStruct || parameters.size() > 2 || std::ranges::any_of(parameters, &Variable::takesPlace) ||
      function.result.isVoid()) {
    report<Diag::Unsupported>(function.range, fmt::format("this {}", function.name),
                              "an operator takes one or two values, a struct among them, and returns one");
  }
}

void Checker::attribute(const syntax::Expr& source, Function& function) {
  const auto reject = [&](Range range, std::string_view why) { report<Diag::InvalidAttribute>(range, why); };
  const bool isRepeated = function.groupSize != 0;
  function.groupSize = 1;
  function.groupShape = {1, 1, 1};
  if (source.kind != syntax::ExprKind::Call || source.word.text != "GroupSize") {
    return reject(source.range, "the only attribute is 'GroupSize(threads)'");
  }
  if (isRepeated) return reject(source.range, "a kernel has only one GroupSize");
  if (source.operands.empty() || source.operands.size() > 3)
    return reject(source.range, "GroupSize takes one to three sizes");
  if (!function.result.isVoid() && !function.result.isError())
    return reject(source.range, "a kernel with a GroupSize must return void");
  for (std::size_t axis = 0; axis < source.operands.size(); ++axis) {
    const std::int64_t size = integerConstant(*source.operands[axis], "a group's size").value_or(1);
    if (size < 1 || size > il::limits::threadsPerGroup / function.groupSize)
      return reject(source.operands[axis]->range, "a group has 1 to 1024 threads");
    function.groupSize *= function.groupShape[axis] = static_cast<std::uint32_t>(size);
  }
}

void Checker::checkPrototype(const syntax::Item& item) {
  const syntax::TopLevel source = outline_.parse(item, *diagnostics_);
  if (source.function == nullptr) return;
  ItemUse& use = module_.items.emplace_back(ItemUse{.item = &item});
  Function& prototype = module_.prototypes.emplace_back(Function{.use = &use});
  Context context{.use = &use, .source = &source, .function = &prototype, .scope = 1};
  context_ = &context;
  signature(*source.function, prototype);
  Function* defined = nullptr;
  for (Function& function : module_.functions) {
    if (function.name == prototype.name && (defined == nullptr || haveSameParameters(function, prototype)))
      defined = &function;
  }
  if (defined != nullptr) {
    const auto isPassedAlike = [](const Variable* a, const Variable* b) {
      return a->type == b->type && isCopiedBack(a->storage) == isCopiedBack(b->storage);
    };
    defined->isStatic |= prototype.isStatic;
    const bool hasOtherGroup = prototype.groupSize != 0 && prototype.groupShape != defined->groupShape;
    if (prototype.result != defined->result || hasOtherGroup ||
        !std::ranges::equal(prototype.parameters, defined->parameters, isPassedAlike)) {
      report<Diag::ConflictingPrototype>(prototype.range, prototype.name)
          .note(defined->range, "the definition is here");
    }
  }
  context_ = nullptr;
}

void Checker::checkReduction(Function& kernel) {
  const auto reject = [&](Range range, std::string_view why) { report<Diag::ReductionSignature>(range, why); };
  // The specification's own examples leave the `<>` off the input.
  const auto value = std::ranges::find(kernel.parameters, Storage::Value, &Variable::storage);
  if (!kernel.has(Storage::Stream) && value != kernel.parameters.end()) (*value)->storage = Storage::Stream;

  const Variable* input = nullptr;
  const Variable* output = nullptr;
  for (const Variable* parameter : kernel.parameters) {
    const Storage storage = parameter->storage;
    if (storage == Storage::Value || storage == Storage::ConstantArray || storage == Storage::Gather) continue;
    const bool isOutput = storage == Storage::Reduce || storage == Storage::ReduceStream;
    const Variable*& role = isOutput ? output : input;
    if (role != nullptr || (!isOutput && storage != Storage::Stream)) {
      return reject(parameter->range,
                    "takes one input stream, one 'reduce' output, and otherwise only constants and gathers");
    }
    role = parameter;
  }
  if (input == nullptr || output == nullptr) return reject(kernel.range, "needs an input stream and a 'reduce' output");
  if (!kernel.result.isVoid() && !kernel.result.isError()) return reject(kernel.range, "must return void");
  if (input->type != output->type && !input->type.isError() && !output->type.isError()) {
    // brcc 1.4.1 takes it, and the file's other kernels may well be of use.
    report<Diag::ReductionTypes>(output->range, spell(input->type), spell(output->type));
  }
}

}  // namespace brcc::sema
