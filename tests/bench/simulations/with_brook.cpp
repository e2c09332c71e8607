// The host code of the programs of simulations.br.
#include <span>

#include "bench/simulations/stepping.h"
#include "simulations.h"

namespace bench {
namespace {

auto heatIn2D(int n) {
  return stepping([u = randomIn({n, n}, 1), next = Floats({n, n})]() mutable {
    heat(u, next);
    std::swap(u, next);
    return u;
  });
}

auto waveIn3D(int n) {
  return stepping([u = randomIn({n, n, n}, 1), other = randomIn({n, n, n}, 1)]() mutable {
    wave(u, other);
    std::swap(u, other);
    return u;
  });
}

auto reactionDiffusion(int n) {
  return stepping(
      [=, u = randomIn({n, n}, 1), v = randomIn({n, n}, 2), nextU = Floats({n, n}), nextV = Floats({n, n})]() mutable {
        react(u, v, n, nextU, nextV);
        std::swap(u, nextU);
        std::swap(v, nextV);
        return u;
      });
}

auto latticeBoltzmann(int n) {
  struct Lattice {
    Floats rest;
    Stream<float4> straight, slanted;
  };
  const auto lattice = [&] {
    return Lattice{randomIn({n, n}, 1, 0.4, 0.5), randomIn<float4>({n, n}, 2, 0.1, 0.12),
                   randomIn<float4>({n, n}, 3, 0.02, 0.03)};
  };
  return stepping([n, f = lattice(), next = lattice()]() mutable {
    boltzmann(f.rest, f.straight, f.slanted, n, next.rest, next.straight, next.slanted);
    std::swap(f, next);
    return f.rest;
  });
}

auto conjugateGradients(int n) {
  return stepping([b = randomIn({n, n}, 1, -1, 1), x = Floats({n, n}), r = Floats({n, n}), p = Floats({n, n}),
                   ap = Floats({n, n}), terms = Floats({n, n})] {
    const auto dot = [&](const Floats& first, const Floats& second) {
      float sum = 0;
      product(first, second, terms);
      total(terms, sum);
      return sum;
    };
    x.fill(0);
    r.assign(b);
    p.assign(b);
    float rr = dot(r, r);
    for (int i = 0; i < solverIterations; ++i) {
      apply(p, 0.01F, ap);
      const float alpha = rr / dot(p, ap);
      axpy(alpha, p, x, x);
      axpy(-alpha, ap, r, r);
      const float before = std::exchange(rr, dot(r, r));
      axpy(rr / before, p, r, p);
    }
    return x;
  });
}

struct Level {
  Floats u, f, spare;
};

void vCycle(std::span<const Level> levels, float shift) {
  const auto& [u, f, spare] = levels.front();
  const auto smoothTwice = [&] {
    smooth(u, f, shift, spare);
    smooth(spare, f, shift, u);
  };
  smoothTwice();
  if (levels.size() > 1) {
    apply(u, shift, spare);
    axpy(-1, spare, f, spare);
    coarsen(spare, levels[1].f);
    levels[1].u.fill(0);
    vCycle(levels.subspan(1), 4 * shift);
    correct(levels[1].u, u);
  }
  smoothTwice();
}

auto multigrid(int n) {
  std::vector<Level> levels;
  for (int side = n; side >= coarsestSide; side /= 2)
    levels.push_back({Floats({side, side}), randomIn({side, side}, 1, -1, 1), Floats({side, side})});
  return stepping([levels] {
    vCycle(levels, 0.01F);
    return levels[0].u;
  });
}

auto bitonicSort(int n) {
  return stepping([n, unsorted = randomIn(n, 1), keys = Floats(n), next = Floats(n)]() mutable {
    keys.assign(unsorted);
    for (int block = 2; block <= n; block *= 2) {
      for (int distance = block / 2; distance != 0; distance /= 2) {
        exchange(keys, block, distance, next);
        std::swap(keys, next);
      }
    }
    return keys;
  });
}

auto fourierTransform(int rows) {
  const Stream<float2> roots(fftLength);
  roots.read(rootsOfUnity().data());
  return stepping([=, signal = randomIn<float2>({fftLength, rows}, 1, -1, 1), a = Stream<float2>({fftLength, rows}),
                   next = Stream<float2>({fftLength, rows})]() mutable {
    for (int span = 1; span < fftLength; span *= 2) {
      butterfly(span == 1 ? signal : a, roots, span, fftLength / 2, next);
      std::swap(a, next);
    }
    return a;
  });
}

auto particlesOnGrid(int n) {
  Stream<float4> particles(n * n * particlesInCell);
  particles.read(scatteredParticles(n).data());
  return stepping([=, charge = Floats({n, n}), force = Stream<float2>({n, n})] {
    charge.fill(0);
    deposit(particles, n, charge);
    field(charge, n, force);
    advance(force, static_cast<float>(n), particles);
    return particles;
  });
}

auto breadthFirstSearch(int n) {
  const Graph graph(n);
  return stepping<int>([starts = streamOf(graph.starts), sources = streamOf(graph.sources), levels = Stream<int>(n),
                        next = Stream<int>(n), found = Stream<int>(n)]() mutable {
    plant(levels);
    for (int depth = 0, frontier = 1; frontier != 0; ++depth) {
      spread(levels, starts, sources, depth, next, found);
      count(found, frontier);
      std::swap(levels, next);
    }
    return levels;
  });
}

auto kMeans(int n) {
  return stepping(
      [points = randomIn<float2>(n, 1), centres = randomIn<float2>(clusters, 2), sums = Stream<float3>(clusters)] {
        sums.fill(float3(0, 0, 0));
        assign(points, centres, sums);
        recentre(sums, centres);
        return centres;
      });
}

auto nBodies(int n) {
  return stepping([n, bodies = randomIn<float4>(n, 1), velocities = Stream<float4>(n)] {
    attract(bodies, n, velocities);
    drift(velocities, bodies);
    return bodies;
  });
}

}  // namespace

Makers tunedInBrook() {
  return {
      {"heat", heatIn2D},
      {"3D wave", waveIn3D},
      {"reaction-diffusion", reactionDiffusion},
      {"lattice Boltzmann", latticeBoltzmann},
      {"conjugate gradients", conjugateGradients},
      {"multigrid", multigrid},
      {"bitonic sort", bitonicSort},
      {"FFT", fourierTransform},
      {"particles in cells", particlesOnGrid},
      {"breadth-first search", breadthFirstSearch},
      {"k-means", kMeans},
      {"n-body", nBodies},
  };
}

}  // namespace bench
