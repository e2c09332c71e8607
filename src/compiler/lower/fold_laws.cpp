// The body is run on a few hundred probes, so how it is spelt does not matter. Their values are ordinary numbers,
// extreme ones, and the constants of the body with their neighbours, since those are where its conditions change.
//
// 1. A component has a known operator `op` if body(r, a) = op(r, body(identity, a)) on every probe. If all have one,
//    body(identity, a) is the map of an element, and the body can serve as the operator only if that map changes
//    nothing. A component may also follow another's minimum or maximum, with further keys to break ties.
// 2. Otherwise the body is its own operator, and must be associative. If a probe shows that it is not, one thread runs
//    the loop as it is written.
// 3. A body that chooses by comparing reals is stuck on a NaN, and is then given guards against that.
#include "compiler/lower/fold_laws.h"

#include <cfloat>
#include <cmath>
#include <ranges>
#include <set>

#include "compiler/lower/reduction_body.h"
#include "compiler/sema/constants.h"
#include "compiler/sema/walk.h"
#include "core/support/assert.h"

namespace brcc::lower {
namespace {

using sema::Fold;
using sema::Number;
using sema::Scalar;

/// The search for them is exponential in this.
constexpr std::size_t mostKeys = 3;
constexpr Number notANumber = std::numeric_limits<Number>::quiet_NaN();

bool areSame(Number a, Number b) { return a == b || (std::isnan(a) && std::isnan(b)); }

/// Rounds a real, and wraps an integer.
Number asType(Number value, Scalar scalar) {
  const Scalar from = isReal(scalar) ? Scalar::Double : Scalar::LongLong;
  return sema::convertConstant(isReal(scalar) ? value : std::trunc(value), from, scalar).value_or(0);
}

Number combine(Fold fold, Number total, Number element, Scalar scalar) {
  const std::uint64_t x = isReal(scalar) ? 0 : sema::bitsOfInteger(total),
                      y = isReal(scalar) ? 0 : sema::bitsOfInteger(element);
  switch (fold) {
    case Fold::Chosen:
    case Fold::First: return total;
    case Fold::Last: return element;
    case Fold::Sum: return asType(isReal(scalar) ? total + element : x + y, scalar);
    case Fold::Product: return asType(isReal(scalar) ? total * element : x * y, scalar);
    case Fold::Min: return std::min(total, element);
    case Fold::Max: return std::max(total, element);
    case Fold::BitAnd: return asType(x & y, scalar);
    case Fold::BitOr: return asType(x | y, scalar);
    case Fold::BitXor: return asType(x ^ y, scalar);
    case Fold::All: return total != 0 && element != 0;
    case Fold::Any: return total != 0 || element != 0;
  }
  BRCC_UNREACHABLE("a fold");
}

/// The values that probes are made of. Each is a function of its key.
class Samples {
public:
  /// Each range includes those before it.
  enum Range : std::uint8_t { Moderate, Finite, Special };

  explicit Samples(const sema::Function& reduction) {
    std::set<const void*> seen;
    collect(reduction, seen);
    std::ranges::sort(constants_);
    constants_.erase(std::unique(constants_.begin(), constants_.end()), constants_.end());
  }

  std::size_t constantCount() const { return constants_.size(); }

  Number draw(Scalar scalar, Range range, std::uint64_t key) const {
    std::uint64_t bits = scramble(key);
    const auto below = [&](std::uint64_t bound) { return std::exchange(bits, scramble(bits)) % bound; };
    const Number sign = (isReal(scalar) || isSigned(scalar)) && below(3) == 0 ? -1 : 1;
    const std::uint64_t kind = below(range == Moderate ? 6 : 8);
    if (kind < 2 && !constants_.empty()) {
      const Number constant = sign * constants_[below(constants_.size())];
      const Number step = isReal(scalar) ? constant / 1024 : 1;
      return asType(constant + step * (static_cast<Number>(below(3)) - 1), scalar);
    }
    if (kind < 4) return asType(sign * below(8), scalar);
    if (kind < 6) return asType(sign * below(kind == 4 ? 64 : 8000) / (isReal(scalar) ? 8 : 1), scalar);
    if (!isReal(scalar)) return asType(scramble(bits) >> (kind == 6 ? 0 : below(64)), scalar);
    if (kind == 7 && range == Special) return below(2) == 0 ? notANumber : sign * HUGE_VALL;
    constexpr std::array<Number, 6> sizes{1e-20, 1e-3, 1, 1e6, 1e12, 1e30};
    const Number size = sizes[below(sizes.size())];
    return asType(sign * size * (1 + static_cast<Number>(bits) / 0x1p64), scalar);
  }

private:
  void collect(const sema::Expr& expr, std::set<const void*>& seen) {
    sema::forEachExpression(expr, [&](const sema::Expr& part) {
      if (part.constant && std::isfinite(*part.constant)) constants_.push_back(std::abs(*part.constant));
      const bool isTable = part.variable != nullptr && part.variable->storage == sema::Storage::Global;
      if (isTable && part.variable->initializer != nullptr && seen.insert(part.variable).second)
        collect(*part.variable->initializer, seen);
    });
  }

