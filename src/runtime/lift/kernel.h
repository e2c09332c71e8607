// A shader specialised for its streams: what an engine turns into code.
#pragma once

#include "runtime/lift/specialisation.h"

namespace brcc::lift {

enum class Space : std::uint8_t { Input, Output, Global, Constants, Shared, Private };

/// An array of elements that a kernel indexes from 0.
struct Memory {
  Space space;
  std::uint32_t number = 0;  ///< As in the IL name.
  device::Format format;
  std::uint32_t size = 0;  ///< The elements of a shared or private memory.

  std::vector<device::ConstantSlot> table;  ///< Constants that the shader brings with it, in place of a `cb`.

  bool isStream() const { return space < Space::Constants; }
  bool isBound() const { return space < Space::Shared; }
};

/// Its only accesses are `fetch`, `load` and `store`. Each names a lane that its memory has, and its index is inside
/// that memory whenever it is marked valid, so an engine checks nothing more.
struct Kernel : Code {
  std::vector<Memory> memories;  ///< By the `imm` of an access.

  bool has(ir::Op op, ir::BlockId block = ir::Function::entry) const;
};

Kernel specialise(const Shader& shader, const Specialisation& specialisation);

/// Optimises the kernel, and drops the parameters and memories that it no longer uses.
void tidy(Kernel& kernel);

/// The slots of a memory of constants.
std::span<const device::ConstantSlot> slotsOf(const Memory& memory, const device::Launch& launch);

/// The view that a launch binds to an input, an output or `g[]`.
const device::View& viewOf(const Memory& memory, const device::Launch& launch);

}  // namespace brcc::lift
