#include "runtime/lift/analyses/shapes.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <utility>

#include "runtime/lift/analyses/siblings.h"
#include "runtime/lift/analyses/stride_rules.h"

namespace brcc::lift {
namespace {

using namespace ir;

/// Keeps a gang's span far from wrapping, and exact in a float.
constexpr std::int64_t maxStride = 1024;

/// The shape of an operation's result, given operands that are neither varying nor all of stride 0.
class Prediction {
public:
  Prediction(const Function& function, Shapes& shapes, unsigned minThreads, const Inst& inst)
      : f_(function),
        shapes_(shapes),
        minThreads_(minThreads),
        inst_(inst),
        a_(shapes[inst.args[0]]),
        b_(shapes[inst.args[1]]) {}

  Shape apply() {
    const bool isCertain = a_.isCertain && b_.isCertain;
    const auto constant = f_.bitsOf(inst_.args[1]);
    switch (stridingOf(inst_.op).rule) {
      using enum StrideRule;
      case Sum: return strided(a_.stride + b_.stride, isCertain);
      case Difference: return strided(a_.stride - b_.stride, isCertain);
      case Complement: return strided(-a_.stride, isCertain);
      case Product:
        return constant ? strided(std::int64_t{a_.stride} * static_cast<std::int32_t>(*constant), isCertain)
                        : Shape::varying();
      case ShiftLeft:
        return constant ? strided(std::int64_t{a_.stride} << *constant % 32, isCertain) : Shape::varying();
      case ShiftRight: return constant ? shifted(*constant % 32) : Shape::varying();
      case Bitwise:
        if (constant) return masked(*constant);
        return a_.stride == 0 || b_.stride == 0 ? likely(a_.stride + b_.stride) : Shape::varying();
      case Quotient: return b_.stride == 0 ? likely(0) : Shape::varying();
      case Remainder: return b_.stride == 0 ? likely(a_.stride) : Shape::varying();
      case Least:
      case Greatest: return chosen(a_, b_);
      case Choice: return chosen(b_, shapes_[inst_.args[2]]);
      case Equality:
      case Order: return likely(0);
      case ToFloat:
      case Floor:
      case ToInteger: return likely(a_.stride);
      case FloatSum: return likely(a_.stride + b_.stride);
      case FloatDifference: return likely(a_.stride - b_.stride);
      case FloatProduct:
        return constant ? scaled(std::bit_cast<float>(static_cast<std::uint32_t>(*constant))) : Shape::varying();
      case None: break;
    }
    return Shape::varying();
  }

private:
  static Shape strided(std::int64_t stride, bool isCertain) {
    return std::abs(stride) <= maxStride ? Shape{false, isCertain, static_cast<std::int32_t>(stride)}
                                         : Shape::varying();
  }
  static Shape likely(std::int64_t stride) { return strided(stride, false); }
  static Shape chosen(const Shape& first, const Shape& second) {
    return likely((likelyChoice(first, second) == 0 ? first : second).stride);
  }

  Shape scaled(float factor) const {
    const bool isWhole = factor >= 1 && factor <= maxStride && factor == std::floor(factor);
    return isWhole ? likely(a_.stride * static_cast<std::int64_t>(factor)) : Shape::varying();
  }

  /// The result has this stride as long as the operand stays inside an aligned block of `period`.
  Shape within(std::uint64_t period, std::int32_t stride) {
    const std::uint64_t threads = period / std::abs(a_.stride);
    if (threads < minThreads_) return Shape::varying();
    shapes_.maxThreads = std::min<std::uint64_t>(shapes_.maxThreads, threads);
    return likely(stride);
  }

  unsigned fixedBits() const { return std::countr_zero(static_cast<std::uint32_t>(a_.stride)); }

  Shape shifted(unsigned count) { return count <= fixedBits() ? likely(a_.stride >> count) : within(1ULL << count, 0); }

  Shape masked(std::uint32_t mask) {
    const std::uint32_t changing = mask >> fixedBits();
    if (inst_.op == Op::And && changing == 0) return strided(0, a_.isCertain);
    if (inst_.op == Op::And && changing % 2 != 0)
      return within(1ULL << (fixedBits() + std::countr_one(changing)), a_.stride);
    return within(1ULL << (fixedBits() + std::countr_zero(changing)), inst_.op == Op::And ? 0 : a_.stride);
  }

