#include <llvm/Transforms/Utils/LowerAtomic.h>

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
      Parts lane = values_.vectors(context_.function[store].args[2]);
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

  Parts whole(Value* start) {
    const Parts vectors = packedWords();
    const auto store = [&](llvm::Align align, llvm::MDNode* hint) {
      for (unsigned i = 0; i < vectors.size(); ++i) {
        g_.CreateAlignedStore(vectors[i], vectorAt(start, i), align)
            ->setMetadata(llvm::LLVMContext::MD_nontemporal, hint);
      }
      return Parts();
    };
    const unsigned vectorBytes = g_.target.lanes * moved_.channelBytes();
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
        [&] { return store(llvm::Align(vectorBytes), hint); });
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

class Atomic : Access {
public:
  using Access::Access;

  void emit() {
    for (unsigned operand = 0; operand < rows.size(); ++operand) {
      if (!isUniform(operand)) stage(rows[operand], values_.vectors(inst_.args[operand]));
    }
    // One core runs a whole group. Beside a locked instruction, it does not matter how the threads are found.
    Value* takesLocks = region_.isPlanar() ? g_.getFalse() : context_.around.takesLocks;
    fastOrSlow(
        g_.CreateAnd(g_.all(active_.mask), g_.CreateNot(takesLocks)), [&] { return updateAll(); },
        [&] {
          forEachThread(active_.mask, [&](Value* thread) { update(thread, takesLocks); });
          return Parts();
        });
    values_.define(siblings_[0], g_.each([&](unsigned part) {
      llvm::Type* type = g_.vectorType(inst_.type);
      return g_.CreateAlignedLoad(type, g_.CreateConstGEP1_64(type, stagingRow(rows[1]), part), llvm::Align(4));
    }));
  }

private:
  /// Where each operand is staged. Two have room for 64 bits, and the result replaces the first of those.
  static constexpr std::array rows{0U, 1U, 3U};

  bool isUniform(unsigned operand) const { return context_.shapes[inst_.args[operand]].isUniform(); }
  llvm::Type* typeOf(unsigned operand) { return g_.scalarType(context_.function[inst_.args[operand]].type); }
  Value* slotOf(unsigned operand, Value* thread) {
    return g_.CreateGEP(typeOf(operand), stagingRow(rows[operand]), thread);
  }
  Value* operandOf(unsigned operand, Value* thread) {
    if (isUniform(operand)) return values_.linear(inst_.args[operand]).base;
    return g_.CreateAlignedLoad(typeOf(operand), slotOf(operand, thread), llvm::Align(4));
  }

  bool isResultUsed() const {
    bool isUsed = false;
    context_.function.walk(ir::Function::entry, [&](ir::Value user) {
      isUsed |= std::ranges::count(context_.function[user].operands(), siblings_[0]) != 0;
    });
    return isUsed;
  }

  void update(Value* thread, Value* takesLocks) {
    Value* address = element(g_.CreateZExt(operandOf(0, thread), g_.getInt64Ty()));
    Value* operand = operandOf(1, thread);
    Value* old = emitAtomicUpdate(g_, takesLocks, static_cast<ir::AtomicKind>(inst_.lane), address, operand,
                                  operandOf(2, thread));
    if (isResultUsed_) g_.CreateAlignedStore(old, slotOf(1, thread), llvm::Align(4));
  }

  /// A vector's worth in each round.
  Parts updateAll() {
    llvm::BasicBlock* before = g_.GetInsertBlock();
    g_.flowInto(g_.newBlock());
    llvm::PHINode* first = g_.CreatePHI(g_.getInt64Ty(), 2);
    for (unsigned lane = 0; lane < g_.target.lanes; ++lane)
      update(g_.CreateAdd(first, g_.getInt64(lane)), g_.getFalse());
    Value* next = g_.CreateAdd(first, g_.getInt64(g_.target.lanes));
    first->addIncoming(g_.getInt64(0), before);
    first->addIncoming(next, g_.GetInsertBlock());
    g_.continueIf(g_.CreateICmpEQ(next, g_.getInt64(g_.size())), first->getParent());
    return {};
  }

  const ir::Inst& inst_ = context_.function[siblings_[0]];
  const bool isResultUsed_ = isResultUsed();
};

}  // namespace

Value* emitAtomicUpdate(Gang& gang, Value* takesLocks, ir::AtomicKind kind, Value* address, Value* operand,
                        Value* expected) {
  using enum llvm::AtomicRMWInst::BinOp;
  constexpr std::array operations{Add, And, Or, Xor, Min, Max, UMin, UMax, Xchg, Xchg, FAdd};
  constexpr auto order = llvm::AtomicOrdering::SequentiallyConsistent;
  const llvm::AtomicRMWInst::BinOp operation = operations[static_cast<unsigned>(kind)];
  const bool compares = kind == ir::AtomicKind::CompareExchange;
  llvm::Type* word = operand->getType();
  const llvm::Align size(word->getIntegerBitWidth() / 8);
  if (kind == ir::AtomicKind::FAdd)
    operand = gang.CreateBitCast(operand, size == 8 ? gang.getDoubleTy() : gang.getFloatTy());
  const auto locked = [&]() -> Parts {
    if (!compares) return {gang.CreateAtomicRMW(operation, address, operand, size, order)};
    return {gang.CreateExtractValue(gang.CreateAtomicCmpXchg(address, expected, operand, size, order, order), 0)};
  };
  const auto plain = [&]() -> Parts {
    Value* old = gang.CreateLoad(operand->getType(), address);
    Value* updated = llvm::buildAtomicRMWValue(operation, gang, old, operand);
    gang.CreateStore(compares ? gang.CreateSelect(gang.CreateICmpEQ(old, expected), updated, old) : updated, address);
    return {old};
  };
  return gang.CreateBitCast(gang.fastOrSlow(gang.CreateNot(takesLocks), plain, locked)[0], word);
}

void emitStores(const AccessContext& context, const Region& region, const Siblings& stores, const Active& active) {
  Store(context, region, stores, active).emit();
}

void emitAtomic(const AccessContext& context, const Region& region, ir::Value atomic, const Active& active) {
  const Siblings alone{atomic};
  Atomic(context, region, alone, active, false).emit();
}

}  // namespace brcc::cpu