  void collect(const sema::Function& function, std::set<const void*>& seen) {
    if (!seen.insert(&function).second) return;
    sema::forEachExpression(*function.body, [&](const sema::Expr& expr) {
      if (expr.constant || expr.variable != nullptr) collect(expr, seen);
    });
    for (const sema::Function* callee : function.callees) collect(*callee, seen);
  }

  std::vector<Number> constants_;
};

class Prober {
public:
  Prober(const sema::Function& reduction, MathLibrary& library, Diagnostics& diagnostics)
      : samples_(reduction),
        body_(reduction, library, diagnostics,
              [this](Scalar scalar, std::uint64_t key) { return samples_.draw(scalar, Samples::Moderate, key); }),
        scalars_(body_.scalars()),
        size_(scalars_.size()) {}

  /// The order is left as `Kept` if only the form of the body can tell more.
  FoldLaws run(Dialect dialect) {
    FoldLaws laws;
    sema::FoldPlan& plan = laws.plan;
    plan.operators = findOperators();
    plan.mapsElements = !plan.operators.empty() && changesElements(plan.operators);
    // An index beside a maximum needs no operator but the body.
    if (!plan.mapsElements && std::ranges::count(plan.operators, Fold::Chosen, &Operator::fold) != 0) plan = {};
    // `r += a + c` is associative too, and Stanford's own tests expect it to start from the first element as it is.
    if (dialect == Dialect::Stanford && plan.mapsElements && !findCounterexample(outcomes({}))) plan = {};
    if (plan.operators.empty()) {
      const std::vector<unsigned> usual = outcomes({});
      laws.counterexample = findCounterexample(usual);
      if (laws.counterexample) laws.order = signature::Order::Sequential;
      if (!laws.counterexample) plan.guards = findNanGuards(usual);
      return laws;
    }
    for (std::size_t i = 0; i < size_; ++i) {
      if (!choosesReals(plan.operators[i].fold, i)) continue;
      const bool keepsOwn = givesNan(i, true), takesOther = givesNan(i, false);
      plan.operators[i].keepsNan = keepsOwn && takesOther;
      if (keepsOwn != takesOther) plan.guards.push_back({i, i, keepsOwn});
    }
    if (std::ranges::all_of(plan.operators, [](const auto& each) { return each.fold > Fold::Last; })) {
      laws.order = signature::Order::Free;
      const Values identity = body_.wordsOf(startFor(plan.operators, Components(size_)));
      laws.identity.assign(identity.begin(), identity.end());
    }
    return laws;
  }

private:
  using Operator = sema::FoldPlan::Component;
  using Operators = std::vector<Operator>;
  using Key = sema::FoldPlan::Key;
  using Flags = std::vector<bool>;

  /// Calls `probe(seed)` for as long as it gives true, and time allows.
  void forEachProbe(auto probe) {
    constexpr std::uint64_t mostSteps = 3'000'000;
    const std::uint64_t count = 256 + 32 * std::min<std::size_t>(samples_.constantCount(), 64), first = body_.steps();
    for (std::uint64_t i = 0; i < count && body_.steps() - first < mostSteps && probe(scramble(i));) ++i;
  }

  /// `which` tells the elements of one probe apart.
  Components element(std::uint64_t seed, unsigned which, Samples::Range range) const {
    Components components(size_);
    for (std::size_t i = 0; i < size_; ++i) components[i] = samples_.draw(scalars_[i], range, seed + 4 * i + which);
    return components;
  }

  /// What a map starts its result from.
  Components startFor(const Operators& operators, Components element) const {
    for (std::size_t i = 0; i < size_; ++i)
      element[i] = identityOf(operators[i].fold, scalars_[i]).value_or(element[i]);
    return element;
  }

  bool choosesReals(Fold fold, std::size_t i) const {
    return (fold == Fold::Min || fold == Fold::Max) && isReal(scalars_[i]);
  }

  Number largestReal(const Components& components) const {
    Number largest = 0;
    for (std::size_t i = 0; i < size_; ++i)
      if (isReal(scalars_[i])) largest = std::fmax(largest, std::abs(components[i]));
    return largest;
  }

