#include <llvm/Analysis/VectorUtils.h>

#include "runtime/engines/cpu/codegen/access.h"
#include "runtime/engines/cpu/entry.h"

namespace brcc::cpu {
namespace {

using lift::Siblings;
using llvm::Value;

bool storesAllLanes(const ir::Function& function, const Region& region, const Siblings& stores) {
  unsigned lanes = 0;
  for (const ir::Value store : stores) lanes |= 1U << function[store].lane;
  return lanes + 1 == 1U << region.memory.format.lanes;
}

class Store : Access {
public:
  Store(const AccessContext& context, const Region& region, const Siblings& stores, const Active& active)
      : Access(context, region, stores, active, storesAllLanes(context.function, region, stores)) {}

  void emit() {
    if (shape_.isVarying && region_.memory.space == lift::Space::Output && hasAllChannels()) {
      wholeIfConsecutive();
    } else if (shape_.stride != 1) {
      irregular();
    } else if (region_.isPlanar()) {
      fastOrSlow(values_.linear(index_).holds, [&] { return blend(); }, [&] { return scatter(); });
    } else {
      Value* holds = values_.linear(index_).holds;
      Value* isWhole = hasAllChannels() ? g_.CreateAnd({holds, isAllValid(), active_.isEveryone}) : g_.getFalse();
      fastOrSlow(isWhole, [&] { return whole(firstElement()); }, [&] { return inPart(holds); });
    }
  }

private:
  /// By channel; empty for one that is not stored.
  std::array<Parts, 4> words() {
    std::array<Parts, 4> words;
    std::array<ir::Value, 4> latest{};
    for (const ir::Value store : siblings_) latest[context_.function[store].lane] = store;
    const std::uint32_t laneMask = ~0U >> (32 - 8 * region_.memory.format.channelBytes());
    for (const ir::Value store : latest) {
      if (store == ir::noValue) continue;
      Parts lane = context_.narrow.has(store) ? context_.narrow.storedWords(store)
                                              : values_.vectors(context_.function[store].args[2]);
      if (lanesInChannel() > 1)
        lane = g_.each([&](unsigned i) { return g_.CreateShl(g_.CreateAnd(lane[i], laneMask), bitsBelow(store)); });
      Parts& word = words[channelOf(store)];
      word = word.empty() ? lane : g_.either(word, lane);
    }
    return words;
  }

  bool hasAllChannels() const {
    unsigned stored = 0;
    for (const ir::Value store : siblings_) stored |= 1U << channelOf(store);
    return (~stored & ((1U << channels_) - 1)) == 0;
  }

  /// Narrow rows usually follow each other without a gap.
  void wholeIfConsecutive() {
    const Parts actual = indices();
    Value* first = g_.CreateExtractElement(actual[0], std::uint64_t{0});
    const Parts consecutive = g_.sequence(first, 1);
    const Parts agrees =
        g_.each([&](unsigned i) { return g_.toCondition(g_.CreateICmpEQ(actual[i], consecutive[i])); });
    fastOrSlow(
        g_.all(g_.both(agrees, effectiveMask())), [&] { return whole(element(first)); }, [&] { return scatter(); });
  }

  Parts irregular() {
    const std::optional<Pattern> pattern = hasAllChannels() && !region_.isPlanar() ? indexPattern() : std::nullopt;
    if (!pattern) return scatter();
    const auto vectors = [&] {
      const Parts words = packedWords();
      for (unsigned i = 0; i < words.size(); ++i)
        g_.CreateAlignedStore(words[i], vectorAt(element(pattern->starts[i / channels_]), i % channels_), alignment());
      return Parts();
    };
    return fastOrSlow(g_.CreateAnd({pattern->isConsecutive, isValidThroughout(*pattern), active_.isEveryone}), vectors,
                      [&] { return scatter(); });
  }

  /// The vectors of the packed elements, in order, with zeros for a lane that is not stored.
  Parts packed(const std::array<Parts, 4>& lanes, llvm::Type* type) {
    Parts vectors;
    for (unsigned part = 0; part < g_.parts; ++part) {
      Parts row;
      for (const Parts& lane : std::span(lanes).first(channels_))
        row.push_back(lane.empty() ? llvm::Constant::getNullValue(type) : g_.CreateTrunc(lane[part], type));
      vectors.append(g_.interleave(row));
    }
    return vectors;
  }

  /// The value of 64 bits whose halves are stored to this channel and the next, or `noValue`.
  ir::Value wideValueAt(unsigned channel) const {
    const ir::Function& f = context_.function;
    std::array<ir::Value, 4> stored{};
    for (const ir::Value store : siblings_) stored[f[store].lane] = f[store].args[2];
    const ir::Value whole = f.operandOf(stored[channel], ir::Op::LowWord);
    return whole == f.operandOf(stored[channel + 1], ir::Op::HighWord) ? whole : ir::noValue;
  }

  /// Doubles are not taken apart only to be joined again.
  Parts packedWords() {
    const bool mayBeWide = region_.memory.format.channel == device::Channel::Word && channels_ % 2 == 0;
    llvm::SmallVector<Parts, 2> wides;
    for (unsigned channel = 0; mayBeWide && channel < channels_ && wideValueAt(channel) != ir::noValue; channel += 2)
      wides.push_back(values_.vectors(wideValueAt(channel)));
    if (2 * wides.size() != channels_) return packed(words(), g_.vectorOf(channel_));
    Parts vectors;
    for (unsigned part = 0; part < g_.parts; ++part) {
      Parts row;
      for (const Parts& wide : wides) row.push_back(g_.CreateBitCast(wide[part], g_.vectorType(ir::Type::I64)));
      vectors.append(g_.interleave(row));
    }
    return vectors;
  }

