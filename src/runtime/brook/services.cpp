#include "runtime/brook/services.h"

#include "runtime/brook/technique.h"
#include "runtime/brook/transfer.h"
#include "runtime/device/element.h"
#include "service_kernels.h"

namespace brcc::runtime {
namespace {

using Counts = brook::Stream<unsigned>;

/// `BLOCK` in services.br.
constexpr std::uint32_t blockLength = 8;

const Region& regionOf(StreamImpl* stream) { return stream->region(); }

Counts makeCounts(const StreamImpl* model, std::uint32_t length) {
  return Counts(makeStream(*model->device, ElementType(brook::BR_FORMAT_UINT_1), 1, {length, 1, 1, 1}).impl());
}

unsigned onlyElementOf(const Counts& stream) {
  unsigned value = 0;
  stream.write(&value);
  static_cast<StreamImpl*>(stream)->throwError();
  return value;
}

struct Starts {
  Counts starts;
  Counts total;
};

Starts scan(const Counts& counts, std::uint32_t length) {
  if (length == 1) return {makeCounts(counts, 1), counts};
  const std::uint32_t blocks = (length - 1) / blockLength + 1;
  const Counts sums = makeCounts(counts, blocks);
  sum_blocks(counts, length, sums);
  const Starts ofBlocks = scan(sums, blocks);
  const Counts starts = makeCounts(counts, length);
  start_in_blocks(counts, ofBlocks.starts, starts);
  return {starts, ofBlocks.total};
}

}  // namespace

std::uint32_t turnCountsIntoStarts(const brook::StreamData& counts) {
  const Region& shaped = counts.impl()->region();
  const std::uint32_t length = countOf(shaped.shape);
  if (length == 0) return 0;
  const Counts linear = makeCounts(counts.impl(), length);
  copyRun(shaped, regionOf(linear), length);
  const auto [starts, total] = scan(linear, length);
  static_cast<StreamImpl*>(starts)->throwError();
  copyRun(regionOf(starts), shaped, length);
  return onlyElementOf(total);
}

brook::StreamData converted(const brook::StreamData& source, const ElementType& type) {
  const Region& from = source.impl()->region();
  brook::StreamData target = makeStream(*source.impl()->device, type, from.rank(), from.shape);
  copy_lanes(brook::Stream<float4>(source.impl()), brook::Stream<float4>(target.impl()));
  target.impl()->throwError();
  return target;
}

void fillWith(const brook::StreamData& stream, const std::byte* element) {
  const Region& region = stream.impl()->region();
  const ElementType& type = region.storage->type();
  if (type.isPacked() && !runsAsSource(region.storage->device())) {
    const auto [x, y, z, w] = device::loadElement(element, type.fields[0].format);
    return fill_lanes(uint4(x, y, z, w), brook::Stream<uint4>(stream.impl()));
  }
  Bytes elements(countOf(region.shape) * type.hostSize);
  for (std::size_t at = 0; at < elements.size(); at += type.hostSize)
    std::copy_n(element, type.hostSize, &elements[at]);
  stream.read(elements.data(), nullptr);
}

void addMarks(const brook::StreamData& marks, const brook::StreamData& more) {
  add_marks(Counts(marks.impl()), Counts(more.impl()), Counts(marks.impl()));
  marks.impl()->throwError();
}

std::uint32_t countMarks(const brook::StreamData& marks) {
  const Counts sum = makeCounts(marks.impl(), 1);
  sum_marks(Counts(marks.impl()), sum);
  return onlyElementOf(sum);
}

}  // namespace brcc::runtime
