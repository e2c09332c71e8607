// A fused multiply-add gives either the legacy product or a NaN. Such a value is a "guess", and so is all arithmetic
// on it, since that keeps a NaN. Before anything else uses a guess it is tested, and if it fails the work is done
// again.
#include "runtime/lift/passes/legacy_products.h"

#include <algorithm>
#include <cmath>
#include <map>
#include <set>

#include "core/ir/copier.h"
#include "runtime/lift/analyses/shapes.h"

namespace brcc::lift {
namespace {

using namespace ir;

/// The operands of a chain stay in registers until it is tested.
constexpr std::size_t longestChain = 96;
/// A second copy of a larger loop takes too long to compile.
constexpr std::size_t largestLoop = 8192;

/// A kernel that masks an infinite term does so in every thread, so such a loop is tested after this many rounds.
constexpr std::uint32_t roundsPerStretch = 32;

bool isLegacy(Op op) { return op == Op::FMulZero || op == Op::FMadZero; }

bool keepsNan(const Inst& inst) {
  using enum Op;
  constexpr std::array ops{FAdd, FSub, FMul, FDiv, FMad, FNeg, FAbs, Sqrt, Rsqrt, Exp2, Exp};
  return std::ranges::count(ops, inst.op) != 0;
}

bool mayGiveInfinity(Op op) { return op == Op::FDiv || op == Op::Rsqrt || op == Op::Log2 || op == Op::Log; }

/// Adding +0 gives a zero product its sign.
Inst fused(Function& function, Inst product) {
  if (product.op == Op::FMulZero) product.args[2] = function.constant(Type::F32, 0);
  product.op = Op::FMad;
  return product;
}

/// Whether one factor cannot be zero while the other is not finite.
bool cannotFail(const Function& function, const Inst& product) {
  const auto isOrdinary = [&](Value factor) {
    return std::isnormal(std::bit_cast<float>(static_cast<std::uint32_t>(function.bitsOf(factor).value_or(0))));
  };
  return product.args[0] == product.args[1] || isOrdinary(product.args[0]) || isOrdinary(product.args[1]);
}

/// An overflow can raise a false alarm, which only costs time.
Value anyIsNan(Editor& e, std::span<const Value> guesses) {
  Value all = guesses[0];
  for (std::size_t i = 1; i < guesses.size(); i += 2)
    all = i + 1 < guesses.size() ? e.op(Op::FMad, guesses[i], guesses[i + 1], all) : e.op(Op::FAdd, all, guesses[i]);
  return e.op(Op::FNe, all, all);
}

/// Finds whether a loop can run on guesses, and be run again if one fails.
class LoopGuesses {
public:
  LoopGuesses(const Function& function, BlockId body, const std::vector<bool>& isCandidate) : f_(function) {
    f_.walk(body, [&](Value value) { inside_.push_back(value); });
    if (inside_.size() > largestLoop) return;
    for (std::size_t known = ~std::size_t{0}; known != values.size();) {
      known = values.size();
      for (const Value value : inside_) spread(value, isCandidate[value]);
    }
  }

  bool canRepeat() const {
    if (mayMeetInfinity() && contains([](Op op) { return op == Op::Loop; })) return false;
    return !variables.empty() && std::ranges::none_of(inside_, [&](Value value) { return isObstacle(value); });
  }
  bool mayMeetInfinity() const { return contains(mayGiveInfinity); }

  std::set<Value> values;
  std::set<Variable> variables, assigned;

private:
  bool contains(bool (*test)(Op)) const {
    return std::ranges::any_of(inside_, [&](Value value) { return test(f_[value].op); });
  }

  bool usesGuess(const Inst& inst) const {
    return std::ranges::any_of(inst.operands(), [&](Value arg) { return values.contains(arg); });
  }

