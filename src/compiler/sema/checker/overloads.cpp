// Chooses among functions of one name, as C++ does: the best is no worse than another for any argument.
#include <llvm/ADT/StringExtras.h>

#include <algorithm>
#include <utility>

#include "compiler/sema/checker/checker.h"
#include "compiler/syntax/words.h"

namespace brcc::sema {
namespace {

/// How far each argument is from its parameter.
using Distances = std::vector<unsigned>;

/// Within these, C++ would choose the same.
constexpr unsigned promotion = 1;

unsigned distanceBetween(Scalar from, Scalar to) {
  if (from == to) return 0;
  if (promoted(from) == to || (from == Scalar::Float && to == Scalar::Double)) return promotion;
  if (isReal(from) == isReal(to)) return bitsOf(to) >= bitsOf(from) ? 2 : 3;
  // As with the intrinsics, an integer would rather be a real of its own size.
  return wordsOf(from) == wordsOf(to) ? 4 : 5;
}

/// Nothing if the parameter cannot take it.
std::optional<unsigned> distanceBetween(const Type& argument, const Variable& parameter) {
  const Type& wanted = parameter.type;
  if (!argument.isNumeric() || !wanted.isNumeric()) {
    const bool isAlike = argument.rank() == wanted.rank() && argument.innermost() == wanted.innermost();
    return isAlike ? std::optional(argument == wanted ? 0U : promotion) : std::nullopt;
  }
  constexpr unsigned repeated = 8, resized = 16;
  const unsigned distance = distanceBetween(argument.scalar, wanted.scalar);
  if (argument.width == wanted.width) return distance;
  if (parameter.takesPlace()) return std::nullopt;
  return distance + (argument.width == 1 ? repeated : resized);
}

std::optional<Distances> distancesTo(const Function& function, std::span<Expr* const> arguments) {
  if (function.parameters.size() - function.vouts.size() != arguments.size()) return std::nullopt;
  Distances distances;
  for (const Variable* parameter : function.parameters) {
    const auto vout = std::ranges::find(function.vouts, parameter, &Vout::all);
    if (parameter->isVout && vout == function.vouts.end()) continue;
    const auto distance =
        distanceBetween(arguments[distances.size()]->type, parameter->isVout ? *vout->element : *parameter);
    if (!distance) return std::nullopt;
    distances.push_back(*distance);
  }
  return distances;
}

struct Candidate {
  const syntax::Item* item;
  Distances distances;

  bool beats(const Candidate& other) const {
    if (distances == other.distances) return !item->isLibrary && other.item->isLibrary;
    return std::ranges::equal(distances, other.distances, std::less_equal());
  }
};

const Candidate* bestOf(std::span<const Candidate> candidates) {
  const auto best = std::ranges::find_if(candidates, [&](const Candidate& candidate) {
    return std::ranges::all_of(candidates,
                               [&](const Candidate& other) { return &other == &candidate || candidate.beats(other); });
  });
  return best != candidates.end() ? &*best : nullptr;
}

/// As with an operator, a scalar beside a vector takes the vector's precision. That holds only in the library, since a
/// user's overloads may be C++ too.
void preferExactVectors(std::vector<Candidate>& candidates, std::span<Expr* const> arguments) {
  const auto convertsVector = [&](const Candidate& candidate) {
    for (std::size_t i = 0; i < arguments.size(); ++i)
      if (candidate.item->isLibrary && arguments[i]->type.width > 1 && candidate.distances[i] != 0) return true;
    return false;
  };
  if (!std::ranges::all_of(candidates, convertsVector)) std::erase_if(candidates, convertsVector);
}

}  // namespace

bool haveSameParameters(const Function& a, const Function& b) {
  return std::ranges::equal(a.parameters, b.parameters, {}, &Variable::type, &Variable::type);
}

std::vector<const syntax::Item*> Checker::overloadsOf(std::string_view name) const {
  using syntax::Item, syntax::ItemKind;
  const auto items = outline_.declaring(name);
  const bool isOperator = syntax::isOperatorName(name);
  const bool hasKernel =
      std::ranges::any_of(items, [](const Item* item) { return item->kind == ItemKind::Kernel && item->hasBody; });
  std::vector<const Item*> definitions;
  // Kernels hide the host's functions.
  std::ranges::copy_if(items, std::back_inserter(definitions), [&](const Item* item) {
    return item->hasBody &&
           (item->isLibrary || (!isInLibrary() && (item->kind == ItemKind::Kernel || !hasKernel || isOperator)));
  });
  if (definitions.size() == 1 && !definitions[0]->isLibrary && !isOperator) definitions.clear();
  return definitions;
}

const Function* Checker::signatureOf(const syntax::Item& item) {
  const auto [entry, isNew] = signatures_.try_emplace(&item);
  std::optional<Function>& known = entry->second;
  if (isNew) {
    Diagnostics ignored;
    const syntax::TopLevel source = outline_.parse(item, ignored);
    if (source.function == nullptr) return nullptr;
    ItemUse use{.item = &item};
    Function function;
    Context context{.use = &use, .source = &source, .function = &function, .scope = 1};
    Context* const outer = std::exchange(context_, &context);
    Diagnostics* const reported = std::exchange(diagnostics_, &ignored);
    const std::size_t errors = ignored.errorCount();
    signature(*source.function, function);
    diagnostics_ = reported;
    context_ = outer;
    if (ignored.errorCount() == errors) known = std::move(function);
  }
  return known ? &*known : nullptr;
}

Expr* Checker::callOverloaded(const syntax::Expr& source, std::span<const syntax::Item* const> overloads,
                              std::span<Expr* const> arguments) {
  if (std::ranges::any_of(arguments, [](const Expr* argument) { return argument->type.isError(); }))
    return error(source.range);
  std::vector<Candidate> candidates;
  for (const syntax::Item* item : overloads) {
    const Function* function = signatureOf(*item);
    if (auto distances = function != nullptr ? distancesTo(*function, arguments) : std::nullopt)
      candidates.push_back({item, std::move(*distances)});
  }

  if (bestOf(candidates) == nullptr) preferExactVectors(candidates, arguments);
  const Candidate* best = bestOf(candidates);
  if (best == nullptr) {
    std::vector<std::string> types;
    types.reserve(arguments.size());
    for (const Expr* argument : arguments) types.push_back(spell(argument->type));
    Diagnostic& diagnostic = report<Diag::NoOverload>(source.range, candidates.empty() ? "no" : "more than one",
                                                      source.word.text, llvm::join(types, ", "));
    for (const syntax::Item* item : overloads)
      if (!item->isLibrary) diagnostic.note(item->tokens[0].range, "one is defined here");
    return error(source.range);
  }
  const ItemUse& chosen = checkItem(*best->item);
  dependOn(chosen, best->item > context_->use->item);
  noteBrook(best->item->isLibrary ||
            std::ranges::any_of(best->distances, [](unsigned distance) { return distance > promotion; }));
  return chosen.function != nullptr ? callFunction(source, *chosen.function, arguments) : error(source.range);
}

Expr* Checker::callOperator(std::string_view spelling, Range range, std::span<Expr* const> operands) {
  if (std::ranges::none_of(operands, [](const Expr* operand) { return operand->type.isStruct(); })) return nullptr;
  const syntax::Expr source{syntax::ExprKind::Call, range, {syntax::operatorName(spelling), range}};
  const auto overloads = overloadsOf(source.word.text);
  return overloads.empty() ? nullptr : callOverloaded(source, overloads, operands);
}

}  // namespace brcc::sema
