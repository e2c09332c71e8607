#include <vector>

#include "brook/StreamData.h"
#include "runtime/brook/streams/stream_impl.h"

using namespace brcc;
using namespace brcc::runtime;

void brook::fillIterator(StreamImpl* stream, const float* first, const float* end) {
  if (!stream->exists() || stream->elements.isEmpty()) return;
  stream->attempt(BR_ERROR_DECLARATION, "iterator declaration", [&] {
    const Region& region = stream->elements;
    const std::size_t width = region.type().hostSize / sizeof(float);
    std::vector<float> values;
    values.reserve(countOf(region.shape) * width);
    forEachPosition(region.shape, 0, [&](const Extent& position) {
      for (std::size_t component = 0; component < width; ++component) {
        const std::size_t axis = component < region.rank ? component : 0;
        const double from = first[component], span = end[component] - from;
        values.push_back(static_cast<float>(from + span * position[axis] / region.shape[axis]));
      }
    });
    StreamData(stream).read(values.data(), nullptr);
  });
}
