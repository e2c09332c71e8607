// Work on streams that the runtime does with kernels of its own, on the streams' device. Each throws if it fails.
#pragma once

#include "runtime/brook/streams/stream_impl.h"

namespace brcc::runtime {

/// Counts are `uint`s. Their sums stop at one more than `maxElements`.
std::uint32_t sumOfCounts(const brook::StreamData& counts);
void scanCounts(const brook::StreamData& counts, const brook::StreamData& sums, bool isExclusive);

/// A copy of a stream of scalars or vectors, with the values that a kernel would give a stream of `type`.
brook::StreamData converted(const brook::StreamData& source, const ElementType& type);

/// Marks are `uint`s, 0 or 1.
void addMarks(const brook::StreamData& marks, const brook::StreamData& more);
std::uint32_t countMarks(const brook::StreamData& marks);

}  // namespace brcc::runtime
