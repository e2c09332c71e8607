#include "runtime/brook/services.h"

#include "service_kernels.h"

namespace brcc::runtime {
namespace {

using Counts = brook::Stream<unsigned>;

Counts makeCounts(const StreamImpl* model, std::uint32_t length) {
  return Counts(makeStream(*model->device, ElementType(brook::BR_FORMAT_UINT_1), 1, {length, 1, 1, 1}).impl());
}

unsigned onlyElementOf(const Counts& stream) {
  unsigned value = 0;
  stream.write(&value);
  static_cast<StreamImpl*>(stream)->throwError();
  return value;
}

}  // namespace

std::uint32_t sumOfCounts(const brook::StreamData& counts) {
  const Counts sum = makeCounts(counts.impl(), 1);
  add_counts(Counts(counts.impl()), sum);
  return onlyElementOf(sum);
}

void scanCounts(const brook::StreamData& counts, const brook::StreamData& sums, bool isExclusive) {
  const Counts from(counts.impl()), to(sums.impl());
  isExclusive ? add_counts.exclusiveScan(from, to) : add_counts.scan(from, to);
  sums.impl()->throwError();
}

brook::StreamData converted(const brook::StreamData& source, const ElementType& type) {
  const Region& from = source.impl()->region();
  brook::StreamData target = makeStream(*source.impl()->device, type, from.rank, from.shape);
  copy_lanes(brook::Stream<float4>(source.impl()), brook::Stream<float4>(target.impl()));
  target.impl()->throwError();
  return target;
}

void addMarks(const brook::StreamData& marks, const brook::StreamData& more) {
  add_marks(Counts(marks.impl()), Counts(more.impl()), Counts(marks.impl()));
  marks.impl()->throwError();
}

std::uint32_t countMarks(const brook::StreamData& marks) { return sumOfCounts(marks); }

}  // namespace brcc::runtime
