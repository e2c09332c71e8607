// Which argument sits in which slot: the one answer that the emitter, the stub and the IL's opening comment share.
// docs/bindings.md describes it for people.
#pragma once

#include "compiler/sema/tree.h"

namespace brcc::abi {

/// A scalar or vector of a parameter's value or element.
struct Field {
  const sema::Variable* parameter = nullptr;
  std::uint32_t leaf = 0;
  std::uint32_t argument = 0;  ///< The stub's push that supplies it.
};

struct Constant {
  enum class Usage : std::uint8_t {
    Value,
    StreamShape,
    BufferShape,
    ReductionFactor,
    Pitch,
    SizeBeforeResizing,
    DomainOffset,
    DomainSize
  };
  Usage usage;
  Field field;
};

/// One shader. Each runs the whole kernel and keeps its own share of the results.
struct Pass {
  std::vector<Field> outputs;
  std::vector<Field> scatters;  ///< Several are interleaved in `g[]`.
};

struct Technique {
  bool isTranslated = false;
  std::vector<Constant> constants;

  /// The slot in the constant buffer. The domain constants have no parameter. Past the last if there is no such
  /// constant.
  std::uint32_t slotOf(Constant::Usage usage, const sema::Variable* parameter = nullptr) const;
};

struct Layout {
  const sema::Function* kernel = nullptr;
  std::vector<Field> inputs;
  std::vector<Field> constantArrays;
  std::vector<Pass> passes;
  Technique plain, translated;
  const sema::Variable* leadingOutput = nullptr;  ///< Its shape is the default domain.
  bool hasDomainConstants = false;                ///< The stub pushes them last.

  std::uint32_t constantBuffer() const { return static_cast<std::uint32_t>(constantArrays.size()); }
  /// The resource of a stream's or gather's first leaf.
  std::uint32_t resourceOf(const sema::Variable& parameter) const;
};

Layout layOut(const sema::Function& kernel);

/// The lines that open a shader's text.
std::vector<std::string> describe(const Layout& layout, const Technique& technique, std::size_t pass);

}  // namespace brcc::abi
