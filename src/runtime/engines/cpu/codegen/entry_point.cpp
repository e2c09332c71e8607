#include "runtime/engines/cpu/codegen/entry_point.h"

#include <llvm/IR/Dominators.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Module.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>

#include "runtime/engines/cpu/codegen/body.h"
#include "runtime/engines/cpu/codegen/pipeline.h"
#include "runtime/engines/cpu/codegen/thread_body.h"
#include "runtime/engines/cpu/entry.h"

namespace brcc::cpu {
namespace {

using llvm::BasicBlock;
using llvm::Value;

enum Argument : std::uint8_t { Parameters, Memories, Scratch, TakesLocks, X0, X1, Y0, Y1 };

/// Scratch memory holds the group's shared memory, and then a frame for each gang that can be waiting at a barrier.
/// A frame holds where the gang resumes, its private memory, and the values that it needs after a barrier.
class EntryPointEmitter {
public:
  EntryPointEmitter(llvm::Function& function, const lift::Kernel& kernel, const Target& target, Layout layout)
      : g_(function, target, layout.parts),
        kernel_(kernel),
        layout_(layout),
        size_(layout.gangs == Gangs::None ? 1 : g_.size()),
        pieces_(isCutIntoPieces(kernel, layout)),
        frames_(kernel.has(ir::Op::Barrier) ? llvm::divideCeil(kernel.groupSize, size_) : 1) {}

  /// A whole gang needs no test of where its streams end, and in the interior none of its indices. Full gangs run the
  /// interior row by row, and start at multiples of a vector; single vectors do what is left of it. The other columns
  /// are run as `border`, by gangs of one vector that each go down all the rows. What follows from the column alone,
  /// such as the permutation that a clamped or wrapped index comes to, is then worked out once. The last such gang is
  /// moved back to end with the row, and its first threads are idle.
  ///
  ///     threads   biii iiiiiiii iiiiiiii iiii ib
  ///     gangs     [--] [------] [------] [--]
  ///                                        [..--]
  Needs emitWithWholeGangs(const lift::Kernel& border) {
    using Kind = lift::Parameter::Kind;
    Surroundings around = readArguments();
    const auto parameter = [&](Kind kind) {
      return around
          .parameters[std::ranges::find(kernel_.parameters, lift::Parameter{kind}) - kernel_.parameters.begin()];
    };
    const auto least = [&](Value* a, Value* b) { return g_.CreateBinaryIntrinsic(llvm::Intrinsic::smin, a, b); };
    const auto most = [&](Value* a, Value* b) { return g_.CreateBinaryIntrinsic(llvm::Intrinsic::smax, a, b); };
    const auto forEachRow = [&](llvm::function_ref<void()> body) {
      forEach(argument(Y0), argument(Y1), [&](Value* row) {
        around.row = row;
        body();
        return g_.CreateAdd(row, g_.getInt32(1));
      });
    };
    Value *lanes = g_.getInt32(g_.target.lanes), *from = argument(X1), *to = from;
    if (layout_.gangs == Gangs::Whole) {
      // Only whole lines can bypass the cache.
      const unsigned alignment = layout_.exceedsCache ? vectorAlignment / 4 : g_.target.lanes;
      Value* start = parameter(Kind::InteriorStart);
      Value* stop = least(g_.CreateAdd(start, parameter(Kind::InteriorSize)), argument(X1));
      start = least(most(start, argument(X0)), argument(X1));
      Value* skipped = g_.CreateAnd(g_.CreateSub(argument(X0), start), alignment - 1);
      from = g_.CreateAdd(start, least(skipped, width(start)));
      Value* columns = most(g_.CreateSub(stop, from), g_.getInt32(0));
      Value* endOfFull = g_.CreateAdd(from, g_.CreateAnd(columns, -size_));
      const bool hasLeftOver = layout_.parts != 1 && &border != &kernel_;
      to = hasLeftOver ? g_.CreateAdd(from, g_.CreateAnd(columns, -g_.target.lanes)) : endOfFull;
      const auto runInterior = [&](Value* first, Value* end, unsigned parts) {
        g_.parts = parts;
        forEach(first, end, [&](Value* column) {
          emitWholeGang(kernel_, around, column, g_.getInt32(0), g_.getInt32(g_.size()));
          return g_.CreateAdd(column, g_.getInt32(g_.size()), "", true, true);
        });
      };
      forEachRow([&] {
        runInterior(from, endOfFull, layout_.parts);
        if (hasLeftOver) runInterior(endOfFull, to, 1);
      });
    }
    g_.parts = 1;
    around.goesDownColumn = true;
    around.followsInterior = layout_.gangs == Gangs::Whole;
    Value* lastStart = g_.CreateSub(g_.CreateAdd(parameter(Kind::LoopStart), parameter(Kind::LoopSize)), lanes);
    const auto skippingInterior = [&](Value* column) {
      return g_.CreateSelect(g_.CreateICmpEQ(column, from), to, column);
    };
    forEach(skippingInterior(argument(X0)), argument(X1), [&](Value* first) {
      Value *count = least(lanes, width(first)), *column = least(first, lastStart);
      forEachRow([&] { emitWholeGang(border, around, column, g_.CreateSub(first, column), count); });
      return skippingInterior(g_.CreateAdd(first, count));
    });
    g_.CreateRetVoid();
    promoteSlots(g_.function, nullptr);
    return {size_, 0};
  }

