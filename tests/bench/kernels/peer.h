// What the benchmark asks of the implementation that it compares with, which is a module of its own.
#pragma once

#include <cstddef>
#include <cstdint>

namespace bench {

/// Those of kernels.br, and a plain copy of `width * height` floats that measures the memory's bandwidth.
enum class Kernel : std::uint8_t {
  Copy,
  Saxpy,
  Difference,
  Advance,
  Blur,
  Convolve,
  Lookup,
  Mandelbrot,
  Nbody,
  Multiply,
  BlackScholes,
  Waves,
  Hash,
  Logistic,
  Sum,
  Scan,
};

/// The arguments of a kernel: its streams in order, the size of its domain, and its scalars.
struct Operands {
  void* a;
  void* b;
  void* result;
  int width, height;
  int count;
  float number;
};

class Peer {
public:
  virtual ~Peer() = default;
  virtual const char* name() const = 0;
  /// Null if the peer runs on the CPU.
  virtual const char* gpuName() const = 0;

  virtual void* allocate(std::size_t bytes) = 0;
  virtual void release(void* memory) = 0;
  virtual void copy(void* target, const void* source, std::size_t bytes) = 0;

  virtual void run(Kernel kernel, const Operands& operands) = 0;
  virtual void finish() {}

  /// Keeps both sides of a comparison on the CPU to one core, or frees them again.
  virtual void useOneCore(bool /*isLimited*/) {}
};

}  // namespace bench

/// Null if the peer needs a GPU and there is none.
extern "C" __attribute__((visibility("default"))) bench::Peer* makePeer();