  /// All the gang's packed elements as one vector.
  Value* packedNarrowly() {
    Parts channels(channels_);
    for (const ir::Value store : siblings_) channels[channelOf(store)] = context_.narrow.stored(store, channel_);
    if (channels_ == 1) return channels[0];
    return g_.CreateShuffleVector(llvm::concatenateVectors(g_, channels),
                                  llvm::createInterleaveMask(g_.size(), channels_));
  }

  Parts whole(Value* start) {
    const bool isNarrow = std::ranges::all_of(siblings_, [&](ir::Value store) { return context_.narrow.has(store); });
    const Parts vectors = isNarrow ? Parts{packedNarrowly()} : packedWords();
    const auto store = [&](llvm::Align align, llvm::MDNode* hint) {
      for (unsigned i = 0; i < vectors.size(); ++i) {
        g_.CreateAlignedStore(vectors[i], vectorAt(start, i), align)
            ->setMetadata(llvm::LLVMContext::MD_nontemporal, hint);
      }
      return Parts();
    };
    const unsigned vectorBytes = vectors[0]->getType()->getPrimitiveSizeInBits() / 8;
    // A line that bypasses the cache must be written whole.
    const bool fillsLines = vectorBytes >= 16 && vectorBytes * vectors.size() % vectorAlignment == 0;
    if (!fillsLines || !context_.mayBypassCache) return store(alignment(), nullptr);
    Value* isUnaligned =
        g_.CreateIsNotNull(g_.CreateAnd(g_.CreatePtrToInt(start, g_.getInt64Ty()), vectorAlignment - 1));
    llvm::MDNode* hint = llvm::MDNode::get(g_.getContext(), llvm::ConstantAsMetadata::get(g_.getInt32(1)));
    // One that is small beside the launch's other streams will be read from the cache.
    constexpr std::uint64_t leastBypassedBytes = 6 << 20;
    Value* isLarge = g_.CreateICmpUGE(region_.bytes, g_.getInt64(leastBypassedBytes));
    return fastOrSlow(
        g_.CreateOr(g_.CreateNot(isLarge), isUnaligned), [&] { return store(alignment(), nullptr); },
        [&] { return store(llvm::Align(std::min<std::size_t>(vectorBytes, vectorAlignment)), hint); });
  }

  Parts inPart(Value* isConsecutive) {
    const bool mayRewrite = context_.around.isWhole() && region_.memory.space == lift::Space::Output;
    Value* isRegular = g_.target.isAvx512               ? isConsecutive
                       : mayRewrite && hasAllChannels() ? g_.CreateAnd(isConsecutive, context_.around.isOwnGang)
                                                        : g_.getFalse();
    return fastOrSlow(isRegular, [&] { return masked(); }, [&] { return irregular(); });
  }

  /// Where masked stores are slow, the elements of the threads that are not running are written back.
  Parts masked() {
    const Parts mask = effectiveMask();
    std::array<Parts, 4> laneMasks;
    for (const ir::Value store : siblings_)
      laneMasks[channelOf(store)] =
          g_.each([&](unsigned i) { return g_.CreateSExt(mask[i], g_.vectorType(ir::Type::I32)); });
    const Parts masks = packed(laneMasks, g_.vectorType(ir::Type::I32));
    const Parts vectors = packedWords();
    Value* start = firstElement();
    for (unsigned i = 0; i < vectors.size(); ++i) {
      Value* address = vectorAt(start, i);
      if (g_.target.isAvx512) {
        g_.CreateMaskedStore(vectors[i], address, alignment(), g_.toFlags(masks[i]));
      } else {
        Value* old = g_.CreateAlignedLoad(vectors[i]->getType(), address, alignment());
        g_.CreateAlignedStore(g_.choose(masks[i], vectors[i], old), address, alignment());
      }
    }
    return {};
  }

  /// No other core sees a plane, so words that are not stored may be written back.
  Parts blend() {
    const Parts mask = isPrivate() && !active_.mayHaveParted ? values_.vectors(isValid_) : effectiveMask();
    Value* start = firstElement();
    const std::array<Parts, 4> stored = words();
    for (const ir::Value store : siblings_) {
      for (unsigned i = 0; i < g_.parts; ++i) {
        Value* address = vectorAt(at(start, offsetOf(channelOf(store))), i);
        Value* old = g_.CreateAlignedLoad(g_.vectorOf(channel_), address, alignment());
        g_.CreateAlignedStore(g_.choose(mask[i], stored[channelOf(store)][i], old), address, alignment());
      }
    }
    return {};
  }

  Parts scatter() {
    stage(0, indices());
    const std::array<Parts, 4> stored = words();
    for (const ir::Value store : siblings_) stage(1 + channelOf(store), stored[channelOf(store)]);
    forEachThread(effectiveMask(), [&](Value* thread) {
      Value* address = element(stagedWord(0, thread));
      for (const ir::Value store : siblings_) {
        Value* word = g_.CreateTrunc(stagedWord(1 + channelOf(store), thread), channel_);
        g_.CreateAlignedStore(word, at(address, offsetOf(channelOf(store))), alignment());
      }
    });
    return {};
  }
};

}  // namespace

void emitStores(const AccessContext& context, const Region& region, const Siblings& stores, const Active& active) {
  Store(context, region, stores, active).emit();
}

}  // namespace brcc::cpu
