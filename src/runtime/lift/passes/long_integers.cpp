#include "runtime/lift/passes/long_integers.h"

#include <map>

#include "core/ir/editor.h"
#include "runtime/lift/analyses/shapes.h"
#include "runtime/lift/passes/retype.h"

namespace brcc::lift {
namespace {

using namespace ir;

/// How many bitwise operations may lie between an operand and the arithmetic that shows it to be one integer.
constexpr unsigned maxDepth = 6;

struct Words {
  Value low = noValue, high = noValue;
  auto operator<=>(const Words&) const = default;
};

struct Operation {
  Op op;
  Words x, y;
};

std::optional<Op> longFormOf(Op op) {
  if (op == Op::And) return Op::LongAnd;
  if (op == Op::Or) return Op::LongOr;
  return op == Op::Xor ? std::optional(Op::LongXor) : std::nullopt;
}

/// Starts from carries and high products, which only long arithmetic has, and spreads to the shifts and bitwise
/// operations around them.
class Finder {
public:
  explicit Finder(Function& function) : f_(function), zero_(word(0)) {
    f_.walk(Function::entry, [&](Value value) {
      const Inst& inst = f_[value];
      if (inst.operands().size() == 2) made_[{inst.op, inst.args[0], inst.args[1]}] = value;
      if (has(inst.op, Commutative)) made_[{inst.op, inst.args[1], inst.args[0]}] = value;
    });
  }

  std::map<Words, Operation> run() {
    f_.walk(Function::entry, [&](Value high) {
      const Inst inst = f_[high];
      if (inst.op == Op::ISub) findSum(high, inst.args[0], f_.operandOf(inst.args[1], Op::Mask));
      for (unsigned i = 0; i < 2 && inst.op == Op::IAdd; ++i) {
        findDifference(high, inst.args[i], f_.operandOf(inst.args[1 - i], Op::Mask));
        findProduct(high, inst.args[i], inst.args[1 - i]);
      }
      if (inst.operands().size() == 2 && lowOf_.contains(inst.args[0])) findUse(high, inst);
    });
    return std::move(found_);
  }

private:
  Value word(std::uint32_t bits) { return f_.constant(Type::I32, bits); }
  Value made(Op op, Value a, Value b) const {
    const auto found = made_.find({op, a, b});
    return found != made_.end() ? found->second : noValue;
  }
  /// 0 unless it is a constant.
  std::uint32_t countOf(Value shift, Op op) const { return f_.bitsOf(f_.operandOf(shift, op, 1)).value_or(0) % 32; }

  bool note(Words result, const Operation& operation, unsigned depth = 0) {
    if (result.low == noValue) return false;
    found_.emplace(result, operation);
    if (!f_.isConstant(result.high)) lowOf_.emplace(result.high, result.low);
    recognise(operation.x, depth + 1);
    recognise(operation.y, depth + 1);
    return true;
  }

  /// The operands whose low words are a and b, where `highs` is `op` of the high ones, or one of them beside 0.
  std::pair<Words, Words> operands(Op op, Value a, Value b, Value highs) const {
    const bool isAlone = f_[highs].op != op || found_.contains({a, highs}) || found_.contains({b, highs});
    const Value c = isAlone ? highs : f_[highs].args[0], d = isAlone ? zero_ : f_[highs].args[1];
    const bool isCrossed = has(op, Commutative) && (found_.contains({a, d}) || found_.contains({b, c}));
    return {{a, isCrossed ? d : c}, {b, isCrossed ? c : d}};
  }

  void findSum(Value high, Value highs, Value carry) {
    const Value low = f_.operandOf(carry, Op::ULt), a = f_.operandOf(low, Op::IAdd), b = f_.operandOf(low, Op::IAdd, 1);
    if (a == noValue || (f_[carry].args[1] != a && f_[carry].args[1] != b)) return;
    const auto [x, y] = operands(Op::IAdd, a, b, highs);
    note({low, high}, {Op::LongAdd, x, y});
  }

