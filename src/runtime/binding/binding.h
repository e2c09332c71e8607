// Calls a kernel by its signature, as its C++ stub would, for callers that have no C++ compiler at hand.
#pragma once

#include <span>
#include <variant>

#include "brook/KernelDesc.h"
#include "brook/StreamData.h"
#include "core/signature/signature.h"
#include "runtime/brook/embedding.h"

namespace brcc::binding {

/// A stream of zeros on the calling thread's device. `shape` has x first.
brook::StreamData makeStream(const signature::Element& element, std::span<const unsigned> shape);

/// One whose elements are at `memory`, as `Stream<T>::wrap` makes it. `strides` count elements.
brook::StreamData wrapMemory(const void* memory, bool isWritable, const signature::Element& element,
                             std::span<const unsigned> shape, const int* strides = nullptr);

/// As `embedding::viewOf` makes it.
brook::StreamData viewOf(const brook::StreamData& stream, const signature::Element& element,
                         const embedding::Placement& placement);

/// A constant or a constant array, as the host lays it out.
using HostData = std::span<const std::byte>;
/// To reduce to a variable, give a stream of one element.
using Argument = std::variant<HostData, brook::StreamData>;

/// As `domainOffset` and `domainSize` set it.
struct Domain {
  std::array<unsigned, 4> offset{}, size{};
};

class BoundKernel {
public:
  /// `sourceEntry` is what `-p cpu` made of the kernel, for the engine `source`.
  explicit BoundKernel(const signature::CompiledKernel& kernel, const void* sourceEntry = nullptr);

  const signature::KernelSignature& signature() const { return signature_; }

  /// Takes an argument for each parameter; throws std::invalid_argument for one of the wrong kind or size. What the
  /// runtime finds wrong is an error on the outputs.
  void call(std::span<const Argument> arguments, std::optional<Domain> domain = std::nullopt) const;
  /// Runs a reduction as a scan, whose result is a stream like its input. With `first`, one element, it is exclusive.
  /// It starts afresh after each `length` elements, unless that is 0.
  void scan(std::span<const Argument> arguments, std::optional<HostData> first = std::nullopt,
            unsigned length = 0) const;

private:
  signature::KernelSignature signature_;
  brook::KernelDesc descriptor_;
  const void* sourceEntry_;
};

}  // namespace brcc::binding
