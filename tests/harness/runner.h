// Runs a compiled kernel through libbrook without a C++ compiler.
#pragma once

#include <array>
#include <cstring>
#include <vector>

#include "brook/VectorDataType.h"
#include "harness/compiler.h"
#include "runtime/binding/binding.h"

namespace brcc::harness {

/// An argument as the host lays it out.
struct Data {
  std::vector<std::byte> bytes;
  std::vector<unsigned> shape;  ///< Of a stream, x first.

  template <class T>
  static Data of(const std::vector<T>& elements, std::vector<unsigned> shape = {}) {
    const auto bytes = std::as_bytes(std::span(elements));
    return {{bytes.begin(), bytes.end()},
            shape.empty() ? std::vector{static_cast<unsigned>(elements.size())} : std::move(shape)};
  }
  template <class T>
  std::vector<T> as() const {
    std::vector<T> elements(bytes.size() / sizeof(T));
    std::memcpy(static_cast<void*>(elements.data()), bytes.data(), bytes.size());
    return elements;
  }
};

using binding::Domain;

/// `Radeon` hides the general technique, and `Translated` the plain one too. `Grouped` hides the serial one, so that a
/// CPU runs what a GPU would.
enum class Technique : std::uint8_t { RuntimesChoice, Radeon, Translated, Grouped };
inline constexpr std::array techniqueNames{"", ", as on a Radeon", ", translated", ", grouped"};

struct Run {
  std::string engine;  ///< As `BRT_RUNTIME` names it; empty for that variable's choice.
  Technique technique = Technique::RuntimesChoice;
  const void* sourceEntry = nullptr;  ///< For the engine `source`.
  std::optional<Domain> domain;
  bool scans = false;  ///< A reduction runs as an inclusive scan.
};

/// The outputs replace their arguments. Throws if a stream has an error.
void run(const signature::CompiledKernel& kernel, std::vector<Data>& arguments, const Run& how = {});

/// Takes what is written to the standard output while it lives.
class CapturedOutput {
public:
  CapturedOutput();
  CapturedOutput(const CapturedOutput&) = delete;
  CapturedOutput& operator=(const CapturedOutput&) = delete;
  ~CapturedOutput();
  std::string text() const;

private:
  int file_, original_;
};

/// The kernels of a compilation under `-p cpu`, built by the host's C++ compiler and loaded.
class SourceLibrary {
public:
  explicit SourceLibrary(const driver::Compilation& compilation);
  const void* entry(std::string_view kernel) const;

private:
  void* handle_;
};

}  // namespace brcc::harness
