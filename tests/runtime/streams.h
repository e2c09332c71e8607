// What the tests of the host API share.
#pragma once

#include <gmock/gmock.h>

#include <array>
#include <numeric>
#include <random>

#include "brook/Device.h"
#include "brook/brook.h"
#include "harness/environment.h"

namespace brcc::test {

using testing::ElementsAre;
using testing::HasSubstr;
using Ints = std::vector<int>;
/// A size or a position, x first.
using Point = std::vector<unsigned>;

inline unsigned countOf(const Point& shape) {
  return std::accumulate(shape.begin(), shape.end(), 1U, std::multiplies());
}

inline std::array<unsigned, 4> positionOf(unsigned index, const Point& shape) {
  std::array<unsigned, 4> position{};
  for (unsigned i = 0; i < shape.size(); index /= shape[i++]) position[i] = index % shape[i];
  return position;
}

inline bool isInside(const std::array<unsigned, 4>& position, const Point& start, const Point& end) {
  for (unsigned i = 0; i < start.size(); ++i)
    if (position[i] < start[i] || position[i] >= end[i]) return false;
  return true;
}

inline Ints randomInts(unsigned count) {
  std::mt19937 random(count);
  Ints values(count);
  for (int& value : values) value = static_cast<int>(random() % 2001) - 1000;
  return values;
}

template <class T = int>
Stream<T> streamOf(const Point& shape, const std::vector<T>& values = {}) {
  Stream<T> stream(shape.size(), shape.data());
  if (!values.empty()) stream.read(values.data());
  return stream;
}

template <class T>
std::vector<T> contents(const Stream<T>& stream, unsigned count) {
  std::vector<T> values(count);
  stream.write(values.data());
  EXPECT_EQ(stream.error(), BR_NO_ERROR) << stream.errorLog();
  return values;
}

template <class T>
void expectError(const Stream<T>& stream, BRerror code, const char* text) {
  EXPECT_EQ(stream.error(), code);
  EXPECT_THAT(stream.errorLog(), HasSubstr(text));
}

struct Variable {
  Variable(const char* name, const char* value) : name(name) { brcc::test::setVariable(name, value); }
  ~Variable() { brcc::test::setVariable(name, nullptr); }
  const char* name;
};

struct Engine {
  explicit Engine(const char* name) { old = useDevices(getDevices(name, &count), 1, &count); }
  ~Engine() { useDevices(old, count); }
  unsigned count = 0;
  Device* old;
};

}  // namespace brcc::test