  Needs emit() {
    Surroundings around = readArguments();
    llvm::AllocaInst* row = counter(argument(Y0));
    llvm::AllocaInst* column = g_.stackSlot(g_.getInt32Ty());
    llvm::AllocaInst* resumes = g_.stackSlot(g_.getInt1Ty());
    BasicBlock* rowTop = beginLoop();
    around.row = g_.CreateLoad(g_.getInt32Ty(), row);
    g_.CreateStore(g_.getFalse(), resumes);

    BasicBlock* roundTop = beginLoop();
    Value* isResuming = g_.CreateLoad(g_.getInt1Ty(), resumes);
    g_.CreateStore(g_.getFalse(), resumes);
    g_.CreateStore(firstColumn(), column);

    BasicBlock* gangTop = beginLoop();
    around.column = g_.CreateLoad(g_.getInt32Ty(), column);
    around.threads = threadsFrom(around.column);
    llvm::Instruction* frameOffset = placeFrame(around);
    BasicBlock* gangEnd = g_.newBlock();
    llvm::SwitchInst* dispatch = frames_ > 1 ? beginDispatch(isResuming, gangEnd) : nullptr;
    if (spansRows()) around.pixels = pixelsFrom(around.column);
    if (layout_.gangs == Gangs::None) {
      emitThreadBody(g_, kernel_, around, layout_.isQuick);
    } else {
      emitBody(g_, kernel_, shapesFor(kernel_, g_.target, layout_.gangs), around);
    }
    if (dispatch != nullptr) g_.CreateStore(g_.getInt32(finished), frame_);
    g_.flowInto(gangEnd);

    endLoop(gangTop, column, around.column, size_, endColumn());
    g_.continueIf(g_.CreateNot(g_.CreateLoad(g_.getInt1Ty(), resumes)), roundTop);
    if (!spansRows()) endLoop(rowTop, row, around.row, 1, argument(Y1));
    g_.CreateRetVoid();

    promoteSlots(g_.function, dispatch != nullptr ? resumes : nullptr);
    pieces_.extract(g_.function);
    if (dispatch != nullptr) suspendAtBarriers(*dispatch, resumes);
    frameBytes_ = llvm::alignTo(frameBytes_, vectorAlignment);
    frameOffset->setOperand(1, g_.getInt64(frames_ > 1 ? frameBytes_ : 0));
    return {size_, sharedBytes_ + frames_ * frameBytes_};
  }

private:
  static constexpr std::uint32_t finished = ~0U;

