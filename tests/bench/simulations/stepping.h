// What the host code of the programs in Brook+ shares.
#pragma once

#include <stdexcept>
#include <utility>

#include "bench/simulations/simulation.h"
#include "brook/Stream.h"

namespace bench {

using brook::Stream;
using Floats = Stream<float>;

template <class T = float, class Lane = float>
Stream<T> randomIn(const typename Stream<T>::Shape& shape, std::uint32_t seed, double low = 0, double high = 1) {
  const Stream<T> stream(shape);
  stream.read(noise<Lane>(stream.size() * sizeof(T) / sizeof(Lane), seed, low, high).data());
  return stream;
}

template <class T>
Stream<T> streamOf(const std::vector<T>& elements) {
  const Stream<T> stream(elements.size());
  stream.read(elements);
  return stream;
}

template <class T>
constexpr std::size_t bytesOf(const Stream<T>& /*stream*/) {
  return sizeof(T);
}

/// `step` gives the stream that holds the result.
template <class Lane = float, class Step>
std::unique_ptr<Simulation> stepping(Step step) {
  class Stepper final : public Simulation {
  public:
    explicit Stepper(Step step) : step_(std::move(step)) {}
    void run(int steps) override {
      for (int i = 0; i < steps; ++i) result_ = step_();
      if (!result_.finish()) throw std::runtime_error(result_.errorLog());
    }
    std::vector<float> result() override {
      std::vector<Lane> lanes(result_.size() * bytesOf(result_) / sizeof(Lane));
      result_.write(lanes.data());
      return {lanes.begin(), lanes.end()};
    }

  private:
    std::invoke_result_t<Step> result_;
    Step step_;
  };
  return std::make_unique<Stepper>(std::move(step));
}

}  // namespace bench