  /// Whether the body's `result` is what the operator gives, but for rounding.
  bool agrees(Fold fold, std::size_t i, Number total, Number mapped, Number result, const Components& next) const {
    const Number wanted = combine(fold, total, mapped, scalars_[i]);
    if (areSame(result, wanted)) return true;
    if (choosesReals(fold, i)) return std::isnan(mapped) && std::isnan(result);
    if (!isReal(scalars_[i]) || (fold != Fold::Sum && fold != Fold::Product)) return false;
    constexpr Number tolerance = 1e-5, large = 1e10, huge = 1e25;
    const Number error = std::abs(result - wanted);
    if (fold == Fold::Product) {
      // Another grouping of the factors may overflow or underflow.
      const auto isExtreme = [](Number x) { return x != 0 && !(std::abs(x) < large && std::abs(x) > 1 / large); };
      return error <= tolerance * std::abs(wanted) || isExtreme(total) || std::ranges::any_of(next, isExtreme) ||
             std::min(std::abs(wanted), std::abs(result)) > huge ||
             std::max(std::abs(wanted), std::abs(result)) < 1 / huge;
    }
    const Number added = std::max(std::abs(mapped), largestReal(next));
    // A total that dwarfs what is added must come through whole. That tells a sum from a slow decay.
    const bool dwarfs = std::abs(total) > huge && added < std::abs(total) / huge;
    return !dwarfs && error <= tolerance * std::max(std::abs(total), added);
  }

  /// Those of the `candidates` for which the body is `fold` of the total and a map of the element.
  Flags componentsFoldedBy(Fold fold, Flags candidates, bool flipsConditions) {
    const Operators everywhere(size_, {fold});
    bool hasRun = false;
    forEachProbe([&](std::uint64_t seed) {
      if (std::ranges::count(candidates, true) == 0) return false;
      // Extreme values widen the tolerance, so half of the probes have none.
      const bool isModerate = seed % 2 == 0;
      const Components total = element(seed, 0, isModerate ? Samples::Moderate : Samples::Finite),
                       next = element(seed, 1, isModerate ? Samples::Moderate : Samples::Special);
      const auto result = body_.apply(total, next, {seed, flipsConditions});
      const auto mapped = body_.apply(startFor(everywhere, next), next, {seed, flipsConditions});
      if (!result || !mapped) return true;
      hasRun = true;
      for (std::size_t i = 0; i < size_; ++i)
        candidates[i] = candidates[i] && agrees(fold, i, total[i], (*mapped)[i], (*result)[i], next);
      return true;
    });
    return hasRun ? candidates : Flags(size_);
  }

  Operators findOperators() {
    // Any operator fits a component that no probe changes. Flipped conditions show which one it has, if any.
    const Flags isIdle = componentsFoldedBy(Fold::First, Flags(size_, true), false);
    std::vector<std::optional<Fold>> found(size_);
    for (const Fold fold : {Fold::First, Fold::Sum, Fold::Product, Fold::Min, Fold::Max, Fold::BitAnd, Fold::BitOr,
                            Fold::BitXor, Fold::All, Fold::Any, Fold::Last}) {
      const bool isBitwise = fold >= Fold::BitAnd && fold <= Fold::BitXor;
      for (const bool flips : {false, true}) {
        Flags open(size_);
        for (std::size_t i = 0; i < size_; ++i)
          open[i] = !found[i] && isIdle[i] == flips && !(isBitwise && isReal(scalars_[i]));
        const Flags folded = componentsFoldedBy(fold, open, flips);
        for (std::size_t i = 0; i < size_; ++i)
          if (folded[i]) found[i] = fold;
      }
    }
    Operators operators;
    for (const std::optional<Fold> fold : found) operators.push_back({fold.value_or(Fold::Chosen)});
    for (std::size_t i = 0; i < size_; ++i) {
      const auto hasKeys = [&](std::size_t count) { return findKeys(operators, i, count); };
      if (!found[i] && std::ranges::none_of(std::views::iota(std::size_t{1}, mostKeys + 1), hasKeys)) return {};
    }
    return operators;
  }

