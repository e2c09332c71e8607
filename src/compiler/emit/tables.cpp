#include "compiler/emit/tables.h"

#include <algorithm>

#include "compiler/abi/tiles.h"

namespace brcc::emit {

using ir::Op;
using ir::Value;

Tables::Table Tables::tableOf(std::uint32_t number) {
  const std::span<const signature::Uav> uavs = shader_.pass().uavs;
  const auto tablesIn = [](std::span<const signature::Uav> some) {
    return std::ranges::count_if(some, [](const signature::Uav& uav) { return uav.accumulation.has_value(); });
  };
  const std::uint32_t room = abi::tiles::tableWords / tablesIn(uavs);
  const signature::Uav& uav = uavs[number];
  const Value elements = b_.reduce(Op::IMul, slots_.constant(Usage::StreamShape, uav.field.parameter, 4));
  const Value words = b_.op(Op::IMul, b_.op(Op::UMin, elements, b_.i32(room)), b_.i32(uav.parts));
  return {*uav.accumulation, b_.i32(room * tablesIn(uavs.first(number))), b_.op(Op::UMin, words, b_.i32(room))};
}

void Tables::forEachEntry(auto visit) {
  for (std::uint32_t uav = 0; uav < shader_.pass().uavs.size(); ++uav) {
    if (!shader_.pass().uavs[uav].accumulation) continue;
    const Table table = tableOf(uav);
    b_.count(b_.op(Op::ThreadInGroup), table.length, shader_.technique.tileThreads(), [&](Value index) {
      visit(uav, table, index, b_.op(Op::Shl, b_.op(Op::IAdd, table.first, index), b_.i32(2)));
    });
  }
}

void Tables::clear() {
  forEachEntry([&](std::uint32_t, const Table& table, Value, Value address) {
    b_.op(Op::StoreShared, address, b_.i32(*identityOf(table.kind)));
  });
  b_.op(Op::Barrier);
}

void Tables::accumulate(std::uint32_t uav, Value index, Value operand) {
  const Table table = tableOf(uav);
  const auto kind = static_cast<unsigned>(table.kind);
  b_.beginIf(b_.op(Op::ULt, index, table.length));
  // The mask changes nothing, but spares engines a second test.
  const Value word = b_.op(Op::And, b_.op(Op::IAdd, table.first, index), b_.i32(abi::tiles::tableWords - 1));
  b_.access(Op::AtomicShared, 0, kind, word, operand, b_.i32(0));
  b_.beginElse();
  b_.access(Op::AtomicBuffer, uav, kind, index, operand, b_.i32(0));
  b_.endIf();
}

void Tables::flush() {
  b_.op(Op::Barrier);
  forEachEntry([&](std::uint32_t uav, const Table& table, Value index, Value address) {
    const Value word = b_.op(Op::LoadShared, address);
    b_.beginIf(b_.op(Op::INe, word, b_.i32(*identityOf(table.kind))));
    b_.access(Op::AtomicBuffer, uav, static_cast<unsigned>(table.kind), index, word, b_.i32(0));
    b_.endIf();
  });
}

}  // namespace brcc::emit
