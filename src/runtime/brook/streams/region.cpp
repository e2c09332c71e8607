#include "runtime/brook/streams/region.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>

namespace brcc::runtime {
namespace {

/// For each stride, largest first, how many steps of it may be taken.
using Steps = std::map<std::int64_t, std::int64_t, std::greater<>>;

/// Whether some of the steps add up to `distance`, or the search runs out of attempts. Views of one array leave at most
/// two choices for each stride.
bool mayAddUpTo(Steps::const_iterator next, Steps::const_iterator end, std::int64_t distance, int& attempts) {
  if (next == end || distance < 0) return distance == 0;
  const auto [stride, most] = *next++;
  std::int64_t rest = 0;
  for (auto smaller = next; smaller != end; ++smaller) rest += smaller->first * smaller->second;
  for (std::int64_t count = std::min(most, distance / stride); count >= 0 && count * stride + rest >= distance; --count)
    if (--attempts < 0 || mayAddUpTo(next, end, distance - count * stride, attempts)) return true;
  return false;
}

}  // namespace

std::string toText(const Extent& extent, unsigned rank) {
  std::string text = "{";
  for (unsigned axis = 0; axis < rank; ++axis) text += (axis != 0 ? ", " : "") + std::to_string(extent[axis]);
  return text + '}';
}

/// A shared byte lies some steps above the lowest of one, and some below the highest of the other.
bool Region::overlaps(const Region& other) const {
  if (isEmpty() || other.isEmpty()) return false;
  if (storage->aliases(*other.storage)) return true;
  const bool countsBytes = storage != other.storage;
  if (countsBytes && !overlap(wrappedBytes(), other.wrappedBytes())) return false;
  if (coincidesWith(other)) return true;
  Steps steps;
  for (const Region* region : {this, &other}) {
    const auto unit = static_cast<std::int64_t>(countsBytes ? region->type().hostSize : 1);
    steps[1] += unit - 1;
    for (unsigned axis = 0; axis < maxRank; ++axis)
      if (region->strides[axis] != 0) steps[std::abs(region->strides[axis]) * unit] += region->shape[axis] - 1;
  }
  const std::int64_t distance =
      countsBytes ? &other.wrappedBytes().back() - wrappedBytes().data()
                  : other.first + Span(other.shape, other.strides).after - (first - Span(shape, strides).before);
  int attempts = 256;
  return mayAddUpTo(steps.begin(), steps.end(), distance, attempts);
}

bool Region::coincidesWith(const Region& other) const {
  for (unsigned axis = 0; axis < maxRank; ++axis)
    if (shape[axis] != other.shape[axis] || (shape[axis] > 1 && strides[axis] != other.strides[axis])) return false;
  if (storage == other.storage) return first == other.first;
  return !wrappedBytes().empty() && wrappedBytes().data() == other.wrappedBytes().data() && type() == other.type();
}

std::span<std::byte> Region::wrappedBytes() const {
  if (storage->wrapped().bytes.empty() || isEmpty()) return {};
  const Span span(shape, strides);
  return storage->wrapped().bytes.subspan((first - span.before) * type().hostSize, span.length() * type().hostSize);
}

device::View Region::view(unsigned field, device::Format format) const {
  const auto [offset, step] = storage->layoutOf(field);
  const auto before = static_cast<std::int32_t>(Span(shape, strides).before);
  device::View view{&storage->buffer(field), offset + (first - before) * step, shape, strides, format, before};
  if (step == format.bytes()) return view;
  view.countsChannels = step % format.bytes() != 0 || offset % format.bytes() != 0;
  const auto scaled = [units = step / view.unitBytes()](std::int32_t elements) {
    return static_cast<std::int32_t>(elements * units);
  };
  std::ranges::transform(strides, view.strides.begin(), scaled);
  view.first = scaled(before);
  return view;
}

OwnedRegion::OwnedRegion(const void* array, const ElementType& type, const Region& model)
    : storage(model.device(), type,
              {{static_cast<std::byte*>(const_cast<void*>(array)), countOf(model.shape) * type.hostSize}, true},
              !type.isPacked()),
      region(Region::dense(storage, model.rank, model.shape)) {}

}  // namespace brcc::runtime
