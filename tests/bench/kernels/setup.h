// Builds a trial of ordinary.br: each stream gets a twin in the peer's memory.
#pragma once

#include <random>

#include "bench/kernels/workloads.h"

namespace bench {

/// Innermost first.
using Sizes = std::vector<unsigned>;

class Setup final : public Trial {
public:
  explicit Setup(Peer& peer) : peer_(peer) {}
  ~Setup() override {
    for (const Operand& operand : call_.operands) peer_.release(operand.data);
  }

  /// In [0, limit).
  unsigned below(unsigned limit) { return random_() % limit; }

  /// A stream of `T`, whose lanes are `Lane`s. The peer's kernel gets the streams in the order that they are made.
  template <class T, class Lane = T>
  brook::Stream<T> stream(Sizes sizes, const std::type_identity_t<std::function<Lane(unsigned)>>& laneAt = {}) {
    brook::Stream<T> stream(sizes.size(), sizes.data());
    sizes.resize(3, 1);
    Operand operand{nullptr, nullptr, static_cast<int>(sizes[0]), static_cast<int>(sizes[1]),
                    static_cast<int>(sizes[2])};
    operand.bytes = operand.count() * sizeof(T);
    const auto lanes = std::make_shared<std::vector<Lane>>(operand.bytes / sizeof(Lane));
    for (unsigned i = 0; laneAt && i < lanes->size(); ++i) (*lanes)[i] = laneAt(i);
    operand.host = lanes->data();
    operand.data = peer_.allocate(operand.bytes);
    stream.read(operand.host);
    peer_.copy(operand.data, operand.host, operand.bytes);
    call_.operands.push_back(operand);
    hostCopies_.push_back(lanes);
    finish_ = [stream]() mutable { stream.finish(); };
    difference_ = [this, stream, operand] { return differenceOf<Lane>(stream, peer_, operand.data, operand.bytes); };
    return stream;
  }

  /// Lanes are random in [low, high).
  template <class T, class Lane = T>
  brook::Stream<T> random(const Sizes& sizes, double low, double high) {
    std::uniform_real_distribution lanes(low, high);
    return stream<T, Lane>(sizes, [&](unsigned) { return static_cast<Lane>(lanes(random_)); });
  }

  /// What the `number`-th stream was filled from.
  void* hostData(unsigned number) const { return call_[number].host; }

  /// `launch` writes the stream that was made last. `count` is the one argument that the peer cannot tell from sizes.
  void compare(std::string_view kernel, std::function<void()> launch, unsigned count = 0) {
    call_.kernel = kernel;
    call_.count = static_cast<int>(count);
    launch_ = std::move(launch);
  }

  void runBrook(int times) override {
    for (int i = 0; i < times; ++i) launch_();
    finish_();
  }
  void runPeer(int times) override {
    for (int i = 0; i < times; ++i) peer_.call(call_);
    peer_.finish();
  }
  double difference() override { return difference_(); }
  std::size_t bytes() const override {
    std::size_t total = 0;
    for (const Operand& operand : call_.operands) total += operand.bytes;
    return total;
  }

private:
  Peer& peer_;
  std::mt19937 random_;
  Call call_;
  std::function<void()> launch_, finish_;
  std::function<double()> difference_;
  std::vector<std::shared_ptr<void>> hostCopies_;
};

/// The peer may contract multiplies and adds, and sum in another order, where there is a `tolerance`.
inline Workload workloadOf(Peer& peer, std::string name, std::function<void(Setup&)> prepare, double tolerance) {
  return {std::move(name), false, tolerance, [&peer, prepare = std::move(prepare)] {
            auto setup = std::make_unique<Setup>(peer);
            prepare(*setup);
            return setup;
          }};
}

}  // namespace bench
