#include "compiler/lower/places.h"

#include <utility>

#include "compiler/lower/arithmetic.h"
#include "core/support/assert.h"

namespace brcc::lower {

using Home = Place::Home;
using ir::Op;

namespace {

constexpr std::uint32_t slotWords = 4;
constexpr std::uint32_t wordBytes = 4;

bool countsWords(const Place& place) { return place.home == Home::Variables || place.home == Home::Shared; }

/// The dimensions whose indices do not go into the offset.
unsigned outerRank(const Place& place) {
  return place.home == Home::Stream || place.home == Home::Slices ? place.variable->type.rank() : 0;
}

bool hasChoice(const Place& place) { return place.laneChoice != ir::noValue || !place.extraOffsets.empty(); }

bool hasSlotForEachComponent(const Place& place, const sema::Type& leaf) {
  return !countsWords(place) && (place.lanes.empty() ? leaf.isWide() : place.isInWideVector);
}

/// The words of a leaf that an access touches, in the order of its components.
llvm::SmallVector<unsigned, 8> wordsOf(const Place& place, const sema::Type& leaf) {
  const unsigned size = leaf.wordCount() / leaf.width;
  llvm::SmallVector<unsigned, 8> words;
  for (unsigned i = 0; i < leaf.wordCount(); ++i) {
    words.push_back((place.lanes.empty() ? i / size : place.lanes[i / size]) * size + i % size);
  }
  return words;
}

}  // namespace

Place Places::allocate(const sema::Type& type, std::string_view name) {
  ir::Function& function = b_.function();
  if (type.containsArray()) {
    function.arrays.push_back(type.leafCount());
    function.arrayNames.push_back(sema::declarationOf(type, name));
    return {.home = Home::Array, .id = static_cast<std::uint32_t>(function.arrays.size() - 1), .type = type};
  }
  Place place{.id = static_cast<std::uint32_t>(function.variables.size()), .type = type};
  forEachLeaf(type, true, 0, [&](const sema::Type& leaf, std::uint32_t) {
    function.variables.insert(function.variables.end(), leaf.wordCount(), typeOf(leaf.scalar));
  });
  return place;
}

Place Places::external(const sema::Variable& variable) {
  Place place{.home = Home::Stream, .variable = &variable, .type = variable.type};
  if (variable.storage == sema::Storage::Shared) {
    place.home = kernel_.shared.isSliced ? Home::Slices : Home::Shared;
  } else if (const std::optional<unsigned> buffer = environment_.constantBufferOf(variable)) {
    place.home = Home::Constants;
    place.id = *buffer;
  }
  return place;
}

void Places::selectField(Place& place, unsigned field) {
  const sema::Field& selected = place.type.record->fields[field];
  place.offset += countsWords(place) ? selected.firstWord : selected.firstLeaf;
  place.type = selected.type;
}

void Places::selectElement(Place& place, std::span<const Index> indices) {
  for (std::size_t i = indices.size(); i-- > 0; place.type = *place.type.element) {
    if (place.indices.size() < outerRank(place)) {
      place.indices.insert(place.indices.begin(), indices[i]);
    } else if (place.home == Home::Constants) {
      addOffset(place, clampIndices(b_, indices.subspan(i, 1), {b_.i32(place.type.length)})[0]);
    } else {
      addOffset(place, asInteger(b_, indices[i]));
    }
  }
}

void Places::addOffset(Place& place, ir::Value index) {
  const sema::Type& element = *place.type.element;
  const std::uint32_t stride = countsWords(place) ? element.wordCount() : element.leafCount();
  if (b_.function().isConstant(index) && b_.function()[index].imm < place.type.length) {
    place.offset += stride * b_.function()[index].imm;
    return;
  }
  const ir::Value scaled = stride == 1 ? index : b_.op(Op::IMul, index, b_.i32(stride));
  place.extraOffset = place.extraOffset == ir::noValue ? scaled : b_.op(Op::IAdd, place.extraOffset, scaled);
  if (outerRank(place) == 0) return;
  if (place.extraOffsets.empty()) place.extraOffsets = {0};
  for (const std::uint32_t outer : std::exchange(place.extraOffsets, {})) {
    for (std::uint32_t i = 0; i < place.type.length; ++i) place.extraOffsets.push_back(outer + i * stride);
  }
}

void Places::selectLanes(Place& place, std::span<const std::uint8_t> lanes) {
  if (place.lanes.empty()) place.isInWideVector = place.type.isWide();
  llvm::SmallVector<unsigned, 4> selected;
  for (const unsigned lane : lanes) selected.push_back(place.lanes.empty() ? lane : place.lanes[lane]);
  place.lanes = selected;
  place.type.width = lanes.size();
}

void Places::selectComponent(Place& place, Index index) {
  constexpr std::array<std::uint8_t, 4> all{0, 1, 2, 3};
  const ir::Value last = b_.i32(place.type.width - 1);
  selectLanes(place, std::span(all).first(place.type.width));
  place.laneChoice =
      b_.op(Op::UMin, isSigned(index.type) ? b_.op(Op::SMax, index.value, b_.i32(0)) : index.value, last);
  place.type.width = 1;
}

Values Places::zeros(const sema::Type& type) {
  Values values;
  forEachLeaf(type, false, 0, [&](const sema::Type& leaf, std::uint32_t) {
    values.append(leaf.width, b_.function().constant(typeOf(leaf.scalar), 0));
  });
  return values;
}

void Places::forEachChoice(const Place& place, llvm::function_ref<void(const Place&)> visit) {
  if (!hasChoice(place)) return visit(place);
  const bool choosesLane = place.laneChoice != ir::noValue;
  Place chosen = place;
  chosen.laneChoice = ir::noValue;
  if (!choosesLane) chosen.extraOffsets.clear();
  for (std::uint32_t i = 0; i < (choosesLane ? place.lanes.size() : place.extraOffsets.size()); ++i) {
    if (choosesLane) {
      chosen.lanes = {place.lanes[i]};
      b_.beginIf(b_.op(Op::IEq, place.laneChoice, b_.i32(i)));
    } else {
      chosen.offset = place.offset + place.extraOffsets[i];
      b_.beginIf(b_.op(Op::IEq, place.extraOffset, b_.i32(place.extraOffsets[i])));
    }
    forEachChoice(chosen, visit);
    b_.endIf();
  }
}

Values Places::load(const Place& place) {
  if (!hasChoice(place)) return loadFixed(place);
  const std::vector<ir::Variable> result = b_.declare(zeros(place.type));
  forEachChoice(place, [&](const Place& chosen) { b_.setAll(result, loadFixed(chosen)); });
  return b_.getAll(result);
}

void Places::store(const Place& place, const Values& values) {
  forEachChoice(place, [&](const Place& chosen) { storeFixed(chosen, values); });
}

ir::Value Places::update(const Place& place, const Atomic& atomic) {
  const ir::Variable old = b_.declare({b_.function().constant(b_.typeOf(atomic.operand), 0)})[0];
  forEachChoice(place, [&](const Place& chosen) { b_.set(old, updateFixed(chosen, atomic)); });
  return b_.get(old);
}

Values Places::loadFixed(const Place& place) {
  Values values;
  forEachLeaf(place.type, countsWords(place), place.offset, [&](const sema::Type& leaf, std::uint32_t offset) {
    const Words words = wordsOf(place, leaf);
    const std::size_t size = words.size() / leaf.width;
    if (place.home == Home::Variables) {
      values.append(b_.lanes(leaf.width, [&](unsigned i) { return b_.get(place.id + offset + words[i * size]); }));
    } else if (hasSlotForEachComponent(place, leaf)) {
      for (unsigned i = 0; i < leaf.width; ++i)
        values.append(fromWords(b_, loadWords(place, offset + words[2 * i] / 2, {0, 1}), leaf.scalar));
    } else {
      values.append(fromWords(b_, loadWords(place, offset, words), leaf.scalar));
    }
  });
  return place.isVolatile ? b_.map(Op::Opaque, values) : values;
}

void Places::storeFixed(const Place& place, const Values& values) {
  const ir::Value* next = values.begin();
  forEachLeaf(place.type, countsWords(place), place.offset, [&](const sema::Type& leaf, std::uint32_t offset) {
    const Words words = wordsOf(place, leaf);
    const std::size_t size = words.size() / leaf.width;
    if (place.home == Home::Variables) {
      b_.lanes(leaf.width,
               [&](unsigned i) { return b_.access(Op::Set, place.id + offset + words[i * size], 0, next[i]); });
    } else if (hasSlotForEachComponent(place, leaf)) {
      for (unsigned i = 0; i < leaf.width; ++i)
        storeWords(place, offset + words[2 * i] / 2, {0, 1}, toWords(b_, {next[i]}));
    } else {
      storeWords(place, offset, words, toWords(b_, Values(next, next + leaf.width)));
    }
    next += leaf.width;
  });
}

ir::Value Places::updateFixed(const Place& place, const Atomic& atomic) {
  if (place.home != Home::Stream && place.home != Home::Shared) return updateAlone(place, atomic);
  Words words = wordsOf(place, place.type);
  std::uint32_t offset = place.offset;
  if (hasSlotForEachComponent(place, place.type)) offset += std::exchange(words, {0, 1})[0] / 2;
  const auto update = [&] {
    if (place.home == Home::Stream) return environment_.atomic({place.variable, place.indices, offset, words}, atomic);
    const ir::Value index = b_.op(Op::IAdd, slotOf(place, offset), b_.i32(place.variable->sharedBase + words[0]));
    return b_.access(Op::AtomicShared, 0, static_cast<unsigned>(atomic.kind), index, atomic.operand, atomic.expected);
  };
  // The threads that complete a group add nothing to its counts, but one that takes a ticket needs a true one.
  if (place.home == Home::Shared && atomic.isSeen) return update();
  return b_.onlyIf(environment_.isInDomain(), update, b_.typeOf(atomic.operand));
}

/// A helper that has atomics may be given the thread's own array.
ir::Value Places::updateAlone(const Place& place, const Atomic& atomic) {
  const sema::Scalar scalar = place.type.scalar, bits = bitsTypeOf(scalar);
  const Values old = loadFixed(place), oldBits = reinterpret(b_, old, bits);
  Values updated = reinterpret(b_, {atomic.operand}, scalar);
  if (atomic.kind == AtomicKind::CompareExchange) {
    updated = b_.map(Op::Select, apply(b_, sema::Operator::Equal, bits, oldBits, {atomic.expected}), updated, old);
  } else if (atomic.kind == AtomicKind::Add || atomic.kind == AtomicKind::FAdd) {
    updated = apply(b_, sema::Operator::Add, scalar, old, updated);
  } else if (atomic.kind != AtomicKind::Exchange) {
    constexpr std::array operations{Op::IAdd, Op::And, Op::Or, Op::Xor, Op::SMin, Op::SMax, Op::UMin, Op::UMax};
    updated = b_.map(operations[static_cast<unsigned>(atomic.kind)], old, updated);
  }
  storeFixed(place, updated);
  return oldBits[0];
}

ir::Value Places::slotOf(const Place& place, std::uint32_t offset) {
  if (place.extraOffset == ir::noValue) return b_.i32(offset);
  return offset == 0 ? place.extraOffset : b_.op(Op::IAdd, place.extraOffset, b_.i32(offset));
}

Values Places::sharedAddresses(const Place& place, std::uint32_t offset, const Words& words) {
  const ir::Value base = b_.op(Op::IMul, slotOf(place, 0), b_.i32(wordBytes));
  return b_.lanes(words.size(), [&](unsigned i) {
    return b_.op(Op::IAdd, base, b_.i32(wordBytes * (place.variable->sharedBase + offset + words[i])));
  });
}

Values Places::loadWords(const Place& place, std::uint32_t offset, const Words& words) {
  const auto each = [&](Op op, ir::Value a, ir::Value b = ir::noValue) {
    return b_.lanes(words.size(), [&](unsigned i) { return b_.access(op, place.id, words[i], a, b); });
  };
  switch (place.home) {
    case Home::Array: return each(Op::LoadArray, slotOf(place, offset));
    case Home::Constants: return each(Op::LoadConstant, slotOf(place, offset));
    case Home::Shared: return b_.map(Op::LoadShared, sharedAddresses(place, offset, words));
    case Home::Slices: {
      const ir::Value index = asInteger(b_, place.indices[0]);
      const ir::Value perThread = b_.i32(kernel_.elementsPerThread(*place.variable));
      const ir::Value inSlice = b_.op(Op::URem, index, perThread);
      const ir::Value element = b_.op(Op::IMul, inSlice, b_.i32(slotWords * place.variable->type.element->leafCount()));
      const ir::Value start = b_.op(Op::IAdd, element, b_.i32(place.variable->sharedBase + slotWords * offset));
      const ir::Value thread = b_.op(Op::UDiv, index, perThread);
      return each(Op::LoadSlice, thread, start);
    }
    case Home::Stream: return environment_.load({place.variable, place.indices, offset, words});
    case Home::Variables: break;
  }
  BRCC_UNREACHABLE("variables hold components, not words");
}

void Places::storeWords(const Place& place, std::uint32_t offset, const Words& words, const Values& values) {
  if (place.home == Home::Array) {
    const ir::Value slot = slotOf(place, offset);
    b_.lanes(words.size(), [&](unsigned i) { return b_.access(Op::StoreArray, place.id, words[i], slot, values[i]); });
  } else if (place.home == Home::Slices) {
    const std::uint32_t slot = place.sliceElement * place.variable->type.element->leafCount() + offset;
    const std::uint32_t start = place.variable->sharedBase + slotWords * slot;
    b_.lanes(words.size(), [&](unsigned i) { return b_.access(Op::StoreSlice, start, words[i], values[i]); });
  } else if (place.home == Home::Shared) {
    b_.map(Op::StoreShared, sharedAddresses(place, offset, words), values);
  } else {
    BRCC_ASSERT(place.home == Home::Stream);
    environment_.store({place.variable, place.indices, offset, words}, values);
  }
}

}  // namespace brcc::lower
