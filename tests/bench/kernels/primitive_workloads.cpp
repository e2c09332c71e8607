#include "bench/kernels/setup.h"
#include "bench/plain/splitmix.h"
#include "primitives.h"

namespace bench {
namespace {

template <class T, class Kernel>
void prepareHistogram(Setup& s, unsigned n, std::string_view name, Kernel& kernel) {
  const auto values = s.stream<T>({n}, [&](unsigned) { return static_cast<T>(s.below(256)); });
  const auto bins = s.stream<unsigned>({256});
  s.compare(name, [=, &kernel] {
    bins.fill(0);
    kernel(values, bins);
  });
}

/// The timed call leaves its result where `vout` puts it. The first is also copied to the stream that is compared.
void prepareCompaction(Setup& s, unsigned n) {
  const auto values = s.random<float>({n}, -1, 1), compared = s.stream<float>({n});
  s.compare("keep_positive", [=, kept = brook::Stream<float>()]() mutable {
    const bool isFirst = kept.rank() == 0;
    keep_positive(values, kept);
    if (isFirst) compared.domain(0, static_cast<int>(kept.size())).assign(kept);
    kept.finish();
  });
}

}  // namespace

std::vector<Workload> primitiveWorkloads(Peer& peer) {
  const unsigned n = peer.gpuName() != nullptr ? 64 << 20 : 16 << 20;
  std::vector<Workload> workloads;
  const auto add = [&](std::string name, std::function<void(Setup&)> prepare, double tolerance = 0) {
    workloads.push_back(workloadOf(peer, std::move(name), std::move(prepare), tolerance));
  };
  add("copy", [=](Setup& s) {
    const auto a = s.stream<float>({n}, [](unsigned) { return 1; }), o = s.stream<float>({n});
    s.compare("copy", [=] { o.assign(a); });
  });
  add("histogram of bytes", [=](Setup& s) { prepareHistogram<uchar>(s, n, "count_bytes", count_bytes); });
  add("histogram of ints", [=](Setup& s) { prepareHistogram<int>(s, n, "count_ints", count_ints); });
  add("scan of ints", [=](Setup& s) {
    const auto a = s.stream<int>({n}, [&](unsigned) { return s.below(16); }), o = s.stream<int>({n});
    s.compare("total_of_ints", [=] { total_of_ints.scan(a, o); });
  });
  add(
      "scan of floats",
      [=](Setup& s) {
        const auto a = s.random<float>({n}, -1, 1), o = s.stream<float>({n});
        s.compare("total_of_floats", [=] { total_of_floats.scan(a, o); });
      },
      1e-3);
  add("compaction of half", [=](Setup& s) { prepareCompaction(s, n); });
  // The results are compared as pairs of words, since a double would lose their low bits.
  add("splitmix64", [=](Setup& s) {
    const auto o = s.stream<std::uint64_t, unsigned>({n / 4});
    s.compare("splitmix64", [=] { splitmix64(splitmixSeed, o); });
  });
  add("splitmix64, 64 rounds", [=](Setup& s) {
    const auto o = s.stream<std::uint64_t, unsigned>({n / 64});
    s.compare("splitmix64_rounds", [=] { splitmix64_rounds(splitmixSeed, 64, o); }, 64);
  });
  return workloads;
}

}  // namespace bench
