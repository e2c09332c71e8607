#include <llvm/Analysis/VectorUtils.h>

#include "runtime/engines/cpu/codegen/gather.h"
#include "runtime/engines/cpu/codegen/operations.h"
#include "runtime/engines/cpu/codegen/tiles.h"
#include "runtime/engines/cpu/entry.h"
#include "runtime/lift/analyses/indices.h"

namespace brcc::cpu {
namespace {

using lift::Siblings;

/// About what one core streams while a line comes from memory, and past the page at which hardware stops prefetching.
constexpr unsigned bytesAhead = 6144;
/// Lines further down rows this long would evict each other. The next gang's are fetched instead.
constexpr unsigned longRowBytes = 2048;

/// Tries the ways that load whole vectors, before it gathers.
class Load : Gather {
public:
  Load(const AccessContext& context, const Region& region, const Siblings& loads, const Active& active)
      : Gather(context, region, loads, active, true) {}

  void emit() {
    if (context_.shapes[siblings_[0]].isUniform()) return emitUniform();
    if (context_.runs.contains(siblings_[0])) return emitFromRun(context_.runs.at(siblings_[0]));
    Parts words = fastOrSlow(
        isContiguous(),
        [&] { return withNarrowForms(joinHalves(shape_.stride == 0 ? broadcast() : contiguous()), true); },
        [&] { return withNarrowForms(joinHalves(scattered()), false); });
    for (const ir::Value load : llvm::reverse(siblings_))
      if (context_.narrow.has(load)) context_.narrow.define(load, words.pop_back_val(), moved_.channel);
    forEachPair(words, [&](Value*& low, Value*& high) {
      high = emitOperation(g_, ir::Op::HighWord, low);
      low = emitOperation(g_, ir::Op::LowWord, low);
    });
    for (unsigned i = 0; i < siblings_.size(); ++i)
      values_.define(siblings_[i],
                     g_.each([&](unsigned part) { return laneFrom(words[i * g_.parts + part], siblings_[i]); }));
  }

private:
  /// Appends a vector of the whole gang's channels for each load that is narrow.
  Parts withNarrowForms(Parts words, bool areContiguous) {
    const unsigned stride = shape_.stride * channels_;
    for (unsigned i = 0; i < siblings_.size(); ++i) {
      if (!context_.narrow.has(siblings_[i])) continue;
      if (areContiguous) {
        Value* all =
            g_.CreateAlignedLoad(llvm::FixedVectorType::get(channel_, stride * g_.size()), firstElement(), alignment());
        words.push_back(
            g_.CreateShuffleVector(all, llvm::createStrideMask(channelOf(siblings_[i]), stride, g_.size())));
      } else {
        Value* all = llvm::concatenateVectors(g_, llvm::ArrayRef(words).slice(std::size_t{i} * g_.parts, g_.parts));
        words.push_back(g_.CreateTrunc(all, all->getType()->getWithNewType(channel_)));
      }
    }
    return words;
  }

  /// Visits the vectors that are the two halves of doubles or of 64-bit integers.
  void forEachPair(Parts& words, auto visit) const {
    for (unsigned low = 0; low < siblings_.size() && lanesInChannel() == 1; ++low) {
      const auto high = std::ranges::find(siblings_, context_.highWords[siblings_[low]]) - siblings_.begin();
      if (high == std::ssize(siblings_) || channelOf(siblings_[low]) % 2 != 0 || channelOf(siblings_[high]) % 2 == 0)
        continue;
      for (unsigned i = 0; i < g_.parts; ++i) visit(words[low * g_.parts + i], words[high * g_.parts + i]);
    }
  }

  /// Whether the load gives a half of a double or of a 64-bit integer.
  bool isHalf(ir::Value load) const {
    const auto isPairWithIt = [&](ir::Value low) {
      const ir::Value high = context_.highWords[low];
      return (low == load || high == load) && llvm::is_contained(siblings_, high);
    };
    return lanesInChannel() == 1 && channel_->isIntegerTy(32) && std::ranges::any_of(siblings_, isPairWithIt);
  }

  /// Such values stay whole where the ways of loading meet, so that the quick way needs no shuffles.
  Parts joinHalves(Parts words) {
    forEachPair(words, [&](Value*& low, Value*& high) { low = emitOperation(g_, ir::Op::MakeLong, low, high); });
    return words;
  }

  Value* widen(Value* channels) { return g_.widen(channels, moved_.channel); }