  void emitWholeGang(const lift::Kernel& kernel, Surroundings around, Value* column, Value* firstThread, Value* count) {
    around.column = column;
    around.firstThread = firstThread;
    around.threads = g_.CreateAdd(firstThread, count);
    around.isOwnGang = g_.CreateAnd(g_.CreateICmpSGE(column, argument(X0)),
                                    g_.CreateICmpSLE(g_.CreateAdd(column, g_.getInt32(g_.size())), argument(X1)));
    emitBody(g_, kernel, shapesFor(kernel, g_.target, layout_.gangs), around);
  }

  Value* argument(Argument which) const { return g_.function.getArg(which); }
  /// Then the columns of the loop count all the pixels, from 0.
  bool spansRows() const { return layout_.gangs == Gangs::AcrossRows; }
  Value* width(Value* from) { return g_.CreateSub(argument(X1), from); }
  Value* width() { return width(argument(X0)); }
  Value* firstColumn() { return kernel_.isCompute() || spansRows() ? g_.getInt32(0) : argument(X0); }
  Value* endColumn() {
    if (spansRows()) return g_.CreateMul(width(), g_.CreateSub(argument(Y1), argument(Y0)));
    return kernel_.isCompute() ? g_.getInt32(kernel_.groupSize) : argument(X1);
  }
  Value* at(Value* pointer, std::uint64_t bytes) { return g_.CreateConstGEP1_64(g_.getInt8Ty(), pointer, bytes); }

  Value* threadsFrom(Value* column) {
    if (kernel_.isCompute() && kernel_.groupSize % size_ == 0) return g_.getInt32(size_);
    return g_.CreateBinaryIntrinsic(llvm::Intrinsic::umin, g_.CreateSub(endColumn(), column), g_.getInt32(size_));
  }

  std::array<Parts, 2> pixelsFrom(Value* first) {
    // Exact for the few pixels between the start of the first row and the end of the gang.
    constexpr unsigned fractionBits = 16;
    Value* reciprocal = g_.CreateAdd(g_.CreateUDiv(g_.getInt32(1U << fractionBits), width()), g_.getInt32(1));
    const Parts offsets = g_.sequence(g_.CreateURem(first, width()), 1);
    Value* firstRow = g_.CreateAdd(argument(Y0), g_.CreateUDiv(first, width()));
    std::array<Parts, 2> pixels;
    for (Value* offset : offsets) {
      Value* rows = g_.CreateLShr(g_.CreateMul(offset, g_.splat(reciprocal)[0]), fractionBits);
      Value* column = g_.CreateSub(offset, g_.CreateMul(rows, g_.splat(width())[0]));
      pixels[0].push_back(g_.CreateAdd(g_.splat(argument(X0))[0], column));
      pixels[1].push_back(g_.CreateAdd(g_.splat(firstRow)[0], rows));
    }
    return pixels;
  }

  Surroundings readArguments() {
    Surroundings around{.exceedsCache = layout_.exceedsCache,
                        .takesLocks = g_.CreateIsNotNull(argument(TakesLocks)),
                        .pieces = &pieces_};
    for (std::size_t i = 0; i < kernel_.parameters.size(); ++i) {
      around.parameters.push_back(g_.CreateLoad(g_.getInt32Ty(), at(argument(Parameters), 4 * i)));
    }
    for (const lift::Memory& memory : kernel_.memories) {
      Region region{memory};
      if (memory.isBound()) {
        Value* extent = at(argument(Memories), sizeof(MemoryBounds) * around.regions.size());
        region.base = g_.CreateLoad(g_.getPtrTy(), at(extent, offsetof(MemoryBounds, begin)));
        Value* end = g_.CreateLoad(g_.getPtrTy(), at(extent, offsetof(MemoryBounds, end)));
        region.bytes = g_.CreatePtrDiff(g_.getInt8Ty(), end, region.base);
        // The planes of a stream are equally long, so their accesses can share their tests.
        for (const Region& other : around.regions)
          if (other.memory.space == memory.space && other.memory.number == memory.number) region.bytes = other.bytes;
      }
      if (memory.space == lift::Space::Shared) {
        region.planeBytes = llvm::alignTo(4ULL * memory.size, vectorAlignment) + planePadding(g_);
        region.base = at(argument(Scratch), sharedBytes_ + planePadding(g_));
        sharedBytes_ += planePadding(g_) + region.planeBytes * memory.format.lanes;
      }
      around.regions.push_back(region);
    }
    if (sharedBytes_ != 0)
      g_.CreateMemSet(argument(Scratch), g_.getInt8(0), sharedBytes_, llvm::Align(vectorAlignment));
    return around;
  }

