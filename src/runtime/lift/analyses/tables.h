// IL has no read-only data, so a table of constants arrives as an array that every thread fills.
#pragma once

#include "core/ir/ir.h"
#include "runtime/device/device.h"

namespace brcc::lift {

using Table = std::vector<device::ConstantSlot>;

/// By array: its contents if it is filled with constants, unconditionally, before it is first read; else nothing.
std::vector<Table> findTables(const ir::Function& function);

}  // namespace brcc::lift