  Value* laneFrom(Value* channel, ir::Value load) {
    return lanesInChannel() == 1 ? channel
                                 : narrowLane(channel, llvm::ConstantInt::get(channel->getType(), bitsBelow(load)));
  }

  Parts scattered() {
    if (const std::int32_t step = context_.walks[siblings_[0]].step; step != 0) return zeroedIfInvalid(walked(step));
    if (shape_.stride == -1 && !region_.isPlanar()) return reversed();
    const std::optional<Pattern> pattern = indexPattern();
    return pattern ? patterned(*pattern) : zeroedIfInvalid(irregular());
  }

  Parts reversed() {
    const Linear index = values_.linear(index_);
    Value *least = g_.CreateSub(index.base, g_.getInt32(g_.size() - 1)),
          *last = lastStartOf(g_.size() * region_.elementBytes());
    const auto vectors = [&] {
      Parts words = deinterleave(
          g_.each([&](unsigned i) { return vectorAt(element(least), (g_.parts - 1 - i) * channels_); }), channels_);
      for (Value*& vector : words) vector = g_.CreateVectorReverse(vector);
      return words;
    };
    return fastOrSlow(g_.CreateAnd({index.holds, isAllValid(), g_.CreateIsNotNeg(last), g_.CreateICmpULE(least, last)}),
                      vectors, [&] { return zeroedIfInvalid(irregular()); });
  }

  Parts patterned(const Pattern& pattern) {
    Value* last = lastWindow();
    const bool permutes = !g_.target.permute.empty();
    Value* isClose = permutes ? g_.CreateICmpULT(pattern.reach, g_.getInt32(g_.target.lanes)) : pattern.isConsecutive;
    Value* holds = g_.CreateAnd(g_.CreateAnd(isClose, g_.CreateIsNotNeg(last)), isValidThroughout(pattern));
    for (Value* start : pattern.starts) holds = g_.CreateAnd(holds, g_.CreateICmpULE(start, last));
    const auto vectors = [&] {
      Parts words = deinterleave(g_.each([&](unsigned i) { return element(pattern.starts[i]); }), channels_);
      if (!permutes) return words;
      return fastOrSlow(
          pattern.isConsecutive, [&] { return words; },
          [&] { return permuted(words, Parts(g_.parts, pattern.offsets)); });
    };
    return fastOrSlow(holds, vectors, [&] { return zeroedIfInvalid(irregular()); });
  }

  Parts irregular() {
    if (g_.target.permute.empty() || isPrivate() || !mayBeClose(context_.function, context_.shapes, index_))
      return gather();
    const bool hasTwoEnds = context_.around.goesDownColumn || mayWrap(index_);
    return hasTwoEnds && !region_.isPlanar() ? twoWindowsOrGather() : windowOrGather();
  }

  /// The greatest index from which `bytes` can be read; negative if there is none.
  Value* lastStartOf(unsigned bytes) {
    Value* spare = g_.CreateSub(region_.bytes, g_.getInt64(bytes));
    const unsigned size = region_.elementBytes();
    Value* starts = g_.CreateSDiv(g_.CreateAdd(spare, g_.getInt64(size)), g_.getInt64(size));
    Value* last = g_.CreateSub(starts, g_.getInt64(1));
    return g_.CreateTrunc(g_.CreateBinaryIntrinsic(llvm::Intrinsic::smin, last, g_.getInt64(INT32_MAX)),
                          g_.getInt32Ty());
  }

  /// The same for a vector's length of elements. A plane is padded.
  Value* lastWindow() {
    return region_.isPlanar() ? g_.getInt32(region_.memory.size)
                              : lastStartOf(g_.target.lanes * region_.elementBytes());
  }

  Value* scalar(Value* address, ir::Value load) {
    return widen(g_.CreateAlignedLoad(channel_, at(address, offsetOf(channelOf(load))), alignment()));
  }

  void emitUniform() {
    Value* isValid = values_.linear(isValid_).base;
    const auto orZero = [&](Value* value) {
      return isValid == g_.getTrue() ? value : g_.CreateSelect(isValid, value, g_.getInt32(0));
    };
    Value* address = element(orZero(values_.linear(index_).base));
    for (const ir::Value load : siblings_)
      values_.define(load, Linear{laneFrom(orZero(scalar(address, load)), load), g_.getTrue()});
  }

