#include "runtime/engines/cpu/accesses.h"

#include <llvm/Transforms/Utils/LowerAtomic.h>

#include <utility>

#include "runtime/engines/cpu/entry.h"

namespace brcc::cpu {
namespace {

using device::Channel;
using lift::Siblings;
using lift::Space;
using llvm::Value;

/// A gang whose elements are further apart than this many channels gathers them one by one.
constexpr unsigned maxChannelStride = 8;
/// About what one core streams while a line comes from memory, and past the page at which hardware stops prefetching.
constexpr unsigned bytesAhead = 6144;
/// Deeper than the clamps and sums between a loaded value and the index made of it; the search is exponential in this.
constexpr unsigned maxIndexDepth = 8;

/// What loads and stores have in common: where the elements are.
class Access {
public:
  Access(const AccessContext& context, const Region& region, const Siblings& siblings, const Active& active)
      : context_(context),
        g_(context.gang),
        values_(context.values),
        region_(region),
        siblings_(siblings),
        active_(active),
        index_(context.function[siblings[0]].args[0]),
        isValid_(context.function[siblings[0]].args[1]),
        shape_(context.shapes[index_]),
        channel_(g_.getIntNTy(region.memory.format.channelBytes() * 8)),
        channels_(region.isPlanar() ? 1 : region.memory.format.lanes) {
    if (isPrivate()) shape_ = shape_.isUniform() ? lift::Shape{.stride = 1} : lift::Shape::varying();
  }

protected:
  bool isPrivate() const { return region_.memory.space == Space::Private; }
  unsigned laneOf(ir::Value access) const { return context_.function[access].lane; }
  llvm::Align alignment() const { return llvm::Align(region_.memory.format.channelBytes()); }

  Value* at(Value* pointer, std::uint64_t bytes) { return g_.CreateConstGEP1_64(g_.getInt8Ty(), pointer, bytes); }
  Value* element(Value* index) {
    return g_.CreateGEP(llvm::ArrayType::get(g_.getInt8Ty(), region_.elementBytes()), region_.base, index);
  }
  Value* vectorAt(Value* start, unsigned number) { return g_.CreateConstGEP1_64(g_.vectorOf(channel_), start, number); }

  Parts indices() {
    Parts indices = values_.vectors(index_);
    if (!isPrivate()) return indices;
    const Parts threads = g_.sequence(g_.getInt32(0), 1);
    const Parts size = g_.splat(g_.getInt32(g_.size()));
    return g_.each([&](unsigned i) { return g_.CreateAdd(g_.CreateMul(indices[i], size[i]), threads[i]); });
  }

  Parts effectiveMask() { return g_.both(active_.mask, values_.vectors(isValid_)); }

  /// The first thread's element. In a plane it is kept within the padding, so whole vectors are safe to touch.
  Value* firstElement() {
    Value* first = values_.linear(index_).base;
    if (!region_.isPlanar()) return element(first);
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
  Value* stagingRow(unsigned row) { return at(context_.staging, 4ULL * row * g_.size()); }
  Value* stagedWord(unsigned row, Value* thread) {
    return g_.CreateLoad(g_.getInt32Ty(), g_.CreateGEP(g_.getInt32Ty(), stagingRow(row), thread));
  }
  void stage(unsigned row, const Parts& words) {
    for (unsigned i = 0; i < g_.parts; ++i)
      g_.CreateStore(words[i], g_.CreateConstGEP1_64(words[i]->getType(), stagingRow(row), i));
  }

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
      left->addIncoming(rest, left->getParent());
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
  const Siblings& siblings_;
  const Active& active_;
  ir::Value index_, isValid_;
  lift::Shape shape_;
  llvm::Type* channel_;
  unsigned channels_;  ///< From one element to the next.
};

/// Each way of loading gives the parts of the first sibling, then those of the second, and so on.
class Load : Access {
public:
  using Access::Access;