  void spread(Value value, bool isCandidate) {
    const Inst& inst = f_[value];
    if (inst.op == Op::Set) assigned.insert(inst.imm);
    if (inst.op == Op::Set && usesGuess(inst)) variables.insert(inst.imm);
    const bool isCarried = inst.op == Op::Get && variables.contains(inst.imm);
    const bool passesOn = keepsNan(inst) || inst.op == Op::Set || inst.op == Op::Select;
    if (isCandidate || isCarried || (passesOn && usesGuess(inst))) values.insert(value);
  }

  bool isObstacle(Value value) const {
    const Inst& inst = f_[value];
    const bool isControl = inst.blockCount() != 0 || has(inst.op, Terminator);
    if (has(inst.op, Writes) && inst.op != Op::Set && !isControl) return true;
    return !values.contains(value) && usesGuess(inst);
  }

  const Function& f_;
  std::vector<Value> inside_;
};

class Speculator {
public:
  explicit Speculator(Kernel& kernel)
      : f_(kernel.function), e_(f_), isCandidate_(f_.insts.size()), usesLeft_(f_.insts.size()) {
    // An index keeps its product, whose stride the engines know.
    const Shapes shapes = findShapes(kernel, Axis::Columns, 1);
    f_.walk(Function::entry, [&](Value value) {
      for (const Value arg : f_[value].operands()) ++usesLeft_[arg];
      if (!isLegacy(f_[value].op) || !shapes[value].isVarying) return;
      if (cannotFail(f_, f_[value])) {
        fuse(value);
      } else {
        isCandidate_[value] = true;
      }
    });
  }

  void rebuild(BlockId block) {
    const BlockId outer = e_.appendTo(block);
    for (const Value value : std::exchange(f_.blocks[block], {})) {
      const Inst inst = f_[value];
      const bool usesChain = std::ranges::find_first_of(inst.operands(), chain_) != inst.operands().end();
      const bool extendsChain = isCandidate_[value] || (usesChain && keepsNan(inst));
      if (extendsChain ? chain_.size() == longestChain : usesChain || (has(inst.op, Writes) && inst.op != Op::Set))
        settleChain();
      useSettledOperands(value);
      if (extendsChain) chain_.push_back(value);
      if (inst.op == Op::Loop && speculateLoop(value)) continue;
      for (unsigned i = 0; i < inst.blockCount(); ++i) rebuild(inst.imm + i);
      f_.blocks[block].push_back(value);
    }
    settleChain();
    e_.appendTo(outer);
  }

private:
  void fuse(Value product) {
    const Inst inst = fused(f_, f_[product]);
    f_[product] = inst;
  }

  void useSettledOperands(Value user) {
    for (Value& arg : f_[user].operands()) {
      if (const auto found = settled_.find(arg); found != settled_.end()) arg = found->second;
    }
  }

  /// Those of its values that something else uses.
  std::vector<Value> resultsOfChain() {
    for (const Value link : chain_) {
      for (const Value arg : f_[link].operands()) {
        if (arg < usesLeft_.size()) --usesLeft_[arg];
      }
    }
    std::vector<Value> results;
    std::ranges::copy_if(chain_, std::back_inserter(results), [&](Value link) { return usesLeft_[link] != 0; });
    return results;
  }

  void settleChain() {
    const std::vector<Value> results = resultsOfChain();
    const std::vector<Value> chain = std::exchange(chain_, {});
    // An exact product takes two instructions more, and a test about one for each result.
    const std::size_t products = std::ranges::count_if(chain, [&](Value link) { return isCandidate_[link]; });
    if (results.empty() || 2 * products <= results.size() + 1) return;

    std::vector<Variable> homes;
    for (const Value result : results) e_.set(homes.emplace_back(f_.addVariable(Type::F32)), result);
    const BlockId outer = e_.appendTo(e_.addNested(Op::If, anyIsNan(e_, results)));
    Copier exact(e_);
    for (const Value link : chain) exact.copy(link);
    for (std::size_t i = 0; i < results.size(); ++i) e_.set(homes[i], exact[results[i]]);
    e_.appendTo(outer);

    for (std::size_t i = 0; i < results.size(); ++i) settled_[results[i]] = e_.get(homes[i]);
    for (const Value link : chain) {
      if (isCandidate_[link]) fuse(link);
    }
  }

