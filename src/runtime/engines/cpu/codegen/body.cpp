#include "runtime/engines/cpu/codegen/body.h"

#include "runtime/engines/cpu/layouts/access_kinds.h"

namespace brcc::cpu {
namespace {

using ir::Op;
using llvm::BasicBlock;
using llvm::Value;

/// Up to this many instructions, running a branch for no thread costs less than testing whether any takes it.
constexpr std::size_t maxUntestedBranch = 12;
/// As many as the corners of a cube.
constexpr std::size_t mostUpdatesInLoop = 8;

std::vector<ir::Value> highWordsOf(const ir::Function& function) {
  std::vector<ir::Value> highWords(function.insts.size());
  function.walk(ir::Function::entry, [&](ir::Value value) {
    const ir::Inst& inst = function[value];
    if (inst.op == Op::MakeDouble || inst.op == Op::MakeLong) highWords[inst.args[0]] = inst.args[1];
  });
  return highWords;
}

std::vector<bool> usedValuesOf(const ir::Function& function) {
  std::vector<bool> isUsed(function.insts.size());
  function.walk(ir::Function::entry, [&](ir::Value value) {
    for (const ir::Value operand : function[value].operands()) isUsed[operand] = true;
  });
  return isUsed;
}

class Body {
public:
  Body(Gang& gang, const lift::Kernel& kernel, const lift::Shapes& shapes, const Surroundings& surroundings)
      : g_(gang),
        f_(kernel.function),
        shapes_(shapes),
        around_(surroundings),
        values_(gang, kernel, shapes,
                gang.CreateSub(surroundings.isWhole() ? gang.getInt32(gang.size()) : surroundings.threads,
                               gang.getInt32(1)),
                surroundings.goesDownColumn),
        narrow_(gang, values_, kernel, shapes),
        accesses_{gang,
                  values_,
                  narrow_,
                  f_,
                  shapes,
                  surroundings,
                  surroundings.exceedsCache && gainsByBypassingCache(kernel, shapes),
                  walksToFollow(kernel, shapes, gang.target),
                  highWordsOf(f_),
                  usedValuesOf(f_),
                  newStaging(gang),
                  runsToJoin(kernel, shapes)},
        siblings_(lift::groupAccesses(f_)),
        mask_(vectorSlots(ir::Type::Bool)) {
    for (const ir::Type type : f_.variables) {
      variables_.push_back({g_.stackSlot(g_.scalarType(type)), g_.stackSlot(g_.getInt1Ty()), vectorSlots(type)});
      const Slots& slots = variables_.back();
      store(slots.vectors, Parts(g_.parts, llvm::Constant::getNullValue(g_.vectorType(type))));
    }
  }

  void emit() {
    const Parts threads = g_.sequence(g_.getInt32(0), 1);
    const auto below = [&](Value* limit) {
      const Parts limits = g_.splat(limit);
      return g_.each([&](unsigned i) { return g_.toCondition(g_.CreateICmpSLT(threads[i], limits[i])); });
    };
    const Parts before = below(around_.threads);
    store(mask_, around_.isWhole() ? g_.both(before, g_.negated(below(around_.firstThread))) : before);
    emitBlock(ir::Function::entry);
  }

private:
  /// A Set writes every form, and LLVM removes those that no Get reads.
  struct Slots {
    llvm::AllocaInst* base;
    llvm::AllocaInst* holds;
    Parts vectors;
  };
  struct OpenLoop {
    lift::LoopShape shape;
    BasicBlock* latch;
    BasicBlock* exit;
    Parts continued;  ///< Slots for the threads that wait for the next iteration.
    /// Where to go on when no thread is left running: the end of the innermost divergent branch, if that is inside.
    BasicBlock* idle;
    bool isInDivergentBranch = false;
  };

  Parts vectorSlots(ir::Type type) {
    return g_.each([&](unsigned) { return g_.stackSlot(g_.vectorType(type)); });
  }
  Value* load(Value* slot) { return g_.CreateLoad(llvm::cast<llvm::AllocaInst>(slot)->getAllocatedType(), slot); }
  Parts load(const Parts& slots) {
    return g_.each([&](unsigned i) { return load(slots[i]); });
  }
  void store(const Parts& slots, const Parts& parts) {
    for (unsigned i = 0; i < g_.parts; ++i) g_.CreateStore(parts[i], slots[i]);
  }
  Parts nobody() { return g_.splat(g_.getFalse()); }

  Active active() {
    const Parts mask = load(mask_);
    const bool isInLoop = loop_.exit != nullptr;
    if (divergence_ != 0) return {mask, g_.all(mask), true, isInLoop};
    Value* running = around_.isWhole() ? g_.CreateSub(around_.threads, around_.firstThread) : around_.threads;
    return {mask, g_.CreateICmpEQ(running, g_.getInt32(g_.size())), false, isInLoop};
  }

