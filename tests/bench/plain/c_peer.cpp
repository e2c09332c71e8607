// Runs kernels.h as the loops that a C programmer would write, on one core.
#include "bench/kernels/host_peer.h"

#define BODY

namespace bench::plain {
namespace {

template <class Body>
void forEach(int count, Body body) {
  for (int i = 0; i < count; ++i) body(i);
}

template <class Body>
void forEach(int width, int height, Body body) {
  for (int y = 0; y < height; ++y)
    for (int x = 0; x < width; ++x) body(x, y);
}

template <class Body>
void forEach(int width, int height, int depth, Body body) {
  for (int z = 0; z < depth; ++z) forEach(width, height, [=](int x, int y) { body(x, y, z); });
}

void copyBytes(void* target, const void* source, std::size_t bytes) { std::memcpy(target, source, bytes); }

void sumRows(const float* a, float* totals, int width, int height) {
  forEach(height, [=](int y) {
    float total = 0;
    for (int x = 0; x < width; ++x) total += a[y * width + x];
    totals[y] = total;
  });
}

void sumColumns(const float* a, float* totals, int width, int height) {
  forEach(width, [=](int x) { totals[x] = 0; });
  forEach(width, height, [=](int x, int y) { totals[x] += a[y * width + x]; });
}

}  // namespace
}  // namespace bench::plain

#include "bench/plain/kernels.h"

namespace bench {
namespace {

class CPeer final : public HostPeer {
public:
  const char* name() const override { return "C"; }
  Suite suite() const override { return Suite::Ordinary; }
  void call(const Call& call) override { plain::run(call); }
};

}  // namespace
}  // namespace bench

bench::Peer* makePeer() { return new bench::CPeer; }
