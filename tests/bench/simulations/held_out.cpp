// The host code of the programs of held_out.br.
#include "held_out.h"

#include "bench/simulations/stepping.h"

namespace bench {
namespace {

template <class T>
Stream<T> filledWith(const typename Stream<T>::Shape& shape, const std::vector<float>& lanes) {
  const Stream<T> stream(shape);
  stream.read(lanes.data());
  return stream;
}

auto gasInTube(int n) {
  return stepping([gas = filledWith<float3>(n, unevenGas(n)), flux = Stream<float3>(n + 1)] {
    faces(gas, flux);
    conserve(flux, gas);
    return gas;
  });
}

auto seismicWaves(int n) {
  const auto field = [n](std::uint32_t seed, double low, double high) {
    return filledWith<float>({n, n}, framedNoise(n, seed, low, high));
  };
  return stepping([u = field(1, -1, 1), other = field(1, -1, 1), speed = field(2, 0.1, 0.2)]() mutable {
    propagate(u, speed, other);
    std::swap(u, other);
    return u;
  });
}

auto denoising(int n) {
  return stepping([noisy = randomIn({n, n}, 1), u = randomIn({n, n}, 1), ahead = randomIn({n, n}, 1),
                   dual = Stream<float2>({n, n})] {
    ascend(ahead, dual);
    descend(dual, noisy, u, ahead);
    return u;
  });
}

auto oscillators(int n) {
  return stepping([n, phases = randomIn(n, 1, 1, 5), frequencies = randomIn(n, 2, -1, 1), d = Stream<float2>(n)] {
    float2 sum(0, 0);
    direction(phases, d);
    resultant(d, sum);
    turn(float2(sum.x / static_cast<float>(n), sum.y / static_cast<float>(n)), d, frequencies, phases);
    return phases;
  });
}

auto knapsack(int n) {
  return stepping<int>([weights = noise<int>(knapsackItems, 1, 1, n / 8.0),
                        values = noise<int>(knapsackItems, 2, 1, 1000), best = Stream<int>(n),
                        next = Stream<int>(n)]() mutable {
    best.fill(0);
    for (int item = 0; item < knapsackItems; ++item) {
      pack(best, weights[item], values[item], next);
      std::swap(best, next);
    }
    return best;
  });
}

auto cloth(int n) {
  const auto points = [n] { return filledWith<float3>({n, n}, crumpledCloth(n)); };
  return stepping([p = points(), other = points()]() mutable {
    stretch(p, other);
    std::swap(p, other);
    return p;
  });
}

}  // namespace

Makers heldOutInBrook() {
  return {{"gas in a tube", gasInTube}, {"seismic waves", seismicWaves}, {"denoising", denoising},
          {"oscillators", oscillators}, {"knapsack", knapsack},          {"cloth", cloth}};
}

}  // namespace bench