  void emitBlock(ir::BlockId id) {
    values_.inScope([&] {
      around_.pieces->emitBlock(g_, f_, id, [&](ir::Value value) {
        if (tryToPutOff(value)) return;
        if (!ir::has(f_[value].op, ir::Pure)) emitUpdates();
        emitInstruction(value);
      });
      emitUpdates();
    });
  }

  /// Atomics whose results are dropped wait for those that follow, so that one loop over the threads does them all.
  /// Mostly each stands alone in a test of its index.
  bool tryToPutOff(ir::Value value) {
    const ir::Inst& inst = f_[value];
    const bool isTested =
        inst.op == Op::If && f_.blocks[inst.imm + 1].empty() && f_.blocks[inst.imm].size() <= maxUntestedBranch;
    const auto steps = isTested ? std::span(f_.blocks[inst.imm]) : std::span<const ir::Value>(&value, 1);
    if (steps.empty() || f_[steps.back()].op != Op::Atomic || accesses_.isUsed[steps.back()]) return false;
    const auto isCheap = [&](ir::Value step) {
      return ir::has(f_[step].op, ir::Pure) && !ir::has(f_[step].op, ir::Costly);
    };
    if (!std::all_of(steps.begin(), steps.end() - 1, isCheap)) return false;
    if (updates_.size() == mostUpdatesInLoop) emitUpdates();
    for (const ir::Value step : steps.first(steps.size() - 1)) emitInstruction(step);
    Active threads = active();
    if (isTested) threads.mask = g_.both(threads.mask, values_.vectors(inst.args[0]));
    updates_.push_back({{steps.back()}, threads});
    return true;
  }

  void emitUpdates() {
    if (!updates_.empty()) emitAtomics(accesses_, std::exchange(updates_, {}));
  }

  void emitInstruction(ir::Value value) {
    const ir::Inst& inst = f_[value];
    switch (inst.op) {
      case Op::Parameter: return values_.define(value, Linear{around_.parameters[inst.imm], g_.getTrue()});
      case Op::Pixel:
      case Op::ThreadInGroup:
      case Op::Group: return definePosition(value);
      case Op::Get: return get(value);
      case Op::Set: return set(inst.imm, inst.args[0]);
      case Op::If: return shapes_[inst.args[0]].isUniform() ? uniformIf(inst) : divergentIf(inst);
      case Op::Loop: return loop(inst.imm);
      case Op::Break:
      case Op::Continue: return jump(inst.op);
      case Op::Barrier:  // A fence of this scope marks it for `suspendAtBarriers`.
        g_.CreateFence(llvm::AtomicOrdering::SequentiallyConsistent, llvm::SyncScope::SingleThread);
        return;
      case Op::Fetch:
      case Op::Load:
      case Op::Store: return access(inst, siblings_[value]);
      case Op::Atomic: return emitAtomics(accesses_, std::array{Update{{value}, active()}});
      case Op::Fence: g_.CreateFence(llvm::AtomicOrdering::AcquireRelease); return;
      default: values_.compute(value); narrow_.compute(value);
    }
  }

  void definePosition(ir::Value value) {
    if (!around_.pixels[0].empty()) return values_.define(value, around_.pixels[f_[value].lane]);
    values_.define(value,
                   Linear{lift::axisOf(f_[value]) == lift::Axis::Columns ? around_.column : around_.row, g_.getTrue()});
    if (shapes_[value].isVarying) values_.define(value, g_.sequence(around_.column, 1));
  }

  void get(ir::Value value) {
    const Slots& slots = variables_[f_[value].imm];
    const lift::Shape& shape = shapes_[value];
    if (!shape.isVarying)
      values_.define(value, Linear{load(slots.base), shape.isCertain ? g_.getTrue() : load(slots.holds)});
    if (!shape.isCertain) values_.define(value, load(slots.vectors));
  }

  void set(ir::Variable variable, ir::Value value) {
    const Slots& slots = variables_[variable];
    const lift::Shape& shape = shapes_.variables[variable];
    if (!shape.isVarying) {
      g_.CreateStore(values_.linear(value).base, slots.base);
      g_.CreateStore(values_.linear(value).holds, slots.holds);
    }
    const bool keepsOld = shapes_.keepsOldValues[variable];
    if (shape.isUniform() && !keepsOld) return;
    const Parts parts = values_.vectors(value);
    store(slots.vectors, keepsOld && divergence_ != 0 ? g_.choose(load(mask_), parts, load(slots.vectors)) : parts);
  }

  void access(const ir::Inst& inst, const lift::Siblings& siblings) {
    if (siblings.empty()) return;
    (inst.op == Op::Store ? emitStores : emitLoads)(accesses_, around_.regions[inst.imm], siblings, active());
  }

