// LLVM IR for a gang: threads that run in lockstep, one in each lane of a few vector registers.
#pragma once

#include <llvm/IR/IRBuilder.h>

#include "core/ir/ir.h"
#include "runtime/device/device.h"
#include "runtime/engines/cpu/target.h"

namespace brcc::cpu {

/// One value for each thread, as vectors of the target's width. Several parts hide the latency of a chain of
/// instructions, and share the gang's scalar work.
using Parts = llvm::SmallVector<llvm::Value*, 4>;

/// A condition is a vector of i1 where the target has mask registers, and of all-ones or zero words elsewhere.
class Gang : public llvm::IRBuilder<llvm::ConstantFolder, llvm::IRBuilderCallbackInserter> {
public:
  Gang(llvm::Function& function, const Target& target, unsigned parts);

  unsigned size() const { return parts * target.lanes; }

  /// How many have been made.
  std::size_t instructions() const { return instructions_; }

  llvm::Type* scalarType(ir::Type type);
  llvm::Type* vectorType(ir::Type type);
  llvm::Type* vectorOf(llvm::Type* element) const { return llvm::FixedVectorType::get(element, target.lanes); }

  llvm::Value* constant(const ir::Inst& constant);
  /// The address of an element of any format whose lanes are all 0.
  llvm::Value* zeros();
  /// Extends channels to words.
  llvm::Value* widen(llvm::Value* channels, device::Channel channel);

  enum class Cache : std::uint8_t { Second = 2, First };
  void prefetch(llvm::Value* address, Cache cache);

  /// From a condition to i1 lanes, and back. Both let scalars through.
  llvm::Value* toFlags(llvm::Value* condition);
  llvm::Value* toCondition(llvm::Value* flags);
  llvm::Value* choose(llvm::Value* condition, llvm::Value* a, llvm::Value* b) {
    return CreateSelect(toFlags(condition), a, b);
  }

  template <class Make>
  Parts each(Make make) {
    Parts result;
    for (unsigned part = 0; part < parts; ++part) result.push_back(make(part));
    return result;
  }
  Parts splat(llvm::Value* scalar);
  /// `base + stride * i` for the i-th thread.
  Parts sequence(llvm::Value* base, std::int32_t stride);
  Parts both(const Parts& a, const Parts& b) {
    return each([&](unsigned i) { return CreateAnd(a[i], b[i]); });
  }
  Parts either(const Parts& a, const Parts& b) {
    return each([&](unsigned i) { return CreateOr(a[i], b[i]); });
  }
  Parts negated(const Parts& a) {
    return each([&](unsigned i) { return CreateNot(a[i]); });
  }
  Parts choose(const Parts& condition, const Parts& a, const Parts& b) {
    return each([&](unsigned i) { return choose(condition[i], a[i], b[i]); });
  }

  llvm::Value* any(const Parts& condition);
  llvm::Value* all(const Parts& condition);
  /// An i64 with a bit for each lane of these parts.
  llvm::Value* bitsOf(llvm::ArrayRef<llvm::Value*> condition);

  /// A vector of the channels `offset`, `offset + count`, ... from `start`, as words. It reads `count` vectors' worth.
  llvm::Value* loadEveryNth(llvm::Value* start, device::Channel channel, llvm::Align align, unsigned count,
                            unsigned offset);
  /// The same for channels of 64 bits.
  llvm::Value* loadEveryNthWide(llvm::Value* start, llvm::Align align, unsigned count, unsigned offset);
  /// Loads up to four consecutive words from each thread's address, and gives a vector for each of those words.
  Parts loadTransposed(llvm::function_ref<llvm::Value*(unsigned lane)> addressOf, llvm::Align align, unsigned count);
  /// The inverse of `loadEveryNth`: the first lane of each vector, then the second of each, ... as vectors of words, or
  /// of channels if those are narrower.
  Parts interleave(llvm::ArrayRef<llvm::Value*> vectors);

  /// Calls a function without effects, whose result has the type of its first argument.
  llvm::Value* callPure(llvm::StringRef name, llvm::ArrayRef<llvm::Value*> arguments);

  llvm::BasicBlock* newBlock() { return llvm::BasicBlock::Create(Context, "", &function); }
  /// Continues in a new block if `condition` holds, and else at `otherwise`.
  void continueIf(llvm::Value* condition, llvm::BasicBlock* otherwise, bool isLikely = false);
  /// Jumps to `block` unless control has already left, and continues there.
  void flowInto(llvm::BasicBlock* block);
  void jumpTo(llvm::BasicBlock* block);
  /// Emits both alternatives, unless the condition is known, and merges what they give.
  Parts fastOrSlow(llvm::Value* isFast, llvm::function_ref<Parts()> fast, llvm::function_ref<Parts()> slow);
  llvm::AllocaInst* stackSlot(llvm::Type* type);
  /// One that is set when the function starts.
  llvm::AllocaInst* stackSlot(llvm::Constant* initial);

  llvm::Function& function;
  const Target& target;
  unsigned parts;

private:
  llvm::Value* bitsOfPart(llvm::Value* condition);
  llvm::Value* pick(llvm::ArrayRef<llvm::Value*> vectors, llvm::function_ref<unsigned(unsigned)> sourceOf);
  llvm::Value* pickInSegments(llvm::ArrayRef<llvm::Value*> vectors, llvm::function_ref<unsigned(unsigned)> sourceOf);
  llvm::Value* everyNthInSegments(llvm::ArrayRef<llvm::Value*> vectors, unsigned offset);
  Parts interleaveInSegments(llvm::ArrayRef<llvm::Value*> vectors);
  llvm::Value* opaque(llvm::Value* words);

  std::size_t instructions_ = 0;
};

}  // namespace brcc::cpu