  /// Tries the keys that it has, and then the same with `more` further ones.
  bool findKeys(Operators& operators, std::size_t i, std::size_t more) {
    Operator& chosen = operators[i];
    if (more == 0)
      return std::ranges::any_of(std::array{false, true}, [&](bool takesTies) {
        chosen.takesTies = takesTies;
        return followsKeys(operators, i);
      });
    for (std::size_t key = 0; key < size_; ++key) {
      if (std::ranges::count(chosen.keys, key, &Key::component) != 0) continue;
      for (const bool prefersGreater : {false, true}) {
        const Fold needed = !chosen.keys.empty() ? Fold::Chosen : prefersGreater ? Fold::Max : Fold::Min;
        if (operators[key].fold != needed) continue;
        chosen.keys.push_back({key, prefersGreater});
        if (findKeys(operators, i, more - 1)) return true;
        chosen.keys.pop_back();
      }
    }
    return false;
  }

  bool followsKeys(const Operators& operators, std::size_t i) {
    const std::vector<Key>& keys = operators[i].keys;
    const std::size_t first = keys[0].component;
    const Number start = *identityOf(operators[first].fold, scalars_[first]);
    bool follows = true, hasChosen = false;
    forEachProbe([&](std::uint64_t seed) {
      Components total = element(seed, 0, Samples::Moderate);
      const Components next = element(seed, 1, seed % 2 == 0 ? Samples::Moderate : Samples::Special);
      const auto mapped = body_.apply(startFor(operators, next), next, {seed});
      if (!mapped) return true;
      // Chance would seldom give a tie.
      for (const Key& key : std::span(keys).first(seed / 2 % (keys.size() + 1))) {
        const Number tie = (*mapped)[key.component];
        if ((*mapped)[first] != start && !std::isnan(tie)) total[key.component] = tie;
      }
      const auto result = body_.apply(total, next, {seed});
      if (!result || total[first] == start) return true;
      const auto decides =
          std::ranges::find_if(keys, [&](Key key) { return (*mapped)[key.component] != total[key.component]; });
      const bool wins = decides == keys.end()     ? operators[i].takesTies
                        : decides->prefersGreater ? (*mapped)[decides->component] > total[decides->component]
                                                  : (*mapped)[decides->component] < total[decides->component];
      hasChosen |= wins;
      return follows = areSame((*result)[i], (wins ? *mapped : total)[i]);
    });
    return follows && hasChosen;
  }

  bool changesElements(const Operators& operators) {
    bool changes = false;
    forEachProbe([&](std::uint64_t seed) {
      const Components next = element(seed, 1, Samples::Special);
      const auto mapped = body_.apply(startFor(operators, next), next, {seed, seed % 2 == 0});
      for (std::size_t i = 0; mapped && i < size_; ++i) {
        const bool isLeftToGuards = choosesReals(operators[i].fold, i) && std::isnan(next[i]);
        changes |= !areSame((*mapped)[i], next[i]) && !isLeftToGuards;
      }
      return !changes;
    });
    return changes;
  }

  /// Whether NaNs in the total, or else in the element, always come out in this component.
  bool givesNan(std::size_t component, bool inTotal) {
    bool gives = true;
    forEachProbe([&](std::uint64_t seed) {
      std::array operands{element(seed, 0, Samples::Moderate), element(seed, 1, Samples::Moderate)};
      for (std::size_t i = 0; i < size_; ++i)
        if (isReal(scalars_[i])) operands[inTotal ? 0 : 1][i] = notANumber;
      const auto result = body_.apply(operands[0], operands[1], {seed});
      return gives = !result || std::isnan((*result)[component]);
    });
    return gives;
  }

  std::string spell(Number value, std::size_t i) const {
    if (scalars_[i] == Scalar::Float) return fmt::format("{}", static_cast<float>(value));
    return isReal(scalars_[i]) ? fmt::format("{}", static_cast<double>(value)) : fmt::format("{:.0f}", value);
  }

