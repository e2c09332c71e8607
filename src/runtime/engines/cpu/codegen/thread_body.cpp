#include "runtime/engines/cpu/codegen/thread_body.h"

#include "runtime/engines/cpu/codegen/operations.h"
#include "runtime/lift/analyses/ranges.h"

namespace brcc::cpu {
namespace {

using ir::Op;
using llvm::BasicBlock;
using llvm::Value;

class ThreadBody {
public:
  ThreadBody(Gang& gang, const lift::Kernel& kernel, const Surroundings& surroundings, bool isQuick)
      : g_(gang),
        kernel_(kernel),
        f_(kernel.function),
        around_(surroundings),
        isQuick_(isQuick),
        values_(f_.insts.size()),
        isIndex_(f_.insts.size()),
        siblings_(lift::groupAccesses(f_)) {
    for (const ir::Type type : f_.variables) {
      variables_.push_back(g_.stackSlot(g_.scalarType(type)));
      g_.CreateStore(llvm::Constant::getNullValue(g_.scalarType(type)), variables_.back());
    }
    f_.walk(ir::Function::entry, [&](ir::Value value) {
      if (lift::isAccess(f_[value].op)) markIndex(f_[value].args[0], 2);
    });
  }

  void emitBlock(ir::BlockId id) {
    around_.pieces->emitBlock(g_, f_, id, [&](ir::Value value) { values_[value] = emit(value); });
  }

private:
  /// Looks through the sum of a column and a row times its pitch.
  void markIndex(ir::Value value, unsigned depth) {
    isIndex_[value] = true;
    if (depth == 0 || (f_[value].op != Op::IAdd && f_[value].op != Op::IMul)) return;
    for (const ir::Value operand : f_[value].operands()) markIndex(operand, depth - 1);
  }

  Value* valueOf(ir::Value value) {
    if (value == ir::noValue) return nullptr;
    return f_.isConstant(value) ? g_.constant(f_[value]) : values_[value];
  }

  Value* emit(ir::Value value) {
    const ir::Inst& inst = f_[value];
    switch (inst.op) {
      case Op::Parameter: return around_.parameters[inst.imm];
      case Op::Pixel:
      case Op::ThreadInGroup:
      case Op::Group: return lift::axisOf(inst) == lift::Axis::Columns ? around_.column : around_.row;
      case Op::Get: return g_.CreateLoad(g_.scalarType(inst.type), variables_[inst.imm]);
      case Op::Set: return g_.CreateStore(valueOf(inst.args[0]), variables_[inst.imm]);
      case Op::If: branch(inst); return nullptr;
      case Op::Loop: loop(inst.imm); return nullptr;
      case Op::Break: return g_.CreateBr(breakTarget());
      case Op::Continue: return g_.CreateBr(loop_.top);
      case Op::Fetch:
      case Op::Load: load(siblings_[value]); return values_[value];
      case Op::Store: store(siblings_[value]); return nullptr;
      case Op::Atomic:
        return emitAtomicUpdate(g_, around_.regions[inst.imm].isPlanar() ? g_.getFalse() : around_.takesLocks,
                                static_cast<ir::AtomicKind>(inst.lane), elementOf(inst), valueOf(inst.args[1]),
                                valueOf(inst.args[2]));
      case Op::Fence: g_.CreateFence(llvm::AtomicOrdering::AcquireRelease); return nullptr;
      default: return compute(value);
    }
  }

  Value* compute(ir::Value value) {
    const ir::Inst& inst = f_[value];
    if (Value* whole = inst.op == Op::MakeDouble || inst.op == Op::MakeLong
                           ? doubles_.lookup({inst.args[0], inst.args[1]})
                           : nullptr)
      return g_.CreateBitCast(whole, g_.scalarType(inst.type));
    if (Value* index = isIndex_[value] && !isQuick_ ? clampByBranch(inst) : nullptr) return index;
    if ((inst.op == Op::UDiv || inst.op == Op::URem) && !isQuick_) return divideByBranch(inst);
    return emitOperation(g_, inst.op, valueOf(inst.args[0]), valueOf(inst.args[1]), valueOf(inst.args[2]));
  }

  /// A divisor is nearly never 0, which gives all ones.
  Value* divideByBranch(const ir::Inst& inst) {
    Value *dividend = valueOf(inst.args[0]), *divisor = valueOf(inst.args[1]);
    const auto divide = [&] {
      return Parts{inst.op == Op::UDiv ? g_.CreateUDiv(dividend, divisor) : g_.CreateURem(dividend, divisor)};
    };
    return g_.fastOrSlow(g_.CreateIsNotNull(divisor), divide, [&] { return Parts{g_.getInt32(~0U)}; })[0];
  }

  /// An index is nearly always inside its stream, and one predicted branch costs less than a minimum and a maximum.
  Value* clampByBranch(const ir::Inst& inst) {
    for (unsigned side = 0; inst.op == Op::SMin && side < 2; ++side) {
      const ir::Value natural = inst.args[side], last = inst.args[1 - side];
      if (f_.bitsOf(f_.operandOf(natural, Op::SMax, 1)) != 0 || !lift::rangeOf(kernel_, last).isNatural()) continue;
      Value* index = valueOf(f_[natural].args[0]);
      return g_.fastOrSlow(
          g_.CreateICmpULE(index, valueOf(last)), [&] { return Parts{index}; },
          [&] { return Parts{g_.CreateSelect(g_.CreateIsNeg(index), g_.getInt32(0), valueOf(last))}; })[0];
    }
    return nullptr;
  }

