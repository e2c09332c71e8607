// The programs as a competent user of OpenMP or CUDA would write them: in planes, and fused by hand within a step.
//
// The file that includes this gives `Array` and the loops, which openmp_peer.cpp describes.
#pragma once

#include <cfloat>
#include <functional>

#include "bench/simulations/simulation.h"

namespace bench {

using Floats = Array<float>;

/// Takes a step, and gives the array that holds the result.
template <class Lane>
class Stepper : public Simulation {
public:
  void run(int steps) override {
    repeat(replay_, steps, !readsResults(), [this] { result_ = &step(); });
  }
  std::vector<float> result() override {
    const std::vector<Lane> lanes = result_->toHost();
    return {lanes.begin(), lanes.end()};
  }
  virtual const Array<Lane>& step() = 0;
  /// Whether the host waits for a result within a step.
  virtual bool readsResults() const { return false; }

private:
  const Array<Lane>* result_ = nullptr;
  Replay replay_;
};

/// Component `which` of each vector of `width`.
inline std::vector<float> planeOf(const std::vector<float>& vectors, std::size_t width, std::size_t which) {
  std::vector<float> plane;
  for (std::size_t i = which; i < vectors.size(); i += width) plane.push_back(vectors[i]);
  return plane;
}

struct Heat : Stepper<float> {
  explicit Heat(int side) : side(side), now(noise(side * side, 1)), later(side * side) {}
  const Floats& step() override {
    float *u = now, *next = later;
    eachInGrid<Clamped>(side, 1, BODY(Cell c) { next[c.at] = u[c.at] + 0.2F * (c.around(u) - 4 * u[c.at]); });
    std::swap(now, later);
    return now;
  }
  int side;
  Floats now, later;
};

struct Wave : Stepper<float> {
  explicit Wave(int side) : side(side), now(noise(side * side * side, 1)), before(noise(side * side * side, 1)) {}
  const Floats& step() override {
    float *u = now, *other = before;
    eachInGrid<Clamped>(
        side, side, BODY(Cell c) {
          const float around = c.around(u) + u[c.at + c.front] + u[c.at + c.back];
          other[c.at] = 1.99F * u[c.at] - 0.99F * other[c.at] + 0.1F * (around - 6 * u[c.at]);
        });
    std::swap(now, before);
    return now;
  }
  int side;
  Floats now, before;
};

struct Reaction : Stepper<float> {
  explicit Reaction(int n) : side(n), us(noise(n * n, 1)), vs(noise(n * n, 2)), laterUs(n * n), laterVs(n * n) {}
  const Floats& step() override {
    float *u = us, *v = vs, *nextU = laterUs, *nextV = laterVs;
    eachInGrid<Periodic>(
        side, 1, BODY(Cell c) {
          const float a = u[c.at], b = v[c.at];
          nextU[c.at] = a + 0.1F * (c.around(u) - 4 * a) + 0.02F * (a - a * a * a - b);
          nextV[c.at] = b + 0.2F * (c.around(v) - 4 * b) + 0.01F * (a - 0.5F * b + 0.1F);
        });
    std::swap(us, laterUs);
    std::swap(vs, laterVs);
    return us;
  }
  int side;
  Floats us, vs, laterUs, laterVs;
};

struct Boltzmann : Stepper<float> {
  struct Planes {
    float* f[9];
  };
  explicit Boltzmann(int n) : side(n) {
    now.emplace_back(noise(n * n, 1, 0.4, 0.5));
    for (const auto& vectors : {noise(4 * n * n, 2, 0.1, 0.12), noise(4 * n * n, 3, 0.02, 0.03)})
      for (int i = 0; i < 4; ++i) now.emplace_back(planeOf(vectors, 4, i));
    while (later.size() != now.size()) later.emplace_back(n * n);
  }
  const Floats& step() override {
    Planes from{}, to{};
    for (int i = 0; i < 9; ++i) from.f[i] = now[i], to.f[i] = later[i];
    eachInGrid<Periodic>(
        side, 1, BODY(Cell c) {
          const float f0 = from.f[0][c.at], f1 = from.f[1][c.at + c.left], f2 = from.f[2][c.at + c.up],
                      f3 = from.f[3][c.at + c.right], f4 = from.f[4][c.at + c.down],
                      f5 = from.f[5][c.at + c.up + c.left], f6 = from.f[6][c.at + c.up + c.right],
                      f7 = from.f[7][c.at + c.down + c.right], f8 = from.f[8][c.at + c.down + c.left];
          const float density = f0 + f1 + f2 + f3 + f4 + f5 + f6 + f7 + f8, inverse = 1 / density;
          const float vx = (f1 - f3 + f5 - f6 - f7 + f8) * inverse, vy = (f2 - f4 + f5 + f6 - f7 - f8) * inverse;
          const float base = 1 - 1.5F * (vx * vx + vy * vy);
          const auto relax = [&](int i, float f, float weight, float along) {
            to.f[i][c.at] = f + 0.8F * (density * weight * (base + along * (3 + 4.5F * along)) - f);
          };
          relax(0, f0, 4.0F / 9, 0);
          relax(1, f1, 1.0F / 9, vx), relax(2, f2, 1.0F / 9, vy), relax(3, f3, 1.0F / 9, -vx),
              relax(4, f4, 1.0F / 9, -vy);
          relax(5, f5, 1.0F / 36, vx + vy), relax(6, f6, 1.0F / 36, vy - vx);
          relax(7, f7, 1.0F / 36, -vx - vy), relax(8, f8, 1.0F / 36, vx - vy);
        });
    std::swap(now, later);
    return now[0];
  }
  int side;
  std::vector<Floats> now, later;
};

struct Gradients : Stepper<float> {
  explicit Gradients(int n) : side(n), bs(noise(n * n, 1, -1, 1)), xs(n * n), rs(n * n), ps(n * n), aps(n * n) {}
  bool readsResults() const override { return true; }
  const Floats& step() override {
    float *b = bs, *x = xs, *r = rs, *p = ps, *ap = aps;
    float rr = sumOver(
        side * side, BODY(int i) {
          x[i] = 0;
          r[i] = p[i] = b[i];
          return b[i] * b[i];
        });
    for (int iteration = 0; iteration < solverIterations; ++iteration) {
      const float alpha = rr / sumOverGrid(
                                   side, BODY(Cell c) {
                                     ap[c.at] = 4.01F * p[c.at] - c.around(p);
                                     return p[c.at] * ap[c.at];
                                   });
      const float before = rr;
      rr = sumOver(
          side * side, BODY(int i) {
            x[i] += alpha * p[i];
            r[i] -= alpha * ap[i];
            return r[i] * r[i];
          });
      const float beta = rr / before;
      each(side * side, BODY(int i) { p[i] = r[i] + beta * p[i]; });
    }
    return xs;
  }
  int side;
  Floats bs, xs, rs, ps, aps;
};

struct Multigrid : Stepper<float> {
  struct Level {
    int side;
    Floats u, f, spare;
  };
  explicit Multigrid(int n) {
    for (; n >= coarsestSide; n /= 2)
      levels.push_back({n, Floats(n * n), Floats(noise(n * n, 1, -1, 1)), Floats(n * n)});
  }
  static void smooth(int n, const float* u, const float* f, float shift, float* next) {
    const float weight = 0.8F / (4 + shift);
    eachInGrid<Clamped>(n, 1, BODY(Cell c) { next[c.at] = 0.2F * u[c.at] + weight * (f[c.at] + c.around(u)); });
  }
  void cycle(std::size_t depth, float shift) {
    const int n = levels[depth].side;
    float *u = levels[depth].u, *f = levels[depth].f, *r = levels[depth].spare;
    smooth(n, u, f, shift, r);
    smooth(n, r, f, shift, u);
    if (depth + 1 < levels.size()) {
      float *coarseU = levels[depth + 1].u, *coarseF = levels[depth + 1].f;
      eachInGrid<Clamped>(n, 1, BODY(Cell c) { r[c.at] = f[c.at] - ((4 + shift) * u[c.at] - c.around(u)); });
      eachInRows(
          n / 2, n / 2, BODY(int x, int y) {
            const float* fine = r + 2 * y * n + 2 * x;
            coarseF[y * (n / 2) + x] = fine[0] + fine[1] + fine[n] + fine[n + 1];
            coarseU[y * (n / 2) + x] = 0;
          });
      cycle(depth + 1, 4 * shift);
      eachInRows(
          n / 2, n, BODY(int x, int y) {
            const float change = coarseU[y / 2 * (n / 2) + x];
            u[y * n + 2 * x] += change;
            u[y * n + 2 * x + 1] += change;
          });
    }
    smooth(n, u, f, shift, r);
    smooth(n, r, f, shift, u);
  }
  const Floats& step() override {
    cycle(0, 0.01F);
    return levels[0].u;
  }
  std::vector<Level> levels;
};

/// In place, with a thread for each pair.
struct Bitonic : Stepper<float> {
  explicit Bitonic(int n) : n(n), unsorted(noise(n, 1)), sorted(n) {}
  const Floats& step() override {
    float *from = unsorted, *keys = sorted;
    each(n, BODY(int i) { keys[i] = from[i]; });
    for (int block = 2; block <= n; block *= 2) {
      for (int distance = block / 2; distance != 0; distance /= 2) {
        eachInRuns(
            n / 2, distance, BODY(int start, int k) {
              const int i = 2 * start + k;
              const float a = keys[i], b = keys[i + distance], low = a < b ? a : b, high = a < b ? b : a;
              keys[i] = (2 * start & block) == 0 ? low : high;
              keys[i + distance] = (2 * start & block) == 0 ? high : low;
            });
      }
    }
    return sorted;
  }
  int n;
  Floats unsorted, sorted;
};

/// A thread does a whole butterfly.
struct Fourier : Stepper<float> {
  explicit Fourier(int rows)
      : pairs(rows * fftLength / 2),
        signal(noise(4 * pairs, 1, -1, 1)),
        roots(rootsOfUnity()),
        now(4 * pairs),
        later(4 * pairs) {}
  const Floats& step() override {
    for (int span = 1; span < fftLength; span *= 2) {
      float *a = span == 1 ? signal : now, *next = later, *w = roots + 2 * span;
      eachInRuns(
          pairs, span, BODY(int start, int k) {
            const float *p = a + 2 * (start + (start & -fftLength / 2) + k), *q = p + fftLength;
            const float re = w[2 * k] * q[0] - w[2 * k + 1] * q[1], im = w[2 * k] * q[1] + w[2 * k + 1] * q[0];
            float *sum = next + 2 * (2 * start + k), *difference = sum + 2 * span;
            const float x = p[0], y = p[1];
            sum[0] = x + re, sum[1] = y + im;
            difference[0] = x - re, difference[1] = y - im;
          });
      std::swap(now, later);
    }
    return now;
  }
  int pairs;
  Floats signal, roots, now, later;
};

struct Particles : Stepper<float> {
  explicit Particles(int n) : side(n), particles(scatteredParticles(n)), charges(n * n), forces(2 * n * n) {}
  const Floats& step() override {
    const int n = side, count = n * n * particlesInCell;
    float *all = particles, *charge = charges, *force = forces;
    addInto(
        charge, n * n, count, BODY(int i, Adder add) {
          const int x = static_cast<int>(all[4 * i]), y = static_cast<int>(all[4 * i + 1]);
          const int right = x + 1 == n ? 0 : x + 1, below = y + 1 == n ? 0 : y + 1;
          const float s = all[4 * i] - x, t = all[4 * i + 1] - y;
          add(y * n + x, (1 - s) * (1 - t)), add(y * n + right, s * (1 - t));
          add(below * n + x, (1 - s) * t), add(below * n + right, s * t);
        });
    eachInGrid<Periodic>(
        n, 1, BODY(Cell c) {
          force[2 * c.at] = 1e-4F * (charge[c.at + c.left] - charge[c.at + c.right]);
          force[2 * c.at + 1] = 1e-4F * (charge[c.at + c.up] - charge[c.at + c.down]);
        });
    each(
        count, BODY(int i) {
          float* p = all + 4 * i;
          const int cell = static_cast<int>(p[1]) * n + static_cast<int>(p[0]);
          for (int axis = 0; axis < 2; ++axis) {
            const float moved = p[axis] + (p[2 + axis] = 0.999F * p[2 + axis] + force[2 * cell + axis]);
            const float wrapped = moved - n * floorf(moved / n);
            p[axis] = wrapped < n - 0.001F ? wrapped : n - 0.001F;
          }
        });
    return particles;
  }
  int side;
  Floats particles, charges, forces;
};

/// In place, which a level's threads cannot notice.
struct Search : Stepper<int> {
  explicit Search(int n) : Search(n, Graph(n)) {}
  Search(int n, const Graph& graph) : n(n), firstEdges(graph.starts), edges(graph.sources), depths(n) {}
  bool readsResults() const override { return true; }
  const Array<int>& step() override {
    int *starts = firstEdges, *sources = edges, *levels = depths;
    each(n, BODY(int i) { levels[i] = i == 0 ? 0 : -1; });
    for (int depth = 0;; ++depth) {
      const float frontier = sumOver<false>(
          n, BODY(int node) {
            if (levels[node] >= 0) return 0.0F;
            for (int edge = starts[node]; edge < starts[node + 1]; ++edge) {
              if (levels[sources[edge]] != depth) continue;
              levels[node] = depth + 1;
              return 1.0F;
            }
            return 0.0F;
          });
      if (frontier == 0) return depths;
    }
  }
  int n;
  Array<int> firstEdges, edges, depths;
};

struct KMeans : Stepper<float> {
  explicit KMeans(int n) : n(n), xs(planeOf(noise(2 * n, 1), 2, 0)), ys(planeOf(noise(2 * n, 1), 2, 1)) {}
  const Floats& step() override {
    float *x = xs, *y = ys, *centre = centres, *sum = sums;
    const auto nearestTo = BODY(int i) {
      int nearest = 0;
      float least = FLT_MAX;
      for (int k = 0; k < clusters; ++k) {
        const float dx = x[i] - centre[2 * k], dy = y[i] - centre[2 * k + 1], distance = dx * dx + dy * dy;
        nearest = distance < least ? k : nearest;
        least = distance < least ? distance : least;
      }
      return nearest;
    };
    addIntoFew<3 * clusters>(
        sum, n, nearestTo, BODY(int i, int nearest, Adder add) {
          add(3 * nearest, x[i]), add(3 * nearest + 1, y[i]), add(3 * nearest + 2, 1);
        });
    each(2 * clusters, BODY(int i) { centre[i] = sum[i / 2 * 3 + i % 2] / fmaxf(sum[i / 2 * 3 + 2], 1); });
    return centres;
  }
  int n;
  Floats xs, ys, centres{noise(2 * clusters, 2)}, sums{3 * clusters};
};

struct Bodies : Stepper<float> {
  explicit Bodies(int n) : count(n), bodies(noise(4 * n, 1)), velocities(4 * n), planes(4 * n) {}
  const Floats& step() override {
    const int n = count;
    float *body = bodies, *v = velocities, *x = planes, *y = x + n, *z = y + n, *mass = z + n;
    each(
        n,
        BODY(int i) { x[i] = body[4 * i], y[i] = body[4 * i + 1], z[i] = body[4 * i + 2], mass[i] = body[4 * i + 3]; });
    each<false>(
        n, BODY(int i) {
          const float ownX = x[i], ownY = y[i], ownZ = z[i];
          float ax = 0, ay = 0, az = 0;
          SIMD_SUMS(ax, ay, az)
          for (int j = 0; j < n; ++j) {
            const float dx = x[j] - ownX, dy = y[j] - ownY, dz = z[j] - ownZ;
            const float inverse = reciprocalRoot(dx * dx + dy * dy + dz * dz + 0.01F);
            const float pull = mass[j] * inverse * inverse * inverse;
            ax += dx * pull, ay += dy * pull, az += dz * pull;
          }
          body[4 * i] += 0.01F * (v[4 * i] += 0.01F / n * ax);
          body[4 * i + 1] += 0.01F * (v[4 * i + 1] += 0.01F / n * ay);
          body[4 * i + 2] += 0.01F * (v[4 * i + 2] += 0.01F / n * az);
        });
    return bodies;
  }
  int count;
  Floats bodies, velocities, planes;
};

}  // namespace bench