  void emit() {
    if (context_.shapes[siblings_[0]].isUniform()) return emitUniform();
    const Parts words = fastOrSlow(
        isContiguous(), [&] { return shape_.stride == 0 ? broadcast() : contiguous(); },
        [&] { return zeroedIfInvalid(mayBeClose() ? windowOrGather() : gather()); });
    for (unsigned i = 0; i < siblings_.size(); ++i)
      values_.define(siblings_[i], Parts(llvm::ArrayRef(words).slice(std::size_t{i} * g_.parts, g_.parts)));
  }

private:
  Value* widen(Value* channels) {
    const Channel channel = region_.memory.format.channel;
    return g_.CreateIntCast(channels, channels->getType()->getWithNewBitWidth(32),
                            channel == Channel::Int8 || channel == Channel::Int16);
  }

  Value* scalar(Value* address, ir::Value load) {
    return widen(g_.CreateAlignedLoad(channel_, at(address, region_.offsetOf(laneOf(load))), alignment()));
  }

  void emitUniform() {
    Value* isValid = values_.linear(isValid_).base;
    const auto orZero = [&](Value* value) {
      return isValid == g_.getTrue() ? value : g_.CreateSelect(isValid, value, g_.getInt32(0));
    };
    Value* address = element(orZero(values_.linear(index_).base));
    for (const ir::Value load : siblings_) values_.define(load, Linear{orZero(scalar(address, load)), g_.getTrue()});
  }

  Value* isContiguous() {
    if (shape_.isVarying || shape_.stride < 0 || shape_.stride * channels_ > maxChannelStride) return g_.getFalse();
    const std::size_t padding = region_.memory.space == Space::Constants ? 0
                                : region_.isPlanar()                     ? planePadding(g_)
                                                                         : paddingBytes;
    if (std::size_t{g_.size()} * shape_.stride * region_.elementBytes() > padding) return g_.getFalse();
    Value* holds = values_.linear(index_).holds;
    if (region_.isPlanar() && shape_.stride != 0) return holds;
    Value* allValid = isAllValid();
    return allValid == g_.getFalse() ? allValid : g_.CreateAnd(holds, allValid);
  }

  Parts broadcast() {
    Parts words;
    for (const ir::Value load : siblings_) words.append(g_.splat(scalar(element(values_.linear(index_).base), load)));
    return words;
  }

  Parts contiguous() {
    Value* first = firstElement();
    if (!region_.isPlanar()) prefetchAfter(first);
    const Parts words = deinterleave(first, shape_.stride * channels_);
    return region_.isPlanar() && !invalidReadsPadding() ? zeroedIfInvalid(words) : words;
  }

  /// The padding of a shared plane holds zeros, which is what an index that is merely outside the plane must give.
  bool invalidReadsPadding() const {
    const ir::Inst& test = context_.function[isValid_];
    return !isPrivate() && test.op == ir::Op::ULt && test.args[0] == index_ &&
           context_.function.isConstant(test.args[1]) && context_.function[test.args[1]].imm == region_.memory.size;
  }

  /// Asks for what this load will want in a few more steps like its last one, be they along a row or down a column.
  void prefetchAfter(Value* first) {
    const unsigned bytes = g_.size() * region_.elementBytes() * shape_.stride;
    llvm::BasicBlock* done = g_.newBlock();
    g_.continueIf(context_.exceedsCache, done);
    // Volatile keeps it out of the registers.
    llvm::AllocaInst* previous = g_.stackSlot(g_.getPtrTy());
    Value* step = g_.CreatePtrDiff(g_.getInt8Ty(), first, g_.CreateLoad(g_.getPtrTy(), previous, true));
    g_.CreateStore(first, previous, true);
    g_.continueIf(g_.CreateICmpSGE(step, g_.getInt64(bytes)), done);
    Value* ahead =
        g_.CreateGEP(g_.getInt8Ty(), first, g_.CreateMul(step, g_.getInt64(llvm::divideCeil(bytesAhead, bytes))));
    for (unsigned offset = 0; offset < bytes; offset += vectorAlignment) {
      g_.CreateIntrinsic(llvm::Intrinsic::prefetch, {g_.getPtrTy()},
                         {at(ahead, offset), g_.getInt32(0), g_.getInt32(3), g_.getInt32(1)});
    }
    g_.flowInto(done);
  }

  Parts deinterleave(Value* start, unsigned stride) {
    return deinterleave(g_.each([&](unsigned part) { return vectorAt(start, part * stride); }), stride);
  }

