// A whole program of many steps, and the data that each of its versions starts from.
#pragma once

#include <cmath>
#include <cstdint>
#include <map>
#include <memory>
#include <string_view>
#include <vector>

namespace bench {

class Simulation {
public:
  virtual ~Simulation() = default;
  /// Takes an even number of steps, and returns when they are done.
  virtual void run(int steps) = 0;
  virtual std::vector<float> result() = 0;
};

/// What a peer's module gives.
class Simulations {
public:
  virtual ~Simulations() = default;
  virtual const char* name() const = 0;
  virtual bool isOnGpu() const = 0;
  /// `size` is a side or a count, as the table in main.cpp has it.
  virtual std::unique_ptr<Simulation> make(std::string_view program, int size) const = 0;
};

/// Each program by its name, to be made for a size.
using Makers = std::map<std::string_view, std::unique_ptr<Simulation> (*)(int)>;
Makers tunedInBrook();
Makers heldOutInBrook();

/// Random numbers in [low, high), the same for each seed.
template <class T = float>
std::vector<T> noise(std::size_t count, std::uint32_t seed, double low = 0, double high = 1) {
  std::vector<T> values(count);
  std::uint64_t state = seed;
  for (T& value : values) {
    state = state * 6364136223846793005 + 1442695040888963407;
    value = static_cast<T>(low + (high - low) * static_cast<double>(state >> 41) / (1 << 23));
  }
  return values;
}

/// Each node has between 4 and 12 edges, from anywhere.
struct Graph {
  explicit Graph(int nodes) : starts(1) {
    for (const int degree : noise<int>(nodes, 1, 4, 13)) starts.push_back(starts.back() + degree);
    sources = noise<int>(starts.back(), 2, 0, nodes);
  }
  std::vector<int> starts, sources;
};

inline constexpr int solverIterations = 20, coarsestSide = 16, fftLength = 1024, particlesInCell = 8, clusters = 16;

/// As pairs of floats. Those for a pass that joins transforms of length n start at pair n.
inline std::vector<float> rootsOfUnity() {
  std::vector<float> roots(2);
  for (int span = 1; span < fftLength; span *= 2) {
    for (int k = 0; k < span; ++k)
      for (const double part : {std::cos(M_PI * k / span), -std::sin(M_PI * k / span)}) roots.push_back(part);
  }
  return roots;
}

/// Four floats for each: a position in a grid of that side, and a velocity. They start in the order of their cells.
inline std::vector<float> scatteredParticles(int side) {
  std::vector<float> particles = noise(std::size_t{4} * side * side * particlesInCell, 1, -0.05, 0.05);
  for (std::size_t i = 0; i < particles.size(); i += 4) {
    const std::size_t cell = i / 4 / particlesInCell, row = cell / side;
    particles[i] = 9 * particles[i] + 0.5F + static_cast<float>(cell % side);
    particles[i + 1] = 9 * particles[i + 1] + 0.5F + static_cast<float>(row);
  }
  return particles;
}

/// Three floats for each cell: a gas at rest, of uneven density and energy.
inline std::vector<float> unevenGas(int cells) {
  std::vector<float> gas = noise(std::size_t{3} * cells, 1, 1, 2);
  for (std::size_t i = 1; i < gas.size(); i += 3) gas[i] = 0;
  return gas;
}

inline constexpr int seismicReach = 4, knapsackItems = 32;

/// A square of noise, in a frame of zeros that no wave enters.
inline std::vector<float> framedNoise(int side, std::uint32_t seed, double low, double high) {
  std::vector<float> values = noise(static_cast<std::size_t>(side) * side, seed, low, high);
  const auto isInFrame = [&](int i) { return i < seismicReach || i >= side - seismicReach; };
  for (int i = 0; i < side * side; ++i)
    if (isInFrame(i % side) || isInFrame(i / side)) values[i] = 0;
  return values;
}

/// Three floats for each point of a square, which lies near its place in a grid.
inline std::vector<float> crumpledCloth(int side) {
  std::vector<float> points = noise(std::size_t{3} * side * side, 1, -0.2, 0.2);
  for (std::size_t i = 0; i < points.size(); i += 3) {
    const std::size_t column = i / 3 % side, row = i / 3 / side;
    points[i] += static_cast<float>(column);
    points[i + 1] += static_cast<float>(row);
  }
  return points;
}

}  // namespace bench

/// Null if the peer needs a GPU and there is none.
extern "C" __attribute__((visibility("default"))) bench::Simulations* makeSimulations();