  bool speculateLoop(Value loop) {
    const LoopGuesses guesses(f_, f_[loop].imm, isCandidate_);
    if (!guesses.canRepeat()) return false;
    f_.walk(f_[loop].imm, [&](Value value) { useSettledOperands(value); });
    if (!guesses.mayMeetInfinity()) {
      guessAndMend(loop, guesses);
      return true;
    }
    const BlockId outer = e_.appendTo(e_.addNested(Op::Loop));
    breakIf(guessAndMend(loop, guesses));
    e_.appendTo(outer);
    return true;
  }

  /// Gives what `copyRounds` does. No guess steers the loop, so both runs leave the other variables alike.
  Value guessAndMend(Value loop, const LoopGuesses& guesses) {
    std::map<Variable, Value> before;
    for (const Variable variable : guesses.assigned) before[variable] = e_.get(variable);
    const Value isOver = copyRounds(loop, guesses, [&](Value original, const Inst& inst) {
      return e_.add(isCandidate_[original] ? fused(f_, inst) : inst);
    });

    std::vector<Value> results;
    results.reserve(guesses.variables.size());
    for (const Variable variable : guesses.variables) results.push_back(e_.get(variable));
    const BlockId outer = e_.appendTo(e_.addNested(Op::If, anyIsNan(e_, results)));
    // A counter that only some threads set here would no longer be the same for all.
    std::map<Variable, Variable> twins;
    for (const auto& [variable, value] : before) e_.set(twins[variable] = f_.addVariable(f_[value].type), value);
    copyRounds(loop, guesses, [&](Value, Inst inst) {
      if ((inst.op == Op::Get || inst.op == Op::Set) && twins.contains(inst.imm)) inst.imm = twins[inst.imm];
      return e_.add(inst);
    });
    for (const Variable variable : guesses.variables) e_.set(variable, e_.get(twins[variable]));
    e_.appendTo(outer);
    return isOver;
  }

  /// The whole loop; or one stretch of it, and then gives whether the loop is over.
  Value copyRounds(Value loop, const LoopGuesses& guesses, Copier::Rule rule) {
    Copier copier(e_, std::move(rule));
    if (!guesses.mayMeetInfinity()) {
      copier.copy(loop);
      return noValue;
    }
    const Variable rounds = f_.addVariable(Type::I32);
    e_.set(rounds, e_.i32(0));
    const BlockId outer = e_.appendTo(e_.addNested(Op::Loop));
    const Value round = e_.op(Op::IAdd, e_.get(rounds), e_.i32(1));
    e_.set(rounds, round);
    breakIf(e_.op(Op::IEq, round, e_.i32(roundsPerStretch + 1)));
    for (const Value value : Block(f_.blocks[f_[loop].imm])) copier.copy(value);
    e_.appendTo(outer);
    return e_.op(Op::INe, e_.get(rounds), e_.i32(roundsPerStretch + 1));
  }

  void breakIf(Value condition) {
    const BlockId outer = e_.appendTo(e_.addNested(Op::If, condition));
    e_.add({Op::Break});
    e_.appendTo(outer);
  }

  Function& f_;
  Editor e_;
  std::vector<bool> isCandidate_;
  std::vector<std::uint32_t> usesLeft_;  ///< Not counting the chains that have been settled.
  std::vector<Value> chain_;             ///< The guesses that are not yet tested.
  std::unordered_map<Value, Value> settled_;
};

}  // namespace

void speculateLegacyProducts(Kernel& kernel) {
  if (!kernel.has(Op::FMulZero) && !kernel.has(Op::FMadZero)) return;
  Speculator(kernel).rebuild(Function::entry);
  tidy(kernel, "speculate-legacy-products");
}

}  // namespace brcc::lift