  Parts deinterleave(const Parts& starts, unsigned stride) {
    Parts words;
    for (const ir::Value load : siblings_) {
      words.append(g_.each([&](unsigned part) {
        Value* plane = region_.isPlanar() ? at(starts[part], region_.offsetOf(laneOf(load))) : starts[part];
        Parts vectors;
        for (unsigned i = 0; i < stride; ++i) {
          vectors.push_back(widen(g_.CreateAlignedLoad(g_.vectorOf(channel_), vectorAt(plane, i), alignment())));
        }
        return g_.everyNth(vectors, region_.isPlanar() ? 0 : laneOf(load));
      }));
    }
    return words;
  }

  Parts zeroedIfInvalid(Parts words) {
    if (context_.function.isConstant(isValid_) && context_.function[isValid_].imm != 0) return words;
    const Parts isValid = values_.vectors(isValid_);
    for (unsigned i = 0; i < words.size(); ++i) {
      words[i] = g_.choose(isValid[i % g_.parts], words[i], llvm::Constant::getNullValue(words[i]->getType()));
    }
    return words;
  }

  bool followsData(ir::Value value, unsigned depth = 0) const {
    const ir::Inst& inst = context_.function[value];
    if (!context_.shapes[value].isVarying || depth == maxIndexDepth) return false;
    return lift::isAccess(inst.op) ||
           std::ranges::any_of(inst.operands(), [&](ir::Value arg) { return followsData(arg, depth + 1); });
  }

  /// An index made from the position alone, by clamping, mirroring or halving, often keeps neighbours close.
  bool mayBeClose() const {
    const bool isPadded = region_.memory.space != Space::Constants && !isPrivate();
    return !g_.target.permute.empty() && isPadded && std::abs(shape_.stride) <= 1 && !followsData(index_);
  }

  /// Where the elements of each part lie within one vector's length, loads that vector and permutes it.
  Parts windowOrGather() {
    const Parts mask = effectiveMask();
    const Parts wanted = g_.choose(mask, indices(), g_.splat(g_.getInt32(~0U)));
    const Parts least = g_.each([&](unsigned i) { return g_.CreateIntMinReduce(wanted[i]); });
    const Parts offsets = g_.each([&](unsigned i) { return g_.CreateSub(wanted[i], g_.splat(least[i])[0]); });
    const Parts limit = g_.splat(g_.getInt32(g_.target.lanes));
    const Parts isFar = g_.each([&](unsigned i) { return g_.toCondition(g_.CreateICmpUGE(offsets[i], limit[i])); });
    const auto window = [&] {
      Parts words = deinterleave(g_.each([&](unsigned i) {
        return element(g_.CreateBinaryIntrinsic(llvm::Intrinsic::smax, least[i], g_.getInt32(0)));
      }),
                                 channels_);
      for (unsigned i = 0; i < words.size(); ++i)
        words[i] = g_.callPure(g_.target.permute, {words[i], offsets[i % g_.parts]});
      return words;
    };
    return fastOrSlow(g_.CreateNot(g_.any(g_.both(mask, isFar))), window, [&] { return gather(); });
  }

  Parts gather() {
    const bool fewWords = channel_->isIntegerTy(32) && (channels_ <= 2 || siblings_.size() == 1);
    return fewWords ? gatherWords() : gatherElements();
  }

  Parts gatherWords() {
    const Parts mask = effectiveMask();
    const Parts safe = g_.choose(mask, indices(), g_.splat(g_.getInt32(0)));
    Parts words;
    for (const ir::Value load : siblings_) {
      Value* start = at(region_.base, region_.offsetOf(laneOf(load)));
      llvm::Type* step = llvm::ArrayType::get(channel_, channels_);
      words.append(g_.each([&](unsigned i) {
        return g_.CreateMaskedGather(g_.vectorOf(channel_), g_.CreateGEP(step, start, safe[i]), alignment());
      }));
    }
    return words;
  }

  /// Copies whole elements side by side, and then reads them as if they had been so.
  Parts gatherElements() {
    stage(0, indices());
    const llvm::Align align = alignment();
    forEachThread(effectiveMask(), [&](Value* thread) {
      Value* target = g_.CreateGEP(llvm::ArrayType::get(channel_, channels_), stagingRow(1), thread);
      g_.CreateMemCpyInline(target, align, element(stagedWord(0, thread)), align, g_.getInt32(region_.elementBytes()));
    });
    Parts words = deinterleave(stagingRow(1), channels_);
    for (Value*& word : words) word = g_.CreateFreeze(word);
    return words;
  }
};

class Store : Access {
public:
  using Access::Access;