  Value* isContiguous() {
    if (!isDense(shape_, {moved_.channel, static_cast<std::uint8_t>(channels_)})) return g_.getFalse();
    const unsigned bytes = g_.size() * shape_.stride * region_.elementBytes();
    if (region_.isPlanar() && bytes > planePadding(g_)) return g_.getFalse();
    const Linear index = values_.linear(index_);
    if (region_.isPlanar() && shape_.stride != 0) return index.holds;
    Value* allValid = isAllValid();
    if (allValid == g_.getFalse()) return allValid;
    Value* isRegular = g_.CreateAnd(index.holds, allValid);
    if (shape_.stride == 0 || (shape_.stride == 1 && areAllIndicesReal())) return isRegular;
    return g_.CreateAnd(isRegular, g_.CreateICmpSLE(index.base, lastStartOf(bytes)));
  }

  Parts broadcast() {
    Parts words;
    for (const ir::Value load : siblings_) words.append(g_.splat(scalar(element(values_.linear(index_).base), load)));
    return words;
  }

  Parts contiguous() {
    Value* first = firstElement();
    if (!region_.isPlanar() && context_.around.exceedsCache && !context_.around.followsInterior) prefetchAfter(first);
    const unsigned stride = shape_.stride * channels_;
    const bool areWide = stride % 2 == 0 && !region_.isPlanar() &&
                         std::ranges::all_of(siblings_, [&](ir::Value load) { return isHalf(load); });
    const Parts words = areWide ? halvesOfWideChannels(first, stride) : deinterleave(first, stride);
    return region_.isPlanar() && !invalidReadsPadding() ? zeroedIfInvalid(words) : words;
  }

  /// The padding of a shared plane holds zeros, which is what an index that is merely outside the plane must give.
  bool invalidReadsPadding() const {
    const ir::Inst& test = context_.function[isValid_];
    return !isPrivate() && test.op == ir::Op::ULt && test.args[0] == index_ &&
           context_.function.bitsOf(test.args[1]) == region_.memory.size;
  }

  /// Asks for what this load will want in a few more steps like its last one, be they along a row or down a column.
  void prefetchAfter(Value* first) {
    const unsigned bytes = g_.size() * region_.elementBytes() * shape_.stride;
    const auto prefetchGang = [&](Value* start) {
      for (unsigned offset = 0; offset < bytes; offset += vectorAlignment)
        g_.prefetch(at(start, offset), Gang::Cache::First);
    };
    const lift::Sum index(context_.function, index_);
    const bool isNeighbour =
        std::cmp_less_equal(std::abs(std::int64_t{index.constant}), vectorAlignment / region_.elementBytes());
    if (isNeighbour && !context_.prefetchedRows.emplace(context_.function[siblings_[0]].imm, index.terms).second)
      return;
    if (!active_.isInLoop && !context_.around.goesDownColumn) return prefetchGang(at(first, bytesAhead));

    llvm::BasicBlock* done = g_.newBlock();
    // Volatile keeps it out of the registers.
    llvm::AllocaInst* previous = g_.stackSlot(g_.getPtrTy());
    Value* step = g_.CreatePtrDiff(g_.getInt8Ty(), first, g_.CreateLoad(g_.getPtrTy(), previous, true));
    g_.CreateStore(first, previous, true);
    g_.continueIf(g_.CreateICmpSGE(step, g_.getInt64(bytes)), done);
    Value* onward = g_.CreateMul(step, g_.getInt64(llvm::divideCeil(bytesAhead, bytes)));
    Value* isInLongRows = g_.CreateICmpUGE(step, g_.getInt64(longRowBytes));
    prefetchGang(g_.CreateGEP(g_.getInt8Ty(), first, g_.CreateSelect(isInLongRows, g_.getInt64(bytes), onward)));
    g_.flowInto(done);
  }