  void findDifference(Value high, Value highs, Value borrow) {
    const Value a = f_.operandOf(borrow, Op::ULt), b = f_.operandOf(borrow, Op::ULt, 1);
    const auto [x, y] = operands(Op::ISub, a, b, highs);
    note({made(Op::ISub, a, b), high}, {Op::LongSub, x, y});
  }

  /// What `factor` is multiplied by to give `term`.
  Value cofactor(Value term, Value factor) {
    const Inst inst = f_[term];
    if (term == factor || term == zero_) return word(term == factor);
    if (inst.op == Op::Shl && inst.args[0] == factor && countOf(term, Op::Shl) != 0)
      return word(1U << countOf(term, Op::Shl));
    if (inst.op != Op::IMul) return noValue;
    return inst.args[0] == factor ? inst.args[1] : inst.args[1] == factor ? inst.args[0] : noValue;
  }

  void findProduct(Value high, Value carried, Value crossed) {
    const Value a = f_.operandOf(carried, Op::UMulHigh), b = f_.operandOf(carried, Op::UMulHigh, 1);
    if (a == noValue) return;
    const Value first = f_.operandOf(crossed, Op::IAdd), second = f_.operandOf(crossed, Op::IAdd, 1);
    for (const auto& [withA, withB] : {std::pair(first, second), {second, first}, {crossed, zero_}, {zero_, crossed}}) {
      const Words x{a, cofactor(withB, b)}, y{b, cofactor(withA, a)};
      if (x.high != noValue && y.high != noValue && note({made(Op::IMul, a, b), high}, {Op::LongMul, x, y})) return;
    }
  }

  /// For an operation on the high word of a known integer.
  void findUse(Value high, const Inst& inst) {
    const Value low = lowOf_[inst.args[0]];
    if (const std::uint32_t count = countOf(high, Op::UShr) + countOf(high, Op::SShr); count != 0) {
      const Value kept = made(Op::UShr, low, inst.args[1]);
      recognise({made(Op::Or, kept, made(Op::Shl, inst.args[0], word(32 - count))), high}, 0);
    } else if (longFormOf(inst.op) && lowOf_.contains(inst.args[1])) {
      recognise({made(inst.op, low, lowOf_[inst.args[1]]), high}, 0);
    }
  }

  bool recognise(Words words, unsigned depth) {
    if (found_.contains(words)) return true;
    return words.low != noValue && depth <= maxDepth && (findShift(words, depth) || findBitwise(words, depth));
  }

  /// `result` is `own` shifted by `op`, with the bits that `count` pushes out of `neighbour` the other way. Gives
  /// `own`.
  Value funnelled(Value result, Op op, std::uint32_t count, Value neighbour) {
    const Value spilled = made(op == Op::Shl ? Op::UShr : Op::Shl, neighbour, word(32 - count));
    const Value a = f_.operandOf(result, Op::Or), b = f_.operandOf(result, Op::Or, 1);
    const Value moved = a == spilled ? b : b == spilled ? a : noValue;
    return count != 0 && countOf(moved, op) == count ? f_[moved].args[0] : noValue;
  }

  bool findShift(Words words, unsigned depth) {
    const auto [low, high] = words;
    const auto shifted = [&](Op op, Words x, std::uint32_t count) {
      return x.low != noValue && x.high != noValue && note(words, {op, x, {word(count), zero_}}, depth);
    };
    if (const std::uint32_t count = countOf(low, Op::Shl); count != 0) {
      const Value own = f_[low].args[0];
      return shifted(Op::LongShl, {own, funnelled(high, Op::Shl, count, own)}, count);
    }
    if (const std::uint32_t count = countOf(high, Op::UShr) + countOf(high, Op::SShr); count != 0) {
      const Value own = f_[high].args[0];
      const Op op = f_[high].op == Op::UShr ? Op::LongUShr : Op::LongSShr;
      return shifted(op, {funnelled(low, Op::UShr, count, own), own}, count);
    }
    const std::uint32_t count = countOf(low, Op::UShr);
    const auto source = lowOf_.find(count != 0 ? f_[low].args[0] : low);
    return high == zero_ && source != lowOf_.end() &&
           shifted(Op::LongUShr, {source->second, source->first}, 32 + count);
  }

