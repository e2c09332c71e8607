// From the typed tree to IR. Every call is inlined.
#pragma once

#include <memory>
#include <span>

#include "compiler/lower/vector_builder.h"
#include "compiler/sema/tree.h"
#include "core/support/diagnostics.h"

namespace brcc::lower {

/// An int, uint or float.
struct Index {
  ir::Value value;
  sema::Scalar type;
};

/// Some words of one scalar or vector in an element of a gather or scatter.
struct StreamAccess {
  const sema::Variable* parameter;
  std::span<const Index> indices;  ///< x first.
  unsigned leaf;
  std::span<const unsigned> words;
};

/// On the bits of one number: an i32, or an i64, which has only `Add`, `FAdd` and `CompareExchange`.
struct Atomic {
  AtomicKind kind;
  ir::Value operand, expected;
  bool isSeen = false;  ///< The kernel's own code uses the old bits, and not just a loop that exchanges.
};

/// How a shader reaches the arrays among its kernel's parameters. That depends on its form, so the emitter supplies it.
class Environment {
public:
  virtual ~Environment() = default;
  virtual Values position() = 0;
  /// Of the element that an input stream gives this thread.
  virtual Values positionIn(const sema::Variable& stream) = 0;
  /// The four sizes of a stream, a gather or a scatter.
  virtual Values extentOf(const sema::Variable& parameter) = 0;
  virtual Values load(const StreamAccess& access) = 0;
  virtual void store(const StreamAccess& access, const Values& words) = 0;
  /// Gives the old bits.
  virtual ir::Value atomic(const StreamAccess& access, const Atomic& atomic) = 0;
  /// False for the threads that only complete a group. Their atomics and messages are dropped.
  virtual ir::Value isInDomain() = 0;
  virtual void print(std::uint32_t message, const Values& words) = 0;
  virtual void failAssertion(std::uint32_t message) = 0;
  /// Nothing if the shader has the array as a stream.
  virtual std::optional<unsigned> constantBufferOf(const sema::Variable& array) = 0;
};

/// The math routines that are written in Brook+. They are compiled when a kernel first needs one.
class MathLibrary {
public:
  MathLibrary();
  ~MathLibrary();
  const sema::Function& routine(std::string_view name);

private:
  struct Compiled;
  std::unique_ptr<Compiled> compiled_;
};

/// Builds one run of the kernel. `arguments` has the words of each parameter that is not an array, leaf after leaf, and
/// gets those of the outputs back. An empty entry stands for zeros.
void lowerKernel(const sema::Function& kernel, std::span<Values> arguments, VectorBuilder& builder,
                 Environment& environment, MathLibrary& library, Diagnostics& diagnostics);

/// One component of a subscript. One of 64 bits becomes an int, which is -1 or the largest if it is out of range.
Index asIndex(VectorBuilder& builder, ir::Value value, sema::Scalar type);

/// The index as an int, where it matters little which side of 0 a small negative float lands.
ir::Value asInteger(VectorBuilder& builder, Index index);
/// The index as an int, which is negative or huge if the index is, or is no number.
ir::Value asScatterIndex(VectorBuilder& builder, Index index);

/// Each index limited to [0, size).
Values clampIndices(VectorBuilder& builder, std::span<const Index> indices, const Values& sizes);

}  // namespace brcc::lower