  /// Rounding alone does not break the law. Cancellation can magnify it now and then, so a difference must be large, or
  /// else occur often.
  std::optional<FoldLaws::Counterexample> findCounterexample(const std::vector<unsigned>& usual) {
    constexpr Number large = 1e-2, roundings = 8;
    std::optional<FoldLaws::Counterexample> example;
    std::size_t probes = 0, slips = 0;
    bool isCertain = false;
    // Overflow breaks the law for bodies that are never meant to meet it, as in `(r + a) % m`. So it is tried only for
    // the components that nothing else changes, such as the count of a sum's carries.
    const auto isIdle = [&](std::size_t i) { return usual[i] <= KeptTotal && !isReal(scalars_[i]); };
    const bool hasIdle = std::ranges::any_of(std::views::iota(std::size_t{0}, size_), isIdle);
    forEachProbe([&](std::uint64_t seed) {
      const bool overflows = hasIdle && seed != scramble(0) && seed % 2 == 0;
      // The first makes a message that is easy to follow.
      const auto pick = [&](unsigned which, Number plain) {
        if (seed == scramble(0)) return Components(size_, plain);
        return element(seed, which, overflows ? Samples::Finite : Samples::Moderate);
      };
      const Components x = pick(0, 3), y = pick(1, 5), z = pick(2, 2);
      const auto xy = body_.apply(x, y, {seed}), yz = body_.apply(y, z, {seed});
      const auto left = xy ? body_.apply(*xy, z, {seed}) : xy, right = yz ? body_.apply(x, *yz, {seed}) : yz;
      if (!left || !right) return true;
      Number scale = 0;
      for (const Components* each : {&x, &y, &z, &*xy, &*yz, &*left, &*right}) {
        if (!std::ranges::all_of(*each, [](Number value) { return std::isfinite(value); })) return true;
        scale = std::max(scale, largestReal(*each));
      }
      bool hasSlipped = false;
      for (std::size_t i = 0; i < size_ && !isCertain; ++i) {
        const Number error = std::abs((*left)[i] - (*right)[i]);
        const Number epsilon = !isReal(scalars_[i]) ? 0 : scalars_[i] == Scalar::Float ? FLT_EPSILON : DBL_EPSILON;
        if (error <= roundings * epsilon * scale || (overflows && !isIdle(i))) continue;
        hasSlipped = true;
        isCertain = epsilon == 0 || error > large * scale;
        if (example && !isCertain) continue;
        example = {fmt::format("{}, {} and {}", spell(x[i], i), spell(y[i], i), spell(z[i], i)), spell((*left)[i], i),
                   spell((*right)[i], i)};
      }
      probes += !overflows;
      slips += hasSlipped;
      return !isCertain;
    });
    return isCertain || 8 * slips > probes ? example : std::nullopt;
  }

  enum Outcome : std::uint8_t { KeptTotal = 1, TookElement = 2, Computed = 4 };

  /// What the body has done with each component. With a `key`, the total and the element take turns to have a NaN
  /// there.
  std::vector<unsigned> outcomes(std::optional<std::size_t> key) {
    std::vector<unsigned> seen(size_);
    forEachProbe([&](std::uint64_t seed) {
      std::array operands{element(seed, 0, Samples::Moderate), element(seed, 1, Samples::Moderate)};
      if (key) operands[seed % 2][*key] = notANumber;
      const auto result = body_.apply(operands[0], operands[1], {seed});
      for (std::size_t i = 0; result && i < size_; ++i) {
        const bool kept = areSame((*result)[i], operands[0][i]), took = areSame((*result)[i], operands[1][i]);
        seen[i] |= kept && took ? 0 : kept ? KeptTotal : took ? TookElement : Computed;
      }
      return std::ranges::any_of(seen, [](unsigned each) { return each < Computed; });
    });
    return seen;
  }

  std::vector<sema::FoldPlan::NanGuard> findNanGuards(const std::vector<unsigned>& usual) {
    std::vector<sema::FoldPlan::NanGuard> guards;
    const auto isChosen = [&](std::size_t i) { return usual[i] == (KeptTotal | TookElement); };
    for (std::size_t key = 0; key < size_; ++key) {
      if (!isChosen(key) || !isReal(scalars_[key])) continue;
      const std::vector<unsigned> withNan = outcomes(key);
      if (withNan[key] != KeptTotal && withNan[key] != TookElement) continue;
      for (std::size_t i = 0; i < size_; ++i)
        if (isChosen(i) && withNan[i] == withNan[key]) guards.push_back({i, key, withNan[key] == KeptTotal});
    }
    return guards;
  }

  Samples samples_;
  ReductionBody body_;
  const std::vector<Scalar>& scalars_;
  std::size_t size_;
};

}  // namespace

FoldLaws findFoldLaws(const sema::Function& reduction, Dialect dialect, MathLibrary& library,
                      Diagnostics& diagnostics) {
  const auto typeOf = [&](auto matches) {
    return (*std::ranges::find_if(reduction.parameters, matches, &sema::Variable::storage))->type;
  };
  // The runtime refuses to call such a kernel.
  if (typeOf(sema::isCopiedBack) != typeOf([](sema::Storage storage) { return storage == sema::Storage::Stream; }))
    return {};
  FoldLaws laws = Prober(reduction, library, diagnostics).run(dialect);
  const bool isOpen = laws.order == signature::Order::Kept && laws.plan.operators.empty();
  if (isOpen && isCommutative(reduction, library, diagnostics)) laws.order = signature::Order::Free;
  return laws;
}

}  // namespace brcc::lower
