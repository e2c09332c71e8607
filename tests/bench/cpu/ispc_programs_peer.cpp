// Runs programs.ispc on oneTBB's threads, as many as the cpu engine has.
#include <oneapi/tbb/blocked_range.h>
#include <oneapi/tbb/global_control.h>
#include <oneapi/tbb/parallel_reduce.h>

#include <optional>

#include "bench/kernels/host_peer.h"
#include "bench/programs/fused_peer.h"

using Function = float(int begin, int end, const bench::Arrays* arrays);
extern "C" Function distance, formula, price, squares, scale, descend, relax, wave, direction, sharpen, edges;

namespace bench {
namespace {

/// Shares are this long, so that starting one and the rows that two of them need cost little.
constexpr int elementsInShare = 1 << 18;

float inParallel(Function function, int count, int grain, const Arrays& arrays) {
  if (count <= grain) return function(0, count, &arrays);
  using Range = tbb::blocked_range<int>;
  const auto add = [&](const Range& range, double sum) {
    for (int share = range.begin(); share != range.end(); ++share)
      sum += function(share * grain, std::min(count, (share + 1) * grain), &arrays);
    return sum;
  };
  return static_cast<float>(tbb::parallel_reduce(Range(0, (count - 1) / grain + 1), 0.0, add, std::plus()));
}

float overElements(Function function, const Arrays& arrays) {
  return inParallel(function, arrays.width * arrays.height, elementsInShare, arrays);
}

float overRows(Function function, const Arrays& arrays) {
  return inParallel(function, arrays.height, 2 * elementsInShare / arrays.width, arrays);
}

class IspcPeer final : public HostPeer, public FusedPeer {
public:
  IspcPeer() {
    if (const char* threads = std::getenv("BRT_CPU_THREADS"))
      threads_.emplace(tbb::global_control::max_allowed_parallelism, std::stoul(threads));
  }

  const char* name() const override { return "ISPC"; }
  Peer& machine() override { return *this; }

  float runPass(Pass pass, const Arrays& arrays) override {
    switch (pass) {
      case Pass::Distance: return overElements(distance, arrays);
      case Pass::Formula: return overElements(formula, arrays);
      case Pass::Price: return overElements(price, arrays);
      case Pass::Squares: return overElements(squares, arrays);
      case Pass::Scale: return overElements(scale, arrays);
      case Pass::Descend: return overElements(descend, arrays);
      case Pass::Relax: return overRows(relax, arrays);
      case Pass::Wave: return overRows(wave, arrays);
      case Pass::Direction: return overRows(direction, arrays);
      case Pass::Sharpen: return overRows(sharpen, arrays);
      case Pass::Edges: break;
    }
    return overRows(edges, arrays);
  }

private:
  std::optional<tbb::global_control> threads_;
};

}  // namespace
}  // namespace bench

bench::FusedPeer* makeFusedPeer() { return new bench::IspcPeer; }
