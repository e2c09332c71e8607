// What the benchmark asks of the implementation that it compares with, which is a module of its own.
#pragma once

#include <cstddef>
#include <cstdint>
#include <stdexcept>
#include <string_view>
#include <vector>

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

/// A stream of ordinary.br in the peer's memory. It becomes the pointer that a kernel wants.
struct Operand {
  void* data;
  void* host;  ///< What it was filled from.
  int width, height, depth;
  std::size_t bytes = 0;

  int count() const { return width * height * depth; }
  template <class T>
  operator T*() const {
    return static_cast<T*>(data);
  }
};

struct Call {
  std::string_view kernel;
  std::vector<Operand> operands;
  int count = 0;

  const Operand& operator[](std::size_t number) const { return operands[number]; }
};

/// The kernels of kernels.br, of ordinary.br, or of primitives.br.
enum class Suite : std::uint8_t { Dense, Ordinary, Primitives };

class Peer {
public:
  virtual ~Peer() = default;
  virtual const char* name() const = 0;
  /// Null if the peer runs on the CPU.
  virtual const char* gpuName() const = 0;

  virtual void* allocate(std::size_t bytes) = 0;
  virtual void release(void* memory) = 0;
  virtual void copy(void* target, const void* source, std::size_t bytes) = 0;

  /// A peer has `run` for the one, or `call` for the others.
  virtual Suite suite() const { return Suite::Dense; }
  virtual void run(Kernel /*kernel*/, const Operands& /*operands*/) { throw std::logic_error("no dense kernels"); }
  virtual void call(const Call& /*call*/) { throw std::logic_error("no ordinary kernels"); }
  virtual void finish() {}

  /// Keeps both sides of a comparison on the CPU to one core, or frees them again.
  virtual void useOneCore(bool /*isLimited*/) {}
};

}  // namespace bench

/// Null if the peer needs a GPU and there is none.
extern "C" __attribute__((visibility("default"))) bench::Peer* makePeer();
