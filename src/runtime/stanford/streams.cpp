#include <algorithm>
#include <cstdarg>
#include <limits>

#include "brook/Folder.h"
#include "core/system/per_thread.h"
#include "runtime/stanford/elements.h"
#include "runtime/stanford/failures.h"
#include "runtime/stanford/types.h"

using namespace brcc::stanford;
using brcc::maxRank;

namespace brook {
namespace {

/// `extents` has the outermost first.
stream declare(const StreamType* type, std::span<const unsigned> extents) {
  const StreamData data(nullptr);
  data.impl()->attempt(BR_ERROR_DECLARATION, "stream declaration", [&] {
    const std::vector<unsigned> sizes(extents.rbegin(), extents.rend());
    const brcc::Extent shape = brcc::runtime::shapeOf(sizes.size(), sizes.data());
    data.impl()->allocate(brcc::runtime::currentDevice(), elementTypeOf(type), sizes.size(), shape);
  });
  return handleTo(data);
}

/// Reads no further than is needed to tell that the rank is too high.
std::vector<unsigned> takeExtents(std::va_list& arguments) {
  std::vector<unsigned> extents;
  for (int size = 0; extents.size() <= maxRank && (size = va_arg(arguments, int)) >= 0;) extents.push_back(size);
  return extents;
}

class KernelFolder final : public Folder {
public:
  explicit KernelFolder(stanford::Reduction op) : op_(op) {}
  void fold(StreamImpl* input, StreamImpl* result) const override {
    op_(handleTo(StreamData(input)), handleTo(StreamData(result)));
  }

private:
  stanford::Reduction op_;
};

void runIndexed(auto operation, const stream& target, const stream& index, const stream& source,
                stanford::Reduction op) {
  const StreamData to = dataOf(target), from = dataOf(source);
  operation(to.impl(), dataOf(index).impl(), from.impl(), KernelFolder(op));
  tellErrorsOf(to);
  tellErrorsOf(from);
}

}  // namespace

stream::stream(const StreamType* type, ...) {
  std::va_list arguments;
  va_start(arguments, type);
  const std::vector<unsigned> extents = takeExtents(arguments);
  va_end(arguments);
  *this = declare(type, extents);
}

stream::stream(const StreamType* type, const stanford::Extents& extents) : stream(extents.sizes, extents.rank, type) {}

stream::stream(const unsigned* extents, unsigned rank, const StreamType* type)
    : stream(declare(type, {extents, rank})) {}

stream::stream(const int* extents, int rank, const StreamType* type)
    : stream(reinterpret_cast<const unsigned*>(extents), std::max(rank, 0), type) {}

void stream::read(const void* source) const { Elements(dataOf(*this)).Read(source); }

void stream::write(void* target) const { Elements(dataOf(*this)).Write(target); }

stream stream::between(const int* start, const int* end, unsigned count) const {
  // A dimension that the corners leave out is taken whole.
  const StreamData whole = dataOf(*this);
  brcc::Extent from{}, to = whole.impl()->elements.shape;
  std::copy_n(start, count, from.begin());
  std::copy_n(end, count, to.begin());
  return handleTo(whole.domain(from.data(), to.data(), 0));
}

iter::iter(int type, ...) {  // NOLINT(clang-diagnostic-varargs): programs pass an enum here.
  if (type < __BRTFLOAT || type > __BRTFLOAT4) {
    tell("iterator declaration: the type must be __BRTFLOAT to __BRTFLOAT4\n");
    stream_ = handleTo(StreamData(nullptr));
    return;
  }
  const int width = type - __BRTFLOAT + 1;
  std::array<float, 8> bounds{};
  std::va_list arguments;
  va_start(arguments, type);
  const std::vector<unsigned> extents = takeExtents(arguments);
  for (int i = 0; i < 2 * width && extents.size() <= maxRank; ++i)
    bounds[i] = static_cast<float>(va_arg(arguments, double));
  va_end(arguments);
  stream_ = declare(std::array{static_cast<StreamType>(type), __BRTNONE}.data(), extents);
  fill(bounds.data(), &bounds[width]);
}

void iter::fill(const float* first, const float* end) {
  const StreamData data = dataOf(stream_);
  fillIterator(data.impl(), first, end);
  tellErrorsOf(data);
}

float getSentinel() { return std::numeric_limits<float>::infinity(); }

stream* sentinelStream(int rank) {
  auto& streams = brcc::system::ofThisThread<std::array<stream, maxRank>>();
  rank = std::clamp<int>(rank, 1, maxRank);
  const float4 sentinel(getSentinel(), getSentinel(), getSentinel(), getSentinel());
  // It is made anew each time, since the thread may have changed its device.
  stream& made = streams[rank - 1] = stream(brcc::unitShape.data(), rank, getStreamType<float4>());
  made.read(&sentinel);
  return &made;
}

}  // namespace brook

float4 streamSize(const brook::stream& stream) {
  const brook::StreamData data = dataOf(stream);
  const brcc::runtime::Region& region = data.impl()->elements;
  float4 size;
  for (unsigned i = 0; data.impl()->exists() && i < region.rank; ++i) size[i] = static_cast<float>(region.shape[i]);
  return size;
}

void streamGatherOp(const brook::stream& target, const brook::stream& index, const brook::stream& source,
                    brook::stanford::Reduction op) {
  brook::runIndexed(brook::gatherAndFold, target, index, source, op);
}

void streamScatterOp(const brook::stream& target, const brook::stream& index, const brook::stream& source,
                     brook::stanford::Reduction op) {
  brook::runIndexed(brook::foldGathered, target, index, source, op);
}
