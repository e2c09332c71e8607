// A shader specialised for its streams: what an engine turns into code.
#pragma once

#include <tuple>

#include "runtime/lift/pass_table.h"
#include "runtime/lift/specialisation.h"

namespace brcc::lift {

enum class Space : std::uint8_t { Input, Output, Global, Uav, Constants, Shared, Private };

/// An array of elements that a kernel indexes from 0.
struct Memory {
  Space space;
  std::uint32_t number = 0;  ///< As in the IL name.
  device::Format format;
  std::uint32_t size = 0;  ///< The elements of a shared or private memory.

  std::vector<device::ConstantSlot> table;  ///< Constants that the shader brings with it, in place of a `cb`.
  std::optional<std::uint8_t> plane;        ///< Set if it is only that lane of a stream which is kept in planes.

  auto name() const { return std::tuple(space, number, plane); }
  bool isStream() const { return space < Space::Constants; }
  /// Whether threads both read and write it, at any index.
  bool isScattered() const { return space == Space::Global || space == Space::Uav; }
  bool isBound() const { return space < Space::Shared; }
};

/// Its only accesses are `fetch`, `load`, `store` and `atomic`. Each names a lane that its memory has, and its index is
/// inside that memory whenever it is marked valid, so an engine checks nothing more.
struct Kernel : Code {
  unsigned loops = 2;  ///< The lane of a `pixel` numbers a loop of the `OrderedLaunch`, and no longer an axis.
  std::vector<Memory> memories;  ///< By the `imm` of an access.
};

/// The labels of the operations that are not a function of their operands alone, and of those that no kernel has. An
/// engine's switch over arithmetic ends with them in place of a `default`, so that it cannot miss a new operation.
#define BRCC_CASES_BEYOND_ARITHMETIC \
  case ir::Op::Const:                \
  case ir::Op::LimitIndex:           \
  case ir::Op::Fma:                  \
  case ir::Op::Opaque:               \
  case ir::Op::PixelCentre:          \
  case ir::Op::Pixel:                \
  case ir::Op::ThreadInGroup:        \
  case ir::Op::Group:                \
  case ir::Op::Thread:               \
  case ir::Op::LoadConstant:         \
  case ir::Op::Sample:               \
  case ir::Op::Read:                 \
  case ir::Op::StoreOutput:          \
  case ir::Op::LoadGlobal:           \
  case ir::Op::StoreGlobal:          \
  case ir::Op::LoadArray:            \
  case ir::Op::StoreArray:           \
  case ir::Op::LoadSlice:            \
  case ir::Op::StoreSlice:           \
  case ir::Op::LoadShared:           \
  case ir::Op::StoreShared:          \
  case ir::Op::Barrier:              \
  case ir::Op::Discard:              \
  case ir::Op::Get:                  \
  case ir::Op::Set:                  \
  case ir::Op::If:                   \
  case ir::Op::Loop:                 \
  case ir::Op::Break:                \
  case ir::Op::Continue:             \
  case ir::Op::Parameter:            \
  case ir::Op::LoadBuffer:           \
  case ir::Op::StoreBuffer:          \
  case ir::Op::AtomicBuffer:         \
  case ir::Op::AtomicShared:         \
  case ir::Op::Atomic:               \
  case ir::Op::Fence:                \
  case ir::Op::Fetch:                \
  case ir::Op::Load:                 \
  case ir::Op::Store

Kernel specialise(const Shader& shader, const Specialisation& specialisation, device::Observer* observer = nullptr);

/// Finishes a pass: optimises the kernel, and drops the parameters and memories that it no longer uses.
void tidy(Kernel& kernel, Pass pass);

/// Gives both kernels the parameters and the memories of either, under the same numbers.
void joinTables(Kernel& first, Kernel& second);

/// The slots of a memory of constants.
std::span<const device::ConstantSlot> slotsOf(const Memory& memory, const device::Launch& launch);

/// The view that a launch binds to a stream.
const device::View& viewOf(Space space, std::uint32_t number, const device::Launch& launch);
inline const device::View& viewOf(const Memory& memory, const device::Launch& launch) {
  return viewOf(memory.space, memory.number, launch);
}

}  // namespace brcc::lift
