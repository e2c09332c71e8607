// Runs IL on the engines, beside the interpreter of the check engine.
#pragma once

#include <gtest/gtest.h>

#include <algorithm>
#include <cstring>
#include <set>
#include <string>
#include <vector>

#include "runtime/lift/module.h"

namespace brcc::test {

struct Stream {
  device::Format format;
  std::uint32_t width = 0, height = 1;
  std::uint32_t gap = 0;   ///< Elements after each row.
  std::uint32_t lead = 0;  ///< Elements before the first.
  std::string bytes;       ///< The whole buffer; `run` makes it as long as it must be.

  std::uint32_t missing = 0;  ///< From the last row, and from the buffer.

  std::size_t size() const {
    return (lead + std::size_t{width + gap} * height - (missing != 0 ? missing + gap : 0)) * format.bytes();
  }
};

template <class T>
std::string bytesOf(const std::vector<T>& values) {
  return {reinterpret_cast<const char*>(values.data()), values.size() * sizeof(T)};
}

template <class T>
std::vector<T> valuesOf(const std::string& bytes) {
  std::vector<T> values(bytes.size() / sizeof(T));
  std::memcpy(values.data(), bytes.data(), values.size() * sizeof(T));
  return values;
}

struct Rectangle {
  std::uint32_t x = 0, y = 0, width = 0, height = 0;
};

struct Job {
  std::string il;
  std::vector<Stream> inputs, outputs;
  Stream global;
  std::vector<std::vector<device::ConstantSlot>> constants;
  Rectangle pixels;
  std::uint32_t groups = 0;
  std::uint32_t gridHeight = 1, gridDepth = 1;
  std::vector<Stream> uavs;
};

/// The whole buffer of each output, then of each UAV, and then that of `g[]`.
std::vector<std::string> run(device::Device& device, const Job& job);
/// With the shader loaded already.
std::vector<std::string> run(device::Device& device, device::Program& program, const Job& job);

/// Notes what an engine does with the programs that are loaded through it.
class Watcher final : public device::Observer {
public:
  std::unique_ptr<device::Program> load(device::Device& device, const Job& job) {
    return device.load(lift::Module(job.il), {.observer = {this, [](device::Observer*) {}}});
  }
  void compiled(device::Clock::time_point) override { ++compilations; }
  void ranPass(std::string_view pass, const ir::Function&) override { passes.emplace(pass); }

  unsigned compilations = 0;
  std::set<std::string> passes;
};

/// The same from the check engine, whose reports are dropped.
std::vector<std::string> interpret(const Job& job);

/// Names the first word that differs.
testing::AssertionResult areEqual(const std::vector<std::string>& actual, const std::vector<std::string>& expected);

template <class Action>
std::string errorOf(Action action) {
  try {
    action();
  } catch (const device::Error& error) {
    return error.what();
  }
  return "no error";
}

/// Of the engines that were built: "opencl"; the name of each target of `cpu` that this machine runs, for its gangs;
/// and "threads", for `cpu` thread by thread. With `BROOK_TEST_CUDA=1`, both lists end in "cuda".
std::vector<std::string> engineNames();
/// "opencl", and "cpu" as users get it.
std::vector<std::string> oneOfEachEngine();
/// Those, and "check".
std::vector<std::string> withInterpreter(std::vector<std::string> names);
/// A new device, which reads the environment afresh.
std::unique_ptr<device::Device> openEngine(const std::string& name);

/// Runs once on each engine.
class EngineTest : public testing::TestWithParam<std::string> {
protected:
  static device::Device& engine();
};

#define INSTANTIATE_FOR(Suite, names)                                \
  INSTANTIATE_TEST_SUITE_P(Engines, Suite, testing::ValuesIn(names), \
                           [](const auto& instance) { return instance.param; })
#define INSTANTIATE_FOR_ENGINES(Suite) INSTANTIATE_FOR(Suite, engineNames())

}  // namespace brcc::test