  bool findBitwise(Words words, unsigned depth) {
    const Inst low = f_[words.low];
    const std::optional<Op> op = longFormOf(low.op);
    if (!op) return false;
    const auto [x, y] = operands(low.op, low.args[0], low.args[1], words.high);
    // A high word that stands alone is itself beside 0, except in a conjunction.
    if (low.op == Op::And && (x.high == words.high || y.high == words.high)) return false;
    for (const auto& [first, second] : {std::pair(x, y), {{x.low, y.high}, {y.low, x.high}}}) {
      if (recognise(first, depth + 1) || recognise(second, depth + 1)) return note(words, {*op, first, second}, depth);
    }
    return false;
  }

  Function& f_;
  Value zero_;
  std::map<std::tuple<Op, Value, Value>, Value> made_;
  std::map<Words, Operation> found_;
  std::map<Value, Value> lowOf_;  ///< By the high word of a result.
};

/// Makes each whole operation where the second of its words is ready, and gives later users its words instead.
class Joiner {
public:
  Joiner(Kernel& kernel, std::map<Words, Operation> found)
      : f_(kernel.function), e_(f_), shapes_(findShapes(kernel, Axis::Columns, 1)), found_(std::move(found)) {
    for (const auto& [words, operation] : found_) {
      results_.emplace(words.low, words);
      results_.emplace(words.high, words);
    }
  }

  void rebuild(BlockId block) {
    for (const Value value : std::exchange(f_.blocks[block], {})) {
      for (Value& arg : f_[value].operands()) arg = current(arg);
      const Inst inst = f_[value];
      for (unsigned i = 0; i < inst.blockCount(); ++i) rebuild(inst.imm + i);
      f_.blocks[block].push_back(value);
      blockOf_[value] = block;
      e_.appendTo(block);
      for (auto [result, end] = results_.equal_range(value); result != end; ++result) whole(result->second);
    }
  }

private:
  Value current(Value word) const {
    const auto found = replacements_.find(word);
    return found != replacements_.end() ? found->second : word;
  }
  bool isReadyHere(Value word) const {
    const auto found = blockOf_.find(word);
    return f_.isConstant(word) || (found != blockOf_.end() && found->second == e_.block());
  }

  /// `noValue` if it cannot be made yet.
  Value whole(Words words) {
    if (const auto known = wholes_.find(words); known != wholes_.end()) return known->second;
    const auto found = found_.find(words);
    if (found == found_.end() || !isReadyHere(words.low) || !isReadyHere(words.high)) return noValue;
    const auto [op, x, y] = found->second;
    const Value first = operand(x);
    const Value result = e_.op(op, first, operand(y));
    // An index keeps its own arithmetic, whose stride the engines know.
    if (!f_.isConstant(words.low) && (shapes_[words.low].isVarying || shapes_[words.low].isUniform()))
      replacements_[words.low] = e_.op(Op::LowWord, result);
    if (!f_.isConstant(words.high)) replacements_[words.high] = e_.op(Op::HighWord, result);
    return wholes_[words] = result;
  }

  Value operand(Words words) {
    const Value known = whole(words);
    return known != noValue ? known : e_.op(Op::MakeDouble, current(words.low), current(words.high));
  }

  Function& f_;
  Editor e_;
  Shapes shapes_;
  std::map<Words, Operation> found_;
  std::multimap<Value, Words> results_;  ///< By each of their words.
  std::map<Value, BlockId> blockOf_;
  std::map<Words, Value> wholes_;
  std::map<Value, Value> replacements_;
};

}  // namespace

void joinLongIntegers(Kernel& kernel) {
  if (!kernel.has(Op::UMulHigh) && !kernel.has(Op::Mask)) return;
  std::map<Words, Operation> found = Finder(kernel.function).run();
  if (found.empty()) return;
  Joiner(kernel, std::move(found)).rebuild(Function::entry);
  tidy(kernel, "join-long-integers");
  if (retype(kernel, Doubles::MayBeIntegers)) tidy(kernel, "retype");
}

}  // namespace brcc::lift
