// What the folds and scans of a tiled shader's group have in common. Elements are words.
#pragma once

#include <functional>

#include "compiler/lower/vector_builder.h"

namespace brcc::emit {

using Fold = std::function<lower::Values(const lower::Values& total, const lower::Values& element)>;

/// An array in shared memory, from address 0. Each word of an element has a plane of its own.
class SharedElements {
public:
  SharedElements(lower::VectorBuilder& builder, std::uint32_t slots, std::uint32_t elementWords)
      : b_(builder), slots_(slots), elementWords_(elementWords) {}

  lower::Values read(ir::Value slot) const { return b_.map(ir::Op::LoadShared, addressesOf(slot)); }
  void write(ir::Value slot, const lower::Values& words) const {
    b_.map(ir::Op::StoreShared, addressesOf(slot), words);
  }

private:
  lower::Values addressesOf(ir::Value slot) const {
    const ir::Value first = b_.op(ir::Op::Shl, slot, b_.i32(2));
    return b_.lanes(elementWords_,
                    [&](unsigned word) { return b_.op(ir::Op::IAdd, first, b_.i32(4 * word * slots_)); });
  }

  lower::VectorBuilder& b_;
  std::uint32_t slots_, elementWords_;
};

/// Runs `action` in the first thread of the group.
void inFirstThread(lower::VectorBuilder& b, auto action) {
  b.beginIf(b.op(ir::Op::IEq, b.op(ir::Op::ThreadInGroup), b.i32(0)));
  action();
  b.endIf();
}

}  // namespace brcc::emit
