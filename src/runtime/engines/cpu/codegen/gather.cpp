#include "runtime/engines/cpu/codegen/gather.h"

#include <bit>

namespace brcc::cpu {

using llvm::Value;

Value* Gather::narrowLane(Value* word, Value* bits) {
  const device::Format format = region_.memory.format;
  Value* lowest = g_.CreateLShr(word, bits);
  return g_.widen(g_.CreateTrunc(lowest, word->getType()->getWithNewBitWidth(8 * format.channelBytes())),
                  format.channel);
}

Parts Gather::deinterleave(Value* start, unsigned stride) {
  return deinterleave(g_.each([&](unsigned part) { return vectorAt(start, part * stride); }), stride);
}

Parts Gather::deinterleave(const Parts& starts, unsigned stride) {
  Parts words;
  for (const ir::Value load : siblings_) {
    words.append(g_.each([&](unsigned part) {
      Value* plane = region_.isPlanar() ? at(starts[part], offsetOf(channelOf(load))) : starts[part];
      return g_.loadEveryNth(plane, moved_.channel, alignment(), stride, region_.isPlanar() ? 0 : channelOf(load));
    }));
  }
  return words;
}

Parts Gather::gather() {
  if (!channel_->isIntegerTy(32)) return channels_ == 1 ? gatherNarrow() : gatherNarrowElements();
  const auto isElsewhere = [&](ir::Value load) { return channelOf(load) != channelOf(siblings_[0]); };
  if (channels_ == 1 || std::ranges::none_of(siblings_, isElsewhere)) return gatherWords();
  return channels_ == 2 ? gatherPairs() : gatherElements();
}

Parts Gather::loadingThreads() { return areAllIndicesReal() ? values_.vectors(isValid_) : effectiveMask(); }
Parts Gather::safeIndices() { return g_.choose(loadingThreads(), indices(), g_.splat(g_.getInt32(0))); }

/// Reads the aligned word around each element, which cannot be on another page.
Parts Gather::gatherNarrow() {
  const unsigned bytes = region_.elementBytes(), shift = std::countr_zero(4 / bytes);
  Value* excess = g_.CreateAnd(g_.CreatePtrToInt(region_.base, g_.getInt32Ty()), 3);
  Value* start = g_.CreateGEP(g_.getInt8Ty(), region_.base, g_.CreateNeg(excess));
  const Parts safe = safeIndices(), before = g_.splat(g_.CreateUDiv(excess, g_.getInt32(bytes)));
  const Parts lanes = g_.each([&](unsigned i) {
    Value* index = g_.CreateAdd(safe[i], before[i]);
    Value* addresses = g_.CreateGEP(g_.getInt32Ty(), start, g_.CreateLShr(index, shift));
    Value* words = g_.CreateMaskedGather(index->getType(), addresses, llvm::Align(4));
    return narrowLane(words, g_.CreateAnd(g_.CreateShl(index, 5 - shift), 31));
  });
  Parts words;
  for (std::size_t i = 0; i < siblings_.size(); ++i) words.append(lanes);
  return words;
}

/// Doubles, mostly.
Parts Gather::gatherPairs() {
  const Parts safe = safeIndices();
  const Parts pairs = g_.each([&](unsigned i) {
    return g_.CreateMaskedGather(g_.vectorOf(g_.getDoubleTy()), g_.CreateGEP(g_.getDoubleTy(), region_.base, safe[i]),
                                 alignment());
  });
  Parts words;
  for (const ir::Value load : siblings_) {
    const ir::Op half = channelOf(load) == 0 ? ir::Op::LowWord : ir::Op::HighWord;
    words.append(g_.each([&](unsigned i) { return emitOperation(g_, half, pairs[i]); }));
  }
  return words;
}

Parts Gather::gatherWords() {
  const Parts safe = safeIndices();
  Parts words;
  for (const ir::Value load : siblings_) {
    Value* start = at(region_.base, offsetOf(channelOf(load)));
    llvm::Type* step = llvm::ArrayType::get(channel_, channels_);
    words.append(g_.each([&](unsigned i) {
      return g_.CreateMaskedGather(g_.vectorOf(channel_), g_.CreateGEP(step, start, safe[i]), alignment());
    }));
  }
  return words;
}

/// By word: the `count` that start `bytes` after each thread's element, whose index is in the array `indices`.
std::array<Parts, 4> Gather::gatherConsecutiveWords(Value* indices, unsigned bytes, unsigned count) {
  std::array<Parts, 4> words;
  for (unsigned part = 0; part < g_.parts; ++part) {
    const auto addressOf = [&](unsigned lane) {
      Value* index = g_.CreateLoad(g_.getInt32Ty(), at(indices, 4ULL * (part * g_.target.lanes + lane)));
      return at(element(g_.CreateZExt(index, g_.getInt64Ty())), bytes);
    };
    for (unsigned word = 0; Value * vector : g_.loadTransposed(addressOf, alignment(), count))
      words[word++].push_back(vector);
  }
  return words;
}

Parts Gather::gatherElements() {
  stage(0, safeIndices());
  const std::array<Parts, 4> channels = gatherConsecutiveWords(stagingRow(0), 0, channels_);
  Parts words;
  for (const ir::Value load : siblings_) words.append(channels[channelOf(load)]);
  return words;
}

/// A run is loaded in chunks of up to four words, each when it is first needed. The last may overlap the one before.
void Gather::emitFromRun(lift::PlaceInRun place) {
  LoadedRun& run = context_.loadedRuns[place.run];
  if (run.starts == nullptr) {
    // Some thread is running, so the stream has room for a run at its start, which the others read.
    const Parts own = indices(), before = g_.splat(g_.getInt32(place.element));
    const Parts starts = g_.each([&](unsigned i) { return g_.CreateSub(own[i], before[i]); });
    run.starts = g_.stackSlot(llvm::ArrayType::get(g_.getInt32Ty(), g_.size()));
    storeWords(run.starts, g_.choose(loadingThreads(), starts, g_.splat(g_.getInt32(0))));
  }
  const device::Format format = region_.memory.format;
  const unsigned runBytes = place.length * format.bytes(), chunkBytes = std::min(runBytes / 4 * 4, 16U);
  for (const ir::Value load : siblings_) {
    const unsigned byte = place.element * format.bytes() + context_.function[load].lane * format.channelBytes();
    const unsigned start = std::min(byte / chunkBytes * chunkBytes, runBytes - chunkBytes);
    if (!run.chunks.contains(start)) run.chunks[start] = gatherConsecutiveWords(run.starts, start, chunkBytes / 4);
    const Parts &words = run.chunks[start][(byte - start) / 4], bits = g_.splat(g_.getInt32((byte - start) % 4 * 8));
    values_.define(load, g_.each([&](unsigned i) { return narrowLane(words[i], bits[i]); }));
  }
}

/// Copies whole elements side by side, and then reads them as if they had been so.
Parts Gather::gatherNarrowElements() {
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

}  // namespace brcc::cpu