  void uniformIf(const ir::Inst& branch) {
    BasicBlock* otherwise = g_.newBlock();
    BasicBlock* join = g_.newBlock();
    g_.continueIf(values_.linear(branch.args[0]).base, otherwise);
    emitBlock(branch.imm);
    g_.jumpTo(join);
    g_.SetInsertPoint(otherwise);
    emitBlock(branch.imm + 1);
    g_.flowInto(join);
  }

  bool isWorthSkipping(ir::BlockId id) const {
    // Such a gang is a whole group, which hardly ever skips a branch, and its masks would wait in memory.
    const bool masksSpill = g_.parts >= g_.target.registers / 2;
    const auto isDear = [&](ir::Value value) {
      const Op op = f_[value].op;
      if (masksSpill && op == Op::Load && around_.regions[f_[value].imm].memory.space == lift::Space::Shared)
        return false;
      if (ir::has(op, ir::Pure)) return ir::has(op, ir::Costly) || op == Op::FMulZero || op == Op::FMadZero;
      return !ir::has(op, ir::Terminator) && op != Op::Get && op != Op::Set;
    };
    return f_.blocks[id].size() > maxUntestedBranch || std::ranges::any_of(f_.blocks[id], isDear);
  }

  bool mayJump(ir::BlockId id) const {
    return std::ranges::any_of(f_.blocks[id], [&](ir::Value value) {
      const ir::Inst& inst = f_[value];
      return ir::has(inst.op, ir::Terminator) || (inst.op == Op::If && (mayJump(inst.imm) || mayJump(inst.imm + 1)));
    });
  }

  /// Returns the threads that reach the end of the branch.
  Parts maskedBranch(ir::BlockId id, const Parts& mask) {
    if (f_.blocks[id].empty()) return mask;
    BasicBlock* end = g_.newBlock();
    store(mask_, mask);
    if (isWorthSkipping(id)) g_.continueIf(g_.any(mask), end);
    const OpenLoop outer = loop_;
    loop_.idle = end;
    loop_.isInDivergentBranch = true;
    ++divergence_;
    emitBlock(id);
    --divergence_;
    loop_ = outer;
    g_.flowInto(end);
    return f_.alwaysJumps(id) ? nobody() : load(mask_);
  }

  void divergentIf(const ir::Inst& branch) {
    const Parts before = load(mask_);
    const Parts condition = values_.vectors(branch.args[0]);
    const Parts afterThen = maskedBranch(branch.imm, g_.both(before, condition));
    const Parts afterElse = maskedBranch(branch.imm + 1, g_.both(before, g_.negated(condition)));
    if (!mayJump(branch.imm) && !mayJump(branch.imm + 1)) return store(mask_, before);
    const Parts after = g_.either(afterThen, afterElse);
    store(mask_, after);
    g_.continueIf(g_.any(after), loop_.idle);
  }

  void loop(ir::BlockId body) {
    const lift::LoopShape shape = shapes_.loops[body];
    const Parts before = load(mask_);
    BasicBlock* top = g_.newBlock();
    BasicBlock* latch = g_.newBlock();
    BasicBlock* exit = g_.newBlock();
    const OpenLoop outer = std::exchange(loop_, {shape, latch, exit, {}, shape.continuesApart ? latch : exit});
    g_.flowInto(top);
    if (shape.continuesApart) store(loop_.continued = vectorSlots(ir::Type::Bool), nobody());
    divergence_ += shape.breaksApart;
    emitBlock(body);
    divergence_ -= shape.breaksApart;

    g_.flowInto(latch);
    if (shape.continuesApart) {
      const Parts mask = g_.either(load(mask_), load(loop_.continued));
      store(mask_, mask);
      g_.continueIf(g_.any(mask), exit);
    }
    g_.CreateBr(top);
    g_.SetInsertPoint(exit);
    store(mask_, before);
    loop_ = outer;
  }

  void jump(Op op) {
    if (!loop_.isInDivergentBranch && (op == Op::Continue || !loop_.shape.continuesApart)) {
      return g_.jumpTo(op == Op::Continue ? loop_.latch : loop_.exit);
    }
    if (op == Op::Continue) store(loop_.continued, g_.either(load(loop_.continued), load(mask_)));
    store(mask_, nobody());
    g_.jumpTo(loop_.idle);
  }

  Gang& g_;
  const ir::Function& f_;
  const lift::Shapes& shapes_;
  const Surroundings& around_;
  Values values_;
  NarrowValues narrow_;
  AccessContext accesses_;
  std::vector<lift::Siblings> siblings_;
  Parts mask_;
  std::vector<Slots> variables_;
  std::vector<Update> updates_;
  OpenLoop loop_{};
  unsigned divergence_ = 0;  ///< How many of the constructs around may have parted the threads.
};

}  // namespace

void emitBody(Gang& gang, const lift::Kernel& kernel, const lift::Shapes& shapes, const Surroundings& surroundings) {
  Body(gang, kernel, shapes, surroundings).emit();
}

}  // namespace brcc::cpu