  void emit() {
    for (const ir::Value store : siblings_) words_[laneOf(store)] = values_.vectors(context_.function[store].args[2]);
    if (shape_.stride != 1) {
      scatter();
    } else if (region_.isPlanar()) {
      fastOrSlow(values_.linear(index_).holds, [&] { return blend(); }, [&] { return scatter(); });
    } else {
      const bool hasAllLanes =
          std::all_of(words_.begin(), words_.begin() + channels_, [](const Parts& lane) { return !lane.empty(); });
      Value* holds = values_.linear(index_).holds;
      Value* isWhole = hasAllLanes ? g_.CreateAnd({holds, isAllValid(), active_.isEveryone}) : g_.getFalse();
      fastOrSlow(
          isWhole, [&] { return whole(); },
          [&] {
            return fastOrSlow(
                g_.target.isAvx512 ? holds : g_.getFalse(), [&] { return masked(); }, [&] { return scatter(); });
          });
    }
  }

private:
  /// The vectors of the packed elements, in order; `missing` stands in for a lane that is not stored.
  Parts packed(const std::array<Parts, 4>& lanes, Value* missing) {
    Parts vectors;
    for (unsigned part = 0; part < g_.parts; ++part) {
      Parts row;
      for (unsigned lane = 0; lane < channels_; ++lane)
        row.push_back(lanes[lane].empty() ? missing : lanes[lane][part]);
      vectors.append(g_.interleave(row));
    }
    return vectors;
  }

  Parts packedWords() {
    Parts vectors = packed(words_, llvm::Constant::getNullValue(g_.vectorType(ir::Type::I32)));
    for (Value*& vector : vectors) vector = g_.CreateTrunc(vector, g_.vectorOf(channel_));
    return vectors;
  }

  Parts whole() {
    const Parts vectors = packedWords();
    Value* start = firstElement();
    const auto store = [&](llvm::Align align, llvm::MDNode* hint) {
      for (unsigned i = 0; i < vectors.size(); ++i) {
        g_.CreateAlignedStore(vectors[i], vectorAt(start, i), align)
            ->setMetadata(llvm::LLVMContext::MD_nontemporal, hint);
      }
      return Parts();
    };
    const unsigned vectorBytes = g_.target.lanes * region_.memory.format.channelBytes();
    // A line that bypasses the cache must be written whole.
    const bool fillsLines = vectorBytes >= 16 && vectorBytes * vectors.size() % vectorAlignment == 0;
    if (!fillsLines || !context_.mayBypassCache) return store(alignment(), nullptr);
    Value* isUnaligned =
        g_.CreateIsNotNull(g_.CreateAnd(g_.CreatePtrToInt(start, g_.getInt64Ty()), vectorAlignment - 1));
    llvm::MDNode* hint = llvm::MDNode::get(g_.getContext(), llvm::ConstantAsMetadata::get(g_.getInt32(1)));
    return fastOrSlow(
        g_.CreateOr(g_.CreateNot(context_.exceedsCache), isUnaligned), [&] { return store(alignment(), nullptr); },
        [&] { return store(llvm::Align(vectorBytes), hint); });
  }

  Parts masked() {
    const Parts mask = effectiveMask();
    std::array<Parts, 4> laneMasks;
    for (const ir::Value store : siblings_)
      laneMasks[laneOf(store)] =
          g_.each([&](unsigned i) { return g_.CreateSExt(mask[i], g_.vectorType(ir::Type::I32)); });
    const Parts masks = packed(laneMasks, llvm::Constant::getNullValue(g_.vectorType(ir::Type::I32)));
    const Parts vectors = packedWords();
    Value* start = firstElement();
    for (unsigned i = 0; i < vectors.size(); ++i)
      g_.CreateMaskedStore(vectors[i], vectorAt(start, i), alignment(), g_.toFlags(masks[i]));
    return {};
  }

