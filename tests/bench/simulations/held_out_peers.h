// The programs of held_out.br, written as those of peer_programs.h are.
#pragma once

#include "bench/simulations/peer_programs.h"

namespace bench {

/// A vector for each element, with each component in a plane of its own.
class Triples {
public:
  struct View {
    float *x, *y, *z;
  };
  explicit Triples(const std::vector<float>& vectors)
      : x_(planeOf(vectors, 3, 0)), y_(planeOf(vectors, 3, 1)), z_(planeOf(vectors, 3, 2)) {}
  View view() { return {x_, y_, z_}; }
  std::vector<float> toHost() const {
    const std::vector<float> x = x_.toHost(), y = y_.toHost(), z = z_.toHost();
    std::vector<float> vectors;
    for (std::size_t i = 0; i < x.size(); ++i) vectors.insert(vectors.end(), {x[i], y[i], z[i]});
    return vectors;
  }

private:
  Floats x_, y_, z_;
};

/// Takes steps that leave their result in `now`.
struct TripleStepper : Simulation {
  explicit TripleStepper(const std::vector<float>& start) : now(start) {}
  void run(int steps) override {
    repeat(replay, steps, true, [this] { step(); });
  }
  std::vector<float> result() override { return now.toHost(); }
  virtual void step() = 0;
  Triples now;
  Replay replay;
};

ANYWHERE float larger(float a, float b) { return a < b ? b : a; }

/// Each flux serves two cells and costs two roots, so the two loops stay apart.
struct Gas : TripleStepper {
  struct Side {
    ANYWHERE Side(Triples::View q, int i) : density(q.x[i]), momentum(q.y[i]), energy(q.z[i]) {
      const float inverse = 1 / density;
      velocity = momentum * inverse;
      pressure = 0.4F * (energy - 0.5F * momentum * velocity);
      fastest = fabsf(velocity) + sqrtf(1.4F * pressure * inverse);
    }
    float density, momentum, energy, velocity, pressure, fastest;
  };
  explicit Gas(int n) : TripleStepper(unevenGas(n)), n(n), fluxes(std::vector<float>(3 * (n + 1))) {}
  ANYWHERE static void face(const Side& l, const Side& r, Triples::View flux, int i) {
    const float fastest = larger(l.fastest, r.fastest);
    flux.x[i] = 0.5F * (l.momentum + r.momentum - fastest * (r.density - l.density));
    flux.y[i] = 0.5F * (l.momentum * l.velocity + l.pressure + r.momentum * r.velocity + r.pressure -
                        fastest * (r.momentum - l.momentum));
    flux.z[i] = 0.5F * ((l.energy + l.pressure) * l.velocity + (r.energy + r.pressure) * r.velocity -
                        fastest * (r.energy - l.energy));
  }
  void step() override {
    const Triples::View q = now.view(), flux = fluxes.view();
    const int last = n - 1;
    each(2, BODY(int end) { face(Side(q, end * last), Side(q, end * last), flux, end * (last + 1)); });
    each(last, BODY(int i) { face(Side(q, i), Side(q, i + 1), flux, i + 1); });
    each(
        n, BODY(int i) {
          q.x[i] -= 0.1F * (flux.x[i + 1] - flux.x[i]);
          q.y[i] -= 0.1F * (flux.y[i + 1] - flux.y[i]);
          q.z[i] -= 0.1F * (flux.z[i + 1] - flux.z[i]);
        });
  }
  int n;
  Triples fluxes;
};

/// Skips the frame, so that it needs no tests.
struct Seismic : Stepper<float> {
  explicit Seismic(int n)
      : side(n), now(framedNoise(n, 1, -1, 1)), before(framedNoise(n, 1, -1, 1)), speeds(framedNoise(n, 2, 0.1, 0.2)) {}
  const Floats& step() override {
    const int n = side, corner = seismicReach * (n + 1);
    float *u = now + corner, *other = before + corner, *speed = speeds + corner;
    eachInRows(
        n - 2 * seismicReach, n - 2 * seismicReach, BODY(int x, int y) {
          const int i = y * n + x;
          const auto ring = [&](int k) { return u[i - k] + u[i + k] + u[i - k * n] + u[i + k * n]; };
          const float curvature =
              -205.0F / 36 * u[i] + 1.6F * ring(1) - 0.2F * ring(2) + 8.0F / 315 * ring(3) - 1.0F / 560 * ring(4);
          other[i] = 2 * u[i] - other[i] + speed[i] * curvature;
        });
    std::swap(now, before);
    return now;
  }
  int side;
  Floats now, before, speeds;
};

struct Denoising : Stepper<float> {
  explicit Denoising(int n)
      : side(n), given(noise(n * n, 1)), image(noise(n * n, 1)), aheads(noise(n * n, 1)), xs(n * n), ys(n * n) {}
  const Floats& step() override {
    float *noisy = given, *u = image, *ahead = aheads, *px = xs, *py = ys;
    eachInGrid<Clamped>(
        side, 1, BODY(Cell c) {
          const float x = px[c.at] + 0.3F * (ahead[c.at + c.right] - ahead[c.at]);
          const float y = py[c.at] + 0.3F * (ahead[c.at + c.down] - ahead[c.at]);
          const float scale = reciprocalRoot(larger(1, x * x + y * y));
          px[c.at] = x * scale, py[c.at] = y * scale;
        });
    eachInGrid<Clamped>(
        side, 1, BODY(Cell c) {
          const float divergence = px[c.at] - px[c.at + c.left] + py[c.at] - py[c.at + c.up], before = u[c.at];
          u[c.at] = (before + 0.3F * divergence + 2.4F * noisy[c.at]) * (1 / 3.4F);
          ahead[c.at] = 2 * u[c.at] - before;
        });
    return image;
  }
  int side;
  Floats given, image, aheads, xs, ys;
};

/// The sum of sines comes with the update of the step before, so that each loop has one sum and one function.
struct Oscillators : Stepper<float> {
  explicit Oscillators(int n) : n(n), phases(noise(n, 1, 1, 5)), frequencies(noise(n, 2, -1, 1)), xs(n), ys(n) {
    float *phase = phases, *y = ys;
    sumOfY = start(n, phase, y);
  }
  static float start(int n, const float* phase, float* y) {
    return sumOver(n, BODY(int i) { return y[i] = sinf(phase[i]); });
  }
  bool readsResults() const override { return true; }
  const Floats& step() override {
    float *phase = phases, *frequency = frequencies, *x = xs, *y = ys;
    const float meanX = sumOver(n, BODY(int i) { return x[i] = cosf(phase[i]); }) / n, meanY = sumOfY / n;
    sumOfY = sumOver(
        n, BODY(int i) {
          const float turned = phase[i] + 0.05F * (frequency[i] + 2 * (meanY * x[i] - meanX * y[i]));
          phase[i] = turned - 6.2831853F * floorf(turned * 0.15915494F);
          return y[i] = sinf(phase[i]);
        });
    return phases;
  }
  int n;
  Floats phases, frequencies, xs, ys;
  float sumOfY = 0;
};

/// The table has a margin before it that no item can be added to, so that it needs no test.
struct Knapsack : Simulation {
  explicit Knapsack(int n) : n(n), now(std::vector<int>(margin + n, -1000)), later(now.toHost()) {}
  void step() {
    int* empty = now + margin;
    each(n, BODY(int room) { empty[room] = 0; });
    for (int item = 0; item < knapsackItems; ++item) {
      const int weight = weights[item], value = values[item];
      int *best = now + margin, *next = later + margin;
      each(
          n, BODY(int room) {
            const int without = best[room], with = best[room - weight] + value;
            next[room] = without < with ? with : without;
          });
      std::swap(now, later);
    }
  }
  void run(int steps) override {
    repeat(replay, steps, true, [this] { step(); });
  }
  std::vector<float> result() override {
    const std::vector<int> table = now.toHost();
    return {table.begin() + margin, table.end()};
  }
  int n, margin = n / 128 * 16 + 16;
  std::vector<int> weights = noise<int>(knapsackItems, 1, 1, n / 8.0), values = noise<int>(knapsackItems, 2, 1, 1000);
  Array<int> now, later;
  Replay replay;
};

struct Cloth : TripleStepper {
  explicit Cloth(int n) : TripleStepper(crumpledCloth(n)), side(n), before(crumpledCloth(n)) {}
  void step() override {
    const Triples::View p = now.view(), other = before.view();
    eachInGrid<Clamped>(
        side, 1, BODY(Cell c) {
          const float x = p.x[c.at], y = p.y[c.at], z = p.z[c.at];
          float fx = 0, fy = 0, fz = 0;
          const auto spring = [&](int at) {
            const float dx = p.x[at] - x, dy = p.y[at] - y, dz = p.z[at] - z;
            const float tension = 1 - reciprocalRoot(dx * dx + dy * dy + dz * dz + 1e-6F);
            fx += tension * dx, fy += tension * dy, fz += tension * dz;
          };
          spring(c.at + c.left), spring(c.at + c.right), spring(c.at + c.up), spring(c.at + c.down);
          other.x[c.at] = x + 0.99F * (x - other.x[c.at]) + 0.1F * fx;
          other.y[c.at] = y + 0.99F * (y - other.y[c.at]) + 0.1F * fy;
          other.z[c.at] = z + 0.99F * (z - other.z[c.at]) + 0.1F * fz;
        });
    std::swap(now, before);
  }
  int side;
  Triples before;
};

}  // namespace bench