  /// Returns the multiply whose second operand is to be the size of a frame.
  llvm::Instruction* placeFrame(Surroundings& around) {
    Value* gang = g_.CreateZExt(g_.CreateUDiv(around.column, g_.getInt32(size_)), g_.getInt64Ty());
    llvm::Instruction* offset = g_.Insert(llvm::BinaryOperator::CreateMul(gang, gang));
    frame_ = g_.CreateGEP(g_.getInt8Ty(), at(argument(Scratch), sharedBytes_), offset);
    for (Region& region : around.regions) {
      if (region.memory.space != lift::Space::Private) continue;
      region.planeBytes = 4ULL * region.memory.size * size_;
      region.base = at(frame_, reserve(region.planeBytes * region.memory.format.lanes));
    }
    return offset;
  }

  std::uint64_t reserve(std::uint64_t bytes) {
    const std::uint64_t offset =
        llvm::alignTo(frameBytes_, std::min<std::uint64_t>(llvm::PowerOf2Ceil(bytes), vectorAlignment));
    frameBytes_ = offset + bytes;
    return offset;
  }

  llvm::AllocaInst* counter(Value* start) {
    llvm::AllocaInst* slot = g_.stackSlot(start->getType());
    g_.CreateStore(start, slot);
    return slot;
  }

  /// `body` gives the counter's next value.
  void forEach(Value* first, Value* end, llvm::function_ref<Value*(Value*)> body) {
    llvm::AllocaInst* slot = counter(first);
    BasicBlock* done = g_.newBlock();
    g_.continueIf(g_.CreateICmpSLT(first, end), done);
    BasicBlock* top = beginLoop();
    Value* next = body(g_.CreateLoad(g_.getInt32Ty(), slot));
    g_.CreateStore(next, slot);
    g_.CreateCondBr(g_.CreateICmpSLT(next, end), top, done);
    g_.SetInsertPoint(done);
  }

  BasicBlock* beginLoop() {
    g_.flowInto(g_.newBlock());
    return g_.GetInsertBlock();
  }

  void endLoop(BasicBlock* top, Value* slot, Value* current, unsigned step, Value* end) {
    Value* next = g_.CreateAdd(current, g_.getInt32(step), "", true, true);
    g_.CreateStore(next, slot);
    g_.continueIf(g_.CreateICmpUGE(next, end), top);
  }

  /// Starts a gang in the first round, and skips it once it has finished.
  llvm::SwitchInst* beginDispatch(Value* isResuming, BasicBlock* gangEnd) {
    Value* state = g_.CreateSelect(isResuming, g_.CreateLoad(g_.getInt32Ty(), frame_), g_.getInt32(0));
    llvm::SwitchInst* dispatch = g_.CreateSwitch(state, gangEnd);
    g_.SetInsertPoint(g_.newBlock());
    dispatch->addCase(g_.getInt32(0), g_.GetInsertBlock());
    return dispatch;
  }

