// Loops over stencils, which `cpu` runs in bands, against the same loops on the host.
#include <algorithm>

#include "bands.h"
#include "fusion/chains/profile.h"
#include "runtime/streams.h"

namespace {

using namespace brcc::test;

constexpr int steps = 27;

/// `next(at, x, y, z)` gives an element of the next step, where `at` reads this one with clamps.
void expectLoop(const Point& shape, auto call, auto next) {
  Ints now = randomInts(countOf(shape));
  Stream<int> from = streamOf(shape, now), to = streamOf(shape);
  Point sizes = shape;
  sizes.resize(3, 1);
  const auto at = [&](int x, int y = 0, int z = 0) {
    const auto inside = [&](int coordinate, int axis) { return std::clamp<int>(coordinate, 0, sizes[axis] - 1); };
    return now[(inside(z, 2) * sizes[1] + inside(y, 1)) * sizes[0] + inside(x, 0)];
  };
  for (int step = 0; step < steps; ++step) {
    call(from, to);
    std::swap(from, to);
    Ints made(now.size());
    for (unsigned i = 0; i < made.size(); ++i) {
      const auto [x, y, z, w] = positionOf(i, shape);
      made[i] = next(at, static_cast<int>(x), static_cast<int>(y), static_cast<int>(z)) & 1023;
    }
    now = made;
  }
  EXPECT_EQ(contents(from, now.size()), now);
}

TEST(Bands, WrapAroundARing) {
  constexpr int n = 301;
  expectLoop(
      {n}, [](auto& from, auto& to) { ring(n, from, to); },
      [](auto at, int x, int, int) { return at((x + n - 3) % n) + 2 * at((x + 1) % n); });
  expectInProfile("ring*12: run in bands", "cpu");
}

TEST(Bands, WrapAroundATorus) {
  constexpr int height = 101;
  expectLoop(
      {33, height}, [](auto& from, auto& to) { torus(height, from, to); },
      [](auto at, int x, int y, int) { return at(x, (y + height - 1) % height) + 2 * at(x + 1, (y + 2) % height); });
  expectInProfile("torus*12: run in bands", "cpu");
}

TEST(Bands, AreSlabsOfACube) {
  expectLoop(
      {9, 4, 60}, [](auto& from, auto& to) { cube(from, to); },
      [](auto at, int x, int y, int z) { return at(x, y, z - 1) + 2 * at(x, y + 1, z + 1) + 3 * at(x - 1, y, z); });
  expectInProfile("cube*12: run in bands", "cpu");
}

TEST(Bands, TakeAnInteriorAndItsBorders) {
  constexpr int width = 20, height = 120;
  const auto step = [](auto& from, auto& to) {
    relax.domainOffset(uint4(1, 1, 0, 0));
    relax.domainSize(uint4(width - 2, height - 2, 1, 1));
    relax(from, to);
    for (const int x : {0, width - 1})
      border(from.domain(int2(x, 0), int2(x + 1, height)), to.domain(int2(x, 0), int2(x + 1, height)));
    border(from.domain(int2(0, 2), int2(width, 3)), to.domain(int2(0, 0), int2(width, 1)));
    border(from.domain(int2(0, height - 2), int2(width, height - 1)),
           to.domain(int2(0, height - 1), int2(width, height)));
  };
  expectLoop({width, height}, step, [](auto at, int x, int y, int) {
    if (y == 0 || y == height - 1) return at(x, y == 0 ? 2 : y - 1) + 1;
    if (x == 0 || x == width - 1) return at(x, y) + 1;
    return at(x, y - 1) + 2 * at(x, y + 1) + 3 * at(x - 1, y) + at(x + 1, y);
  });
  expectInProfile("relax, border*4, relax, border*4: run in bands", "cpu");
}

TEST(Bands, DoNotWrapAroundAPartThatClamps) {
  constexpr int width = 8, height = 120, half = height / 2;
  const auto step = [](auto& from, auto& to) {
    const int2 origin(0, 0), middle(width, half), belowMiddle(0, half), end(width, height);
    torus(height, from.domain(origin, middle), to.domain(origin, middle));
    border(from.domain(belowMiddle, end), to.domain(belowMiddle, end));
  };
  expectLoop({width, height}, step, [](auto at, int x, int y, int) {
    return y >= half ? at(x, y) + 1 : at(x, y == 0 ? half - 1 : y - 1) + 2 * at(x + 1, std::min(y + 2, half - 1));
  });
}

TEST(Bands, EndAtAGatherThatFollowsData) {
  expectLoop(
      {5, 128}, [](auto& from, auto& to) { wander(from, to); },
      [](auto at, int x, int y, int) { return at(x, at(x, y) & 127) + y; });
}

TEST(Bands, UpdateSeveralStreamsInPlace) {
  constexpr int width = 17, height = 70, count = width * height;
  Ints pressures = randomInts(count), counts(count);
  std::vector<int2> velocities(count, int2(0, 0));
  const Stream<int> p = streamOf({width, height}, pressures), c = streamOf({width, height});
  const Stream<int2> v = streamOf<int2>({width, height});
  const auto at = [](int x, int y) { return std::clamp(y, 0, height - 1) * width + std::clamp(x, 0, width - 1); };
  for (int step = 0; step < steps; ++step) {
    push(p, v, c);
    press(v, p);
    for (int i = 0; i < count; ++i) {
      velocities[i].x = (velocities[i].x + pressures[at(i % width + 1, i / width)]) & 1023;
      velocities[i].y = (velocities[i].y + pressures[at(i % width, i / width + 1)]) & 1023;
      counts[i] += velocities[i].x & 1;
    }
    for (int i = 0; i < count; ++i)
      pressures[i] =
          (pressures[i] + velocities[at(i % width - 1, i / width)].x + velocities[at(i % width, i / width - 1)].y) &
          1023;
  }
  EXPECT_EQ(contents(p, count), pressures);
  EXPECT_EQ(contents(c, count), counts);
  expectInProfile("push, press, push, press, push, press, push, press, push, press, push, press: run in bands", "cpu");
}

}  // namespace
