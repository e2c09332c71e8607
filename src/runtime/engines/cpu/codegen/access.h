// What the loads, stores and atomics of a gang have in common: where the elements are.
#pragma once

#include "runtime/engines/cpu/codegen/accesses.h"
#include "runtime/engines/cpu/codegen/operations.h"
#include "runtime/engines/cpu/codegen/patterns.h"
#include "runtime/engines/cpu/layouts/access_kinds.h"

namespace brcc::cpu {

class Access {
public:
  /// If it `isPacked`, narrow channels that fill words are moved as those.
  Access(const AccessContext& context, const Region& region, const lift::Siblings& siblings, const Active& active,
         bool isPacked)
      : context_(context),
        g_(context.gang),
        values_(context.values),
        region_(region),
        siblings_(siblings),
        active_(active),
        index_(context.function[siblings[0]].args[0]),
        isValid_(context.function[siblings[0]].args[1]),
        shape_(context.shapes[index_]),
        moved_(isPacked ? packedFormat(region.memory.format) : region.memory.format),
        channel_(g_.getIntNTy(moved_.channelBytes() * 8)),
        channels_(region.isPlanar() ? 1 : moved_.lanes) {
    if (isPrivate()) shape_ = shape_.isUniform() ? lift::Shape{.stride = 1} : lift::Shape::varying();
  }

protected:
  using Value = llvm::Value;

  bool isPrivate() const { return region_.memory.space == lift::Space::Private; }
  unsigned lanesInChannel() const { return region_.memory.format.lanes / moved_.lanes; }
  /// The channel of the element, as it is moved, that holds an access's lane; and where in that the lane starts.
  unsigned channelOf(ir::Value access) const { return context_.function[access].lane / lanesInChannel(); }
  unsigned bitsBelow(ir::Value access) const {
    return context_.function[access].lane % lanesInChannel() * 8 * region_.memory.format.channelBytes();
  }
  std::uint64_t offsetOf(unsigned channel) const {
    return channel * (region_.isPlanar() ? region_.planeBytes : moved_.channelBytes());
  }
  /// A stream may wrap memory at any address.
  llvm::Align alignment() const {
    return llvm::Align(region_.memory.isStream() ? 1 : region_.memory.format.channelBytes());
  }

  Value* at(Value* pointer, std::uint64_t bytes) { return g_.CreateConstGEP1_64(g_.getInt8Ty(), pointer, bytes); }
  Value* elementAfter(Value* start, Value* count) {
    return g_.CreateGEP(llvm::ArrayType::get(g_.getInt8Ty(), region_.elementBytes()), start, count);
  }
  Value* element(Value* index) { return elementAfter(region_.base, index); }
  Value* vectorAt(Value* start, unsigned number) { return g_.CreateConstGEP1_64(g_.vectorOf(channel_), start, number); }

  Parts indices() {
    Parts indices = values_.vectors(index_);
    if (!isPrivate()) return indices;
    const Parts threads = g_.sequence(g_.getInt32(0), 1);
    const Parts size = g_.splat(g_.getInt32(g_.size()));
    return g_.each([&](unsigned i) { return g_.CreateAdd(g_.CreateMul(indices[i], size[i]), threads[i]); });
  }

  /// The gangs at the end of a row are not aligned.
  std::optional<Pattern> indexPattern() {
    const Surroundings& around = context_.around;
    if (isPrivate() || around.goesDownColumn || !around.pixels[0].empty()) return std::nullopt;
    return patternOf(g_, values_, context_.function, context_.shapes, around.column, index_);
  }

  /// Whether it holds, and gives every thread a valid index. A test against a size needs no vectors.
  Value* isValidThroughout(const Pattern& pattern) {
    const ir::Inst& test = context_.function[isValid_];
    if (test.op != ir::Op::ULt || test.args[0] != index_ || !context_.shapes[test.args[1]].isUniform())
      return g_.CreateAnd(pattern.holds, g_.all(values_.vectors(isValid_)));
    Value* room = g_.CreateBinaryIntrinsic(llvm::Intrinsic::usub_sat, values_.linear(test.args[1]).base, pattern.reach);
    Value* holds = pattern.holds;
    for (Value* start : pattern.starts) holds = g_.CreateAnd(holds, g_.CreateICmpULT(start, room));
    return holds;
  }

  Parts effectiveMask() { return g_.both(active_.mask, values_.vectors(isValid_)); }
  /// Whether the threads that are not running have indices as good as those that are.
  bool areAllIndicesReal() const { return context_.around.isWhole() && !active_.mayHaveParted; }