  /// LLVM cancels these shuffles against those that join the halves again.
  Parts halvesOfWideChannels(Value* start, unsigned stride) {
    Parts words;
    for (const ir::Value load : siblings_) {
      const ir::Op half = channelOf(load) % 2 == 0 ? ir::Op::LowWord : ir::Op::HighWord;
      words.append(g_.each([&](unsigned part) {
        return emitOperation(
            g_, half,
            g_.loadEveryNthWide(vectorAt(start, part * stride), alignment(), stride / 2, channelOf(load) / 2));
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

  bool mayWrap(ir::Value value) const {
    return isMadeWith(context_.function, context_.shapes, value,
                      [](ir::Op op) { return op == ir::Op::URem || op == ir::Op::Select; });
  }

  /// The index as a term that all threads share, such as the start of their row, and the rest.
  std::pair<Value*, Parts> splitIndex() {
    Value* shared = g_.getInt32(0);
    ir::Value rest = index_;
    while (context_.function[rest].op == ir::Op::IAdd) {
      const auto& terms = context_.function[rest].args;
      const unsigned side = context_.shapes[terms[1]].isUniform() ? 1 : 0;
      if (!context_.shapes[terms[side]].isUniform()) break;
      shared = g_.CreateAdd(shared, values_.linear(terms[side]).base);
      rest = terms[1 - side];
    }
    return {shared, values_.vectors(rest)};
  }

  Value* isAnyBeyondVector(const Parts& offsets, const Parts& mask) {
    const Parts limit = g_.splat(g_.getInt32(g_.target.lanes));
    return g_.any(
        g_.both(mask, g_.each([&](unsigned i) { return g_.toCondition(g_.CreateICmpUGE(offsets[i], limit[i])); })));
  }

  /// A *window* is a vector's length of elements. It is loaded whole, and permuted.
  Parts window(const Parts& starts, const Parts& offsets) {
    return permuted(deinterleave(g_.each([&](unsigned i) { return element(starts[i]); }), channels_), offsets);
  }

  Parts permuted(Parts words, const Parts& offsets) {
    for (unsigned i = 0; i < words.size(); ++i)
      words[i] = g_.callPure(g_.target.permute, {words[i], offsets[i % g_.parts]});
    return words;
  }

  /// For parts whose elements lie within one window.
  Parts windowOrGather() {
    const Parts mask = loadingThreads(), wanted = g_.choose(mask, indices(), g_.splat(g_.getInt32(~0U)));
    Value* last = lastWindow();
    const Parts starts = g_.each([&](unsigned i) {
      return g_.CreateBinaryIntrinsic(llvm::Intrinsic::umin, g_.CreateIntMinReduce(wanted[i]), last);
    });
    const Parts offsets = g_.each([&](unsigned i) { return g_.CreateSub(wanted[i], g_.splat(starts[i])[0]); });
    return fastOrSlow(
        g_.CreateAnd(g_.CreateIsNotNeg(last), g_.CreateNot(isAnyBeyondVector(offsets, mask))),
        [&] { return window(starts, offsets); }, [&] { return gather(); });
  }

  /// At the end of a row, an index that is clamped, mirrored or wrapped lies near its least or its greatest value.
  /// Only the starts of those two windows depend on the row.
  Parts twoWindowsOrGather() {
    // Which threads are running may depend on the row too. The others can at worst cause a gather.
    const Parts mask = context_.around.goesDownColumn ? values_.vectors(isValid_) : loadingThreads();
    const auto [shared, rest] = splitIndex();
    Value *lastLane = g_.getInt32(g_.target.lanes - 1), *last = lastStartOf(g_.target.lanes * region_.elementBytes());
    Value* areInside = g_.CreateIsNotNeg(last);
    Parts lowStarts, highStarts, isLow, offsets;
    for (unsigned i = 0; i < g_.parts; ++i) {
      Value* greatest = g_.CreateIntMaxReduce(g_.choose(mask[i], rest[i], g_.splat(g_.getInt32(0))[0]));
      Value* high = g_.CreateBinaryIntrinsic(llvm::Intrinsic::usub_sat, greatest, lastLane);
      Value* least = g_.CreateIntMinReduce(g_.choose(mask[i], rest[i], g_.splat(g_.getInt32(~0U))[0]));
      Value* low = g_.CreateBinaryIntrinsic(llvm::Intrinsic::umin, least, high);
      Value* fromLow = g_.CreateSub(rest[i], g_.splat(low)[0]);
      isLow.push_back(g_.toCondition(g_.CreateICmpULE(fromLow, g_.splat(lastLane)[0])));
      offsets.push_back(g_.choose(isLow[i], fromLow, g_.CreateSub(rest[i], g_.splat(high)[0])));
      lowStarts.push_back(g_.CreateAdd(shared, low));
      highStarts.push_back(g_.CreateAdd(shared, high));
      areInside =
          g_.CreateAnd({areInside, g_.CreateICmpULE(lowStarts[i], last), g_.CreateICmpULE(highStarts[i], last)});
    }
    const auto windows = [&] {
      Parts words = window(lowStarts, offsets);
      const Parts others = window(highStarts, offsets);
      for (unsigned i = 0; i < words.size(); ++i) words[i] = g_.choose(isLow[i % g_.parts], words[i], others[i]);
      return words;
    };
    return fastOrSlow(g_.CreateAnd(areInside, g_.CreateNot(isAnyBeyondVector(offsets, mask))), windows,
                      [&] { return gather(); });
  }

  /// Each thread walks on by `step` elements. A tile holds what they will read next, for as long as they do.
  Parts walked(std::int32_t step) {
    const unsigned rowBytes = tileRowBytes(g_.target);
    llvm::Type* vector = g_.vectorType(ir::Type::I32);
    const Parts tiles = g_.each([&](unsigned) { return g_.stackSlot(llvm::ArrayType::get(vector, g_.target.lanes)); });
    const Parts expected = g_.each([&](unsigned) { return g_.stackSlot(llvm::Constant::getNullValue(vector)); });
    Value* offset = g_.stackSlot(g_.getInt32(rowBytes));

    const Parts mask = effectiveMask(), wanted = indices();
    const auto anyOther = [&](const Parts& others) {
      return g_.any(
          g_.both(mask, g_.each([&](unsigned i) { return g_.toCondition(g_.CreateICmpNE(wanted[i], others[i])); })));
    };
    const auto loadExpected = [&] { return g_.each([&](unsigned i) { return g_.CreateLoad(vector, expected[i]); }); };
    const auto yes = [&] { return Parts{g_.getTrue()}; };
    const auto refill = [&] {
      Value* last = lastStartOf(rowBytes);
      const Parts starts = g_.each(
          [&](unsigned i) { return g_.CreateBinaryIntrinsic(llvm::Intrinsic::umin, wanted[i], g_.splat(last)[0]); });
      const auto fill = [&] {
        for (unsigned i = 0; i < g_.parts; ++i) {
          fillTile(g_, tiles[i], region_.base, starts[i], region_.elementBytes());
          g_.CreateStore(starts[i], expected[i]);
        }
        g_.CreateStore(g_.getInt32(0), offset);
        return yes();
      };
      Value* isInside = g_.CreateAnd(g_.CreateIsNotNeg(last), g_.CreateNot(anyOther(starts)));
      return g_.fastOrSlow(isInside, fill, [&] { return Parts{g_.getFalse()}; });
    };
    const auto read = [&] {
      Value* bytes = g_.CreateLoad(g_.getInt32Ty(), offset);
      g_.CreateStore(g_.CreateAdd(bytes, g_.getInt32(step * region_.elementBytes())), offset);
      const Parts current = loadExpected();
      for (unsigned i = 0; i < g_.parts; ++i)
        g_.CreateStore(g_.CreateAdd(current[i], g_.splat(g_.getInt32(step))[0]), expected[i]);
      return readTiles(tiles, bytes);
    };
    Value* hasMore =
        g_.CreateICmpULE(g_.CreateLoad(g_.getInt32Ty(), offset), g_.getInt32(rowBytes - region_.elementBytes()));
    Value* isHeld = g_.fastOrSlow(g_.CreateAnd(hasMore, g_.CreateNot(anyOther(loadExpected()))), yes, refill)[0];
    return fastOrSlow(isHeld, read, [&] { return gather(); });
  }

  /// The elements that start `bytes` into each thread's row.
  Parts readTiles(const Parts& tiles, Value* bytes) {
    llvm::Type* vector = g_.vectorType(ir::Type::I32);
    Parts words;
    for (const ir::Value load : siblings_) {
      Value* position = g_.CreateAdd(bytes, g_.getInt32(offsetOf(channelOf(load))));
      Value* bits = g_.splat(g_.CreateShl(g_.CreateAnd(position, 3), 3))[0];
      words.append(g_.each([&](unsigned i) {
        Value* word = g_.CreateLoad(vector, g_.CreateGEP(vector, tiles[i], g_.CreateLShr(position, 2)));
        return channel_->isIntegerTy(32) ? word : narrowLane(word, bits);
      }));
    }
    return words;
  }
};

}  // namespace

void emitLoads(const AccessContext& context, const Region& region, const Siblings& loads, const Active& active) {
  Load(context, region, loads, active).emit();
}

}  // namespace brcc::cpu