  const Function& f_;
  Shapes& shapes_;
  unsigned minThreads_;
  const Inst& inst_;
  Shape a_, b_;
};

class VariableSet {
public:
  bool contains(Variable variable) const {
    return variable / 64 < words_.size() && (words_[variable / 64] & bitOf(variable)) != 0;
  }
  void insert(Variable variable) {
    words_.resize(std::max<std::size_t>(words_.size(), variable / 64 + 1));
    words_[variable / 64] |= bitOf(variable);
  }
  void erase(Variable variable) {
    if (contains(variable)) words_[variable / 64] ^= bitOf(variable);
  }
  /// Whether that added any.
  bool merge(const VariableSet& other) {
    words_.resize(std::max(words_.size(), other.words_.size()));
    std::uint64_t added = 0;
    for (std::size_t i = 0; i < other.words_.size(); ++i) {
      added |= other.words_[i] & ~words_[i];
      words_[i] |= other.words_[i];
    }
    return added != 0;
  }

private:
  static std::uint64_t bitOf(Variable variable) { return 1ULL << variable % 64; }

  std::vector<std::uint64_t> words_;
};

class Analysis {
public:
  Analysis(const Kernel& kernel, Axis axis, unsigned minThreads)
      : kernel_(kernel),
        f_(kernel.function),
        axis_(axis),
        minThreads_(minThreads),
        isIndex_(f_.insts.size()),
        wasSet_(f_.variables.size()),
        setIn_(f_.blocks.size()),
        staleAtTop_(f_.blocks.size()) {
    shapes_.values.resize(f_.insts.size());
    shapes_.variables.resize(f_.variables.size());
    shapes_.keepsOldValues.resize(f_.variables.size());
    shapes_.loops.resize(f_.blocks.size());
  }

  Shapes run() {
    findIndices();
    findSets(Function::entry);
    do {
      changed_ = false;
      shapes_.maxThreads = ~0U;
      stale_ = {};
      visit(Function::entry);
    } while (changed_);
    return std::move(shapes_);
  }

private:
  /// The variables in which threads may hold the values of different Sets.
  using Stale = VariableSet;
  struct OpenLoop {
    BlockId body;
    Stale atExit;
    unsigned divergentBranches = 0;
  };

  void findIndices() {
    std::vector<std::vector<Value>> assigned(f_.variables.size());
    std::vector<Value> work;
    f_.walk(Function::entry, [&](Value value) {
      const Inst& inst = f_[value];
      if (inst.op == Op::Set) assigned[inst.imm].push_back(inst.args[0]);
      if (isAccess(inst.op)) work.insert(work.end(), {inst.args[0], inst.args[1]});
      if (inst.op == Op::UDiv || inst.op == Op::URem) work.push_back(inst.args[0]);
    });
    while (!work.empty()) {
      const Inst& inst = f_[work.back()];
      const bool isNew = !isIndex_[work.back()];
      isIndex_[work.back()] = true;
      work.pop_back();
      if (!isNew) continue;
      const std::vector<Value> sources =
          inst.op == Op::Get ? std::exchange(assigned[inst.imm], {}) : std::vector(inst.args.begin(), inst.args.end());
      work.insert(work.end(), sources.begin(), sources.end());
    }
  }

  void findSets(BlockId block) {
    std::vector<Variable>& set = setIn_[block];
    for (const Value value : f_.blocks[block]) {
      const Inst& inst = f_[value];
      if (inst.op == Op::Set) set.push_back(inst.imm);
      for (unsigned i = 0; i < inst.blockCount(); ++i) {
        findSets(inst.imm + i);
        set.insert(set.end(), setIn_[inst.imm + i].begin(), setIn_[inst.imm + i].end());
      }
    }
    std::ranges::sort(set);
    set.erase(std::ranges::unique(set).begin(), set.end());
  }

  void markSets(BlockId block, Stale& stale) const {
    for (const Variable variable : setIn_[block]) stale.insert(variable);
  }

  void visit(BlockId block) {
    for (const Value value : f_.blocks[block]) {
      const Inst& inst = f_[value];
      switch (inst.op) {
        case Op::Set: assign(inst.imm, shapes_[inst.args[0]]); break;
        case Op::If: visitIf(inst); break;
        case Op::Loop: visitLoop(inst.imm); break;
        case Op::Break:
        case Op::Continue: visitJump(inst.op); break;
        default: {
          const Shape shape = shapeOf(inst);
          shapes_.values[value] = shape.isUniform() || isIndex_[value] ? shape : Shape::varying();
        }
      }
    }
  }