  /// No other core sees a plane, so words that are not stored may be written back.
  Parts blend() {
    const Parts mask = effectiveMask();
    Value* start = firstElement();
    for (const ir::Value store : siblings_) {
      for (unsigned i = 0; i < g_.parts; ++i) {
        Value* address = vectorAt(at(start, region_.offsetOf(laneOf(store))), i);
        Value* old = g_.CreateAlignedLoad(g_.vectorOf(channel_), address, alignment());
        g_.CreateAlignedStore(g_.choose(mask[i], words_[laneOf(store)][i], old), address, alignment());
      }
    }
    return {};
  }

  Parts scatter() {
    stage(0, indices());
    for (const ir::Value store : siblings_) stage(1 + laneOf(store), words_[laneOf(store)]);
    forEachThread(effectiveMask(), [&](Value* thread) {
      Value* address = element(stagedWord(0, thread));
      for (const ir::Value store : siblings_) {
        Value* word = g_.CreateTrunc(stagedWord(1 + laneOf(store), thread), channel_);
        g_.CreateAlignedStore(word, at(address, region_.offsetOf(laneOf(store))), alignment());
      }
    });
    return {};
  }

  std::array<Parts, 4> words_;
};

class Atomic : Access {
public:
  using Access::Access;

  void emit() {
    const ir::Inst& inst = context_.function[siblings_[0]];
    for (unsigned row = 0; row < 3; ++row) stage(row, values_.vectors(inst.args[row]));
    forEachThread(active_.mask, [&](Value* thread) {
      Value* address = element(stagedWord(0, thread));
      Value* operand = stagedWord(1, thread);
      Value* old = update(static_cast<ir::AtomicKind>(inst.lane), address, operand, stagedWord(2, thread));
      g_.CreateStore(old, g_.CreateGEP(channel_, stagingRow(1), thread));
    });
    values_.define(siblings_[0], g_.each([&](unsigned part) {
      return g_.CreateAlignedLoad(g_.vectorOf(channel_), vectorAt(stagingRow(1), part), alignment());
    }));
  }

private:
  Value* update(ir::AtomicKind kind, Value* address, Value* operand, Value* expected) {
    using enum llvm::AtomicRMWInst::BinOp;
    constexpr std::array operations{Add, And, Or, Xor, Min, Max, UMin, UMax, Xchg, Xchg};
    constexpr auto order = llvm::AtomicOrdering::SequentiallyConsistent;
    const llvm::AtomicRMWInst::BinOp operation = operations[static_cast<unsigned>(kind)];
    const bool compares = kind == ir::AtomicKind::CompareExchange;
    if (!region_.isPlanar()) {
      if (!compares) return g_.CreateAtomicRMW(operation, address, operand, alignment(), order);
      return g_.CreateExtractValue(g_.CreateAtomicCmpXchg(address, expected, operand, alignment(), order, order), 0);
    }
    // One core runs the whole group.
    Value* old = g_.CreateLoad(channel_, address);
    Value* updated = llvm::buildAtomicRMWValue(operation, g_, old, operand);
    g_.CreateStore(compares ? g_.CreateSelect(g_.CreateICmpEQ(old, expected), updated, old) : updated, address);
    return old;
  }
};

}  // namespace

bool gainsByBypassingCache(const lift::Kernel& kernel, const lift::Shapes& shapes) {
  bool gathers = false;
  kernel.function.walk(ir::Function::entry, [&](ir::Value value) {
    const ir::Inst& inst = kernel.function[value];
    if (!lift::isAccess(inst.op) || inst.op == ir::Op::Store) return;
    const lift::Shape& index = shapes[inst.args[0]];
    gathers |= index.isVarying || std::cmp_greater(std::abs(index.stride), maxChannelStride);
  });
  // Nothing that a kernel can do orders stores that bypass the cache.
  return !gathers && !kernel.has(ir::Op::Atomic);
}

void emitLoads(const AccessContext& context, const Region& region, const Siblings& loads, const Active& active) {
  Load(context, region, loads, active).emit();
}

void emitStores(const AccessContext& context, const Region& region, const Siblings& stores, const Active& active) {
  Store(context, region, stores, active).emit();
}

void emitAtomic(const AccessContext& context, const Region& region, ir::Value atomic, const Active& active) {
  const Siblings alone{atomic};
  Atomic(context, region, alone, active).emit();
}

}  // namespace brcc::cpu
