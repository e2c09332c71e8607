// Runs primitives.br as the loops that a C programmer would write, on one core.
#include "bench/kernels/host_peer.h"
#include "bench/plain/splitmix.h"

namespace bench {
namespace {

template <class T>
void histogram(const T* values, unsigned* bins, int count) {
  std::memset(bins, 0, 256 * sizeof *bins);
  for (int i = 0; i < count; ++i) ++bins[values[i]];
}

template <class T>
void scan(const T* values, T* sums, int count) {
  T sum = 0;
  for (int i = 0; i < count; ++i) sums[i] = sum += values[i];
}

void keepPositive(const float* values, float* kept, int count) {
  for (int i = 0; i < count; ++i)
    if (values[i] > 0) *kept++ = values[i];
}

void generate(std::uint64_t* results, int count, auto resultAt) {
  for (int i = 0; i < count; ++i) results[i] = resultAt(i);
}

class CPeer final : public HostPeer {
public:
  const char* name() const override { return "C"; }
  Suite suite() const override { return Suite::Primitives; }

  void call(const Call& c) override {
    const int count = c[0].width;
    if (c.kernel == "copy") return copy(c[1].data, c[0].data, c[0].bytes);
    if (c.kernel == "count_bytes") return histogram<unsigned char>(c[0], c[1], count);
    if (c.kernel == "count_ints") return histogram<int>(c[0], c[1], count);
    if (c.kernel == "total_of_ints") return scan<int>(c[0], c[1], count);
    if (c.kernel == "total_of_floats") return scan<float>(c[0], c[1], count);
    if (c.kernel == "keep_positive") return keepPositive(c[0], c[1], count);
    if (c.kernel == "splitmix64")
      return generate(c[0], count, [](int i) { return mixed(splitmixSeed + i * splitmixStep); });
    generate(c[0], count, [rounds = c.count](int i) { return sumOfRounds(splitmixSeed + i, rounds); });
  }
};

}  // namespace
}  // namespace bench

bench::Peer* makePeer() { return new bench::CPeer; }