  void assign(Variable variable, Shape shape) {
    Shape& known = shapes_.variables[variable];
    if (wasSet_[variable]) {
      shape.isCertain &= known.isCertain;
      if (known.isVarying || known.stride != shape.stride) shape = Shape::varying();
    }
    changed_ |= std::exchange(known, shape) != shape;
    wasSet_[variable] = true;
    stale_.erase(variable);
  }

  void visitIf(const Inst& branch) {
    const bool diverges = !shapes_[branch.args[0]].isUniform();
    if (!loops_.empty()) loops_.back().divergentBranches += diverges;
    Stale before = stale_;
    visit(branch.imm);
    if (diverges) markSets(branch.imm, before);
    const Stale afterThen = std::exchange(stale_, before);
    visit(branch.imm + 1);
    stale_.merge(afterThen);
    for (unsigned side = 0; diverges && side < 2; ++side) markSets(branch.imm + side, stale_);
    if (!loops_.empty()) loops_.back().divergentBranches -= diverges;
  }

  void visitLoop(BlockId body) {
    if (shapes_.loops[body].continuesApart) markSets(body, stale_);
    staleAtTop_[body].merge(stale_);
    stale_ = staleAtTop_[body];
    loops_.push_back({body, {}});
    visit(body);
    changed_ |= staleAtTop_[body].merge(stale_);
    stale_ = std::move(loops_.back().atExit);
    loops_.pop_back();
    if (shapes_.loops[body].breaksApart) markSets(body, stale_);
  }

  void visitJump(Op op) {
    OpenLoop& loop = loops_.back();
    LoopShape& shape = shapes_.loops[loop.body];
    if (loop.divergentBranches != 0) {
      changed_ |= !std::exchange(shape.breaksApart, true);
      if (op == Op::Continue) changed_ |= !std::exchange(shape.continuesApart, true);
    }
    if (op == Op::Break) loop.atExit.merge(stale_);
    if (op == Op::Continue) changed_ |= staleAtTop_[loop.body].merge(stale_);
  }

  /// Whether all threads of a gang see the same memory.
  bool isCommon(Space space) const {
    return space != Space::Private && (space != Space::Shared || axis_ == Axis::Columns);
  }

  Shape shapeOf(const Inst& inst) {
    if (inst.op == Op::Get) {
      if (stale_.contains(inst.imm)) shapes_.keepsOldValues[inst.imm] = true;
      return stale_.contains(inst.imm) ? Shape::varying() : shapes_.variables[inst.imm];
    }
    if (axisOf(inst) == axis_) return {.stride = 1};
    if (inst.op == Op::Atomic || (axisOf(inst) && axis_ == Axis::Both)) return Shape::varying();
    const auto all = [&](auto test) {
      return std::ranges::all_of(inst.operands(), [&](Value arg) { return test(shapes_[arg]); });
    };
    if (isAccess(inst.op) && !isCommon(kernel_.memories[inst.imm].space)) return Shape::varying();
    if (all([](const Shape& shape) { return shape.isUniform(); })) return {};
    if (isAccess(inst.op) || !all([](const Shape& shape) { return !shape.isVarying; })) return Shape::varying();
    if (all([](const Shape& shape) { return shape.stride == 0; })) return {.isCertain = false};
    return Prediction(f_, shapes_, minThreads_, inst).apply();
  }

  const Kernel& kernel_;
  const Function& f_;
  Axis axis_;
  unsigned minThreads_;
  Shapes shapes_;
  std::vector<bool> isIndex_;
  std::vector<bool> wasSet_;
  std::vector<std::vector<Variable>> setIn_;  ///< By block, with those inside it.
  Stale stale_;
  std::vector<Stale> staleAtTop_;  ///< By the block of a loop's body.
  std::vector<OpenLoop> loops_;
  bool changed_ = false;
};

}  // namespace

Shapes findShapes(const Kernel& kernel, Axis axis, unsigned minThreads) {
  return Analysis(kernel, axis, minThreads).run();
}

}  // namespace brcc::lift
