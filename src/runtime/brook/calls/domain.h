// The execution domain: which threads a call runs.
#pragma once

#include <memory_resource>
#include <vector>

#include "runtime/brook/calls/call.h"

namespace brcc::runtime {

/// Fills in what the user left out from the leading output. Throws if the domain does not suit that output.
Domain resolveDomain(Call& call, const Argument& leading, const brook::ArgumentInfo* info);

bool isInside(const Domain& domain, const Extent& shape);

/// Adds the rectangles that hold `count` pixels from the `first`, in rows of `width`.
void addRun(std::pmr::vector<device::Rectangle>& rectangles, std::uint32_t first, std::uint32_t count,
            std::uint32_t width);

/// The rectangles of `surface` that hold exactly the domain's elements.
std::pmr::vector<device::Rectangle> pixelsOf(const Domain& domain, const Surface& surface,
                                             std::pmr::memory_resource* memory);

}  // namespace brcc::runtime
