#include <algorithm>
#include <stdexcept>

#include "compiler/lower/lower.h"
#include "compiler/sema/check.h"
#include "core/support/render.h"

namespace brcc::lower {
namespace {

constexpr std::string_view source =
#include "math.br.inc"
    ;

}  // namespace

struct MathLibrary::Compiled {
  SourceManager sources;
  Diagnostics diagnostics{{.areErrors = true}};
  syntax::Preprocessed text = syntax::preprocess("math.br", {std::string(source)}, {}, sources, diagnostics);
  syntax::Outline outline{text, sources};
  // Its routines want only estimates from the float intrinsics.
  sema::Module module = sema::check(outline, {}, {.isLenient = true, .fastMath = true}, diagnostics);
};

MathLibrary::MathLibrary() = default;
MathLibrary::~MathLibrary() = default;

const sema::Function& MathLibrary::routine(std::string_view name) {
  if (!compiled_) compiled_ = std::make_unique<Compiled>();
  const auto found = std::ranges::find(compiled_->module.functions, name, &sema::Function::name);
  if (compiled_->diagnostics.errorCount() != 0 || found == compiled_->module.functions.end()) {
    throw std::logic_error(
        fmt::format("no math routine {}\n{}", name, render(compiled_->diagnostics, compiled_->sources)));
  }
  return *found;
}

}  // namespace brcc::lower