  void branch(const ir::Inst& inst) {
    BasicBlock* otherwise = g_.newBlock();
    BasicBlock* join = g_.newBlock();
    g_.continueIf(valueOf(inst.args[0]), otherwise);
    emitBlock(inst.imm);
    g_.jumpTo(join);
    g_.SetInsertPoint(otherwise);
    emitBlock(inst.imm + 1);
    g_.flowInto(join);
  }

  void loop(ir::BlockId body) {
    BasicBlock* top = g_.newBlock();
    BasicBlock* exit = g_.newBlock();
    const OpenLoop outer = std::exchange(loop_, {.top = top, .exit = exit, .landing = exit});
    g_.flowInto(loop_.top);
    emitBlock(body);
    g_.jumpTo(loop_.top);
    g_.SetInsertPoint(loop_.exit);
    loop_ = outer;
  }

  /// Cutting a piece out costs LLVM time for every jump to where the piece leaves, so a long switch gets many such
  /// blocks.
  BasicBlock* breakTarget() {
    constexpr unsigned mostJumps = 256;
    if (loop_.landing->hasNUsesOrMore(mostJumps)) {
      loop_.landing = g_.newBlock();
      loop_.landing->moveAfter(loop_.exit);  // Outside the pieces of the loop's body.
      llvm::IRBuilder<>(loop_.landing).CreateBr(loop_.exit);
    }
    return loop_.landing;
  }

  Value* elementOf(const ir::Inst& access) {
    const Region& region = around_.regions[access.imm];
    llvm::Type* element = llvm::ArrayType::get(g_.getInt8Ty(), region.memory.format.bytes());
    // A constant that is added without wrapping can be part of the instruction.
    const ir::Value index = access.args[0], start = f_.operandOf(index, Op::IAdd);
    const auto offset = f_.bitsOf(f_.operandOf(index, Op::IAdd, 1));
    const bool splits = offset && *offset <= INT32_MAX && lift::rangeOf(kernel_, start).isNatural();
    Value* address =
        g_.CreateGEP(element, region.base, g_.CreateZExt(valueOf(splits ? start : index), g_.getInt64Ty()));
    return splits ? g_.CreateConstGEP1_64(element, address, *offset) : address;
  }

  /// A stream may wrap memory at any address.
  static llvm::Align anyAlignment() { return llvm::Align(1); }
  device::Format formatOf(const ir::Inst& access) const { return kernel_.memories[access.imm].format; }
  llvm::Type* channelOf(const ir::Inst& access) { return g_.getIntNTy(8 * formatOf(access).channelBytes()); }

  void load(const lift::Siblings& loads) {
    if (loads.empty()) return;
    const ir::Inst& first = f_[loads[0]];
    const device::Format format = formatOf(first);
    Value* element = g_.fastOrSlow(
        valueOf(first.args[1]), [&] { return Parts{elementOf(first)}; }, [&] { return Parts{g_.zeros()}; })[0];
    std::array<ir::Value, 4> lanes{};
    const auto loadAt = [&](llvm::Type* type, unsigned lane) {
      return g_.CreateAlignedLoad(type, g_.CreateConstGEP1_64(channelOf(first), element, lane), anyAlignment());
    };
    for (const ir::Value load : loads) {
      lanes[f_[load].lane] = load;
      values_[load] = g_.widen(loadAt(channelOf(first), f_[load].lane), format.channel);
    }
    for (unsigned low = 0; format.channel == device::Channel::Word && !isQuick_ && low < 4; low += 2) {
      if (lanes[low] != ir::noValue && lanes[low + 1] != ir::noValue)
        doubles_[{lanes[low], lanes[low + 1]}] = loadAt(g_.getDoubleTy(), low);
    }
  }

  void store(const lift::Siblings& stores) {
    if (stores.empty()) return;
    const ir::Inst& first = f_[stores[0]];
    const auto storeAll = [&] {
      Value* element = elementOf(first);
      for (const ir::Value store : stores) {
        g_.CreateAlignedStore(g_.CreateTrunc(valueOf(f_[store].args[2]), channelOf(first)),
                              g_.CreateConstGEP1_64(channelOf(first), element, f_[store].lane), anyAlignment());
      }
      return Parts();
    };
    g_.fastOrSlow(valueOf(first.args[1]), storeAll, [] { return Parts(); });
  }

  struct OpenLoop {
    BasicBlock* top;
    BasicBlock* exit;
    BasicBlock* landing;  ///< Where a break goes: the exit, or a block that leads to it.
  };

  Gang& g_;
  const lift::Kernel& kernel_;
  const ir::Function& f_;
  const Surroundings& around_;
  bool isQuick_;
  std::vector<Value*> values_;
  /// Neighbouring words are also loaded as a double, in case they are one.
  llvm::DenseMap<std::pair<ir::Value, ir::Value>, Value*> doubles_;
  std::vector<bool> isIndex_;
  std::vector<lift::Siblings> siblings_;
  std::vector<llvm::AllocaInst*> variables_;
  OpenLoop loop_{};
};

}  // namespace

void emitThreadBody(Gang& gang, const lift::Kernel& kernel, const Surroundings& surroundings, bool isQuick) {
  ThreadBody(gang, kernel, surroundings, isQuick).emitBlock(ir::Function::entry);
}

}  // namespace brcc::cpu