  /// `value` less the thread's column, if it is the sum of that and terms which all threads share; else null.
  Value* offsetFromColumn(ir::Value value) {
    const ir::Inst& inst = context_.function[value];
    if (lift::axisOf(inst) == lift::Axis::Columns) return g_.getInt32(0);
    if (inst.op != ir::Op::IAdd && inst.op != ir::Op::ISub) return nullptr;
    const unsigned shared = inst.op == ir::Op::IAdd && context_.shapes[inst.args[0]].isUniform() ? 0 : 1;
    Value* rest = context_.shapes[inst.args[shared]].isUniform() ? offsetFromColumn(inst.args[1 - shared]) : nullptr;
    return rest != nullptr ? emitOperation(g_, inst.op, rest, values_.linear(inst.args[shared]).base) : nullptr;
  }

  /// The first thread's element. In a plane it is kept within the padding, so whole vectors are safe to touch.
  Value* firstElement() {
    Value* first = values_.linear(index_).base;
    if (!region_.isPlanar()) {
      // So the start of each row leaves the loop. Neither term wraps, since the index and the column are both natural.
      Value* offset = offsetFromColumn(index_);
      if (offset == nullptr) return element(first);
      Value* rowStart = element(offset);
      return elementAfter(rowStart, g_.CreateZExt(context_.around.column, g_.getInt64Ty()));
    }
    if (isPrivate()) {
      Value* slot = g_.CreateBinaryIntrinsic(llvm::Intrinsic::umin, first, g_.getInt32(region_.memory.size - 1));
      return element(g_.CreateMul(slot, g_.getInt32(g_.size())));
    }
    first = g_.CreateBinaryIntrinsic(llvm::Intrinsic::smax, first, g_.getInt32(-shape_.stride * g_.size()));
    return element(g_.CreateBinaryIntrinsic(llvm::Intrinsic::smin, first, g_.getInt32(region_.memory.size)));
  }

  Value* isAllValid() {
    const lift::Shape& shape = context_.shapes[isValid_];
    if (shape.isVarying) return g_.getFalse();
    return g_.CreateAnd(values_.linear(isValid_).holds, values_.linear(isValid_).base);
  }

  /// Where the `row`-th array of a word for each thread starts in the staging area.
  Value* stagingRow(unsigned row) { return at(staging_, 4ULL * row * g_.size()); }
  Value* stagedWord(unsigned row, Value* thread) {
    return g_.CreateLoad(g_.getInt32Ty(), g_.CreateGEP(g_.getInt32Ty(), stagingRow(row), thread));
  }
  void storeWords(Value* array, const Parts& words) {
    for (unsigned i = 0; i < g_.parts; ++i)
      g_.CreateAlignedStore(words[i], g_.CreateConstGEP1_64(words[i]->getType(), array, i), llvm::Align(4));
  }
  void stage(unsigned row, const Parts& words) { storeWords(stagingRow(row), words); }

  /// Calls `body` in a loop with the number of each thread in `mask`, in rising order.
  void forEachThread(const Parts& mask, llvm::function_ref<void(Value*)> body) {
    const unsigned partsPerWord = std::min(64 / g_.target.lanes, g_.parts);
    for (unsigned first = 0; first < g_.parts; first += partsPerWord) {
      Value* all = g_.bitsOf(llvm::ArrayRef(mask).slice(first, partsPerWord));
      llvm::BasicBlock* before = g_.GetInsertBlock();
      llvm::BasicBlock* done = g_.newBlock();
      g_.continueIf(g_.CreateIsNotNull(all), done);
      llvm::PHINode* left = g_.CreatePHI(g_.getInt64Ty(), 2);
      body(g_.CreateAdd(g_.CreateBinaryIntrinsic(llvm::Intrinsic::cttz, left, g_.getTrue()),
                        g_.getInt64(std::uint64_t{first} * g_.target.lanes)));
      Value* rest = g_.CreateAnd(left, g_.CreateSub(left, g_.getInt64(1)));
      left->addIncoming(all, before);
      left->addIncoming(rest, g_.GetInsertBlock());
      g_.CreateCondBr(g_.CreateIsNotNull(rest), left->getParent(), done);
      g_.SetInsertPoint(done);
    }
  }

  Parts fastOrSlow(Value* isFast, llvm::function_ref<Parts()> fast, llvm::function_ref<Parts()> slow) {
    const auto scoped = [&](llvm::function_ref<Parts()> emit) {
      Parts result;
      values_.inScope([&] { result = emit(); });
      return result;
    };
    return g_.fastOrSlow(isFast, [&] { return scoped(fast); }, [&] { return scoped(slow); });
  }

  const AccessContext& context_;
  Gang& g_;
  Values& values_;
  const Region& region_;
  const lift::Siblings& siblings_;
  const Active& active_;
  ir::Value index_, isValid_;
  lift::Shape shape_;
  device::Format moved_;
  llvm::Type* channel_;
  unsigned channels_;  ///< From one element to the next.
  Value* staging_ = context_.staging;
};

}  // namespace brcc::cpu