  /// Makes each barrier hand over to the next gang, and each gang go on from its barrier in the next round.
  void suspendAtBarriers(llvm::SwitchInst& dispatch, llvm::AllocaInst* resumes) {
    llvm::EliminateUnreachableBlocks(g_.function);
    simplifyBeforeSplitting(g_.function);
    std::vector<llvm::Instruction*> barriers;
    for (llvm::Instruction& inst : llvm::instructions(g_.function)) {
      const auto* fence = llvm::dyn_cast<llvm::FenceInst>(&inst);
      if (fence != nullptr && fence->getSyncScopeID() == llvm::SyncScope::SingleThread) barriers.push_back(&inst);
    }
    for (llvm::Instruction* barrier : barriers) {
      BasicBlock* before = barrier->getParent();
      llvm::ConstantInt* label = g_.getInt32(dispatch.getNumCases());
      dispatch.addCase(label, before->splitBasicBlock(barrier));
      barrier->eraseFromParent();
      before->getTerminator()->setSuccessor(0, dispatch.getDefaultDest());
      g_.SetInsertPoint(before->getTerminator());
      g_.CreateStore(label, frame_);
      g_.CreateStore(g_.getTrue(), resumes);
    }
    saveValuesAcrossBarriers();
  }

  /// A value crosses a barrier exactly if, with the new edges, it no longer dominates a use.
  void saveValuesAcrossBarriers() {
    const llvm::DominatorTree dominators(g_.function);
    std::vector<std::pair<llvm::Instruction*, std::vector<llvm::Use*>>> crossing;
    for (llvm::Instruction& inst : llvm::instructions(g_.function)) {
      std::vector<llvm::Use*> uses;
      for (llvm::Use& use : inst.uses()) {
        if (!dominators.dominates(&inst, use)) uses.push_back(&use);
      }
      if (!uses.empty()) crossing.emplace_back(&inst, std::move(uses));
    }
    for (const auto& [inst, uses] : crossing) {
      const std::uint64_t offset = reserve(g_.function.getParent()->getDataLayout().getTypeAllocSize(inst->getType()));
      const llvm::Align align = llvm::commonAlignment(llvm::Align(vectorAlignment), offset);
      g_.SetInsertPoint(*inst->getInsertionPointAfterDef());
      g_.CreateAlignedStore(inst, at(frame_, offset), align);
      for (llvm::Use* use : uses) {
        auto* phi = llvm::dyn_cast<llvm::PHINode>(use->getUser());
        g_.SetInsertPoint(phi != nullptr ? phi->getIncomingBlock(*use)->getTerminator()
                                         : llvm::cast<llvm::Instruction>(use->getUser()));
        use->set(g_.CreateAlignedLoad(inst->getType(), at(frame_, offset), align));
      }
    }
  }

  Gang g_;
  const lift::Kernel& kernel_;
  const Layout layout_;
  const unsigned size_;  ///< Of a gang.
  Pieces pieces_;
  const std::uint64_t frames_;
  Value* frame_ = nullptr;
  std::uint64_t sharedBytes_ = 0;
  std::uint64_t frameBytes_ = 4;
};

}  // namespace

void emitEntryPoint(llvm::Module& module, const lift::Kernel& kernel, const lift::Kernel* border, const Target& target,
                    Layout layout) {
  llvm::IRBuilder<> b(module.getContext());
  llvm::Type* pointer = b.getPtrTy();
  llvm::Type* word = b.getInt32Ty();
  auto* type = llvm::FunctionType::get(b.getVoidTy(), {pointer, pointer, pointer, word, word, word, word, word}, false);
  llvm::Function* function = llvm::Function::Create(type, llvm::Function::ExternalLinkage, entrySymbol, module);

  EntryPointEmitter emitter(*function, kernel, target, layout);
  const Needs needs =
      areWhole(layout.gangs) ? emitter.emitWithWholeGangs(border != nullptr ? *border : kernel) : emitter.emit();
  llvm::Constant* table =
      llvm::ConstantDataArray::get(module.getContext(), llvm::ArrayRef({needs.gangSize, needs.scratchBytes}));
  llvm::cast<llvm::GlobalVariable>(module.getOrInsertGlobal(needsSymbol, table->getType()))->setInitializer(table);
}

}  // namespace brcc::cpu
