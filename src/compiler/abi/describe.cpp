#include <fmt/core.h>

#include "compiler/abi/layout.h"

namespace brcc::abi {
namespace {

using sema::Storage;
using Usage = Constant::Usage;

/// Such as `float4 particles[].position`.
std::string declarationOf(const Field& field) {
  const sema::Variable& parameter = *field.parameter;
  const sema::Type& element = parameter.type.innermost();
  const sema::Leaf leaf = element.isStruct() ? leavesOf(element)[field.leaf] : sema::Leaf{element};
  std::string brackets = parameter.storage == Storage::Value || parameter.type.isArray() ? "" : "<>";
  for (unsigned i = 0; i < parameter.type.rank(); ++i) brackets += "[]";
  return fmt::format("{} {}{}{}", plainName(leaf.type), parameter.name, brackets, leaf.path);
}

std::string meaningOf(const Constant& constant) {
  const std::string_view name = constant.field.parameter != nullptr ? constant.field.parameter->name : "";
  switch (constant.usage) {
    case Usage::Value: return declarationOf(constant.field);
    case Usage::StreamShape: return fmt::format("int4 size of stream {}: x, y, z, w, with 1 for those it lacks", name);
    case Usage::BufferShape: return fmt::format("int4 size of the resource that holds {}: width, height, 1, 1", name);
    case Usage::ReductionFactor: return "int4 reduction factor: the elements that each thread folds, in x, y, z, w";
    case Usage::Pitch: return fmt::format("int pitch of {}: elements from one row to the next", name);
    case Usage::SizeBeforeResizing:
      return fmt::format("int4 size of stream {} before it was resized to match the output", name);
    case Usage::DomainOffset: return "int4 domain offset: the first thread's position, 0 by default";
    case Usage::DomainSize: break;
  }
  return "int4 domain size: threads in x, y, z, w; 0 means up to the end of the output";
}

}  // namespace

std::vector<std::string> describe(const Layout& layout, const Technique& technique, std::size_t passIndex) {
  const sema::Function& kernel = *layout.kernel;
  const Pass& pass = layout.passes[passIndex];
  std::vector<std::string> lines = {fmt::format(
      "{} {}: {}, {} address translation{}", kernel.isReduction ? "reduction" : "kernel", kernel.name,
      kernel.groupSize != 0 ? fmt::format("compute shader with groups of {}", kernel.groupSize) : "pixel shader",
      technique.isTranslated ? "with" : "without",
      layout.passes.size() > 1 ? fmt::format(", pass {} of {}", passIndex + 1, layout.passes.size()) : "")};
  const auto row = [&](std::string_view slot, std::string_view meaning) {
    lines.push_back(fmt::format("  {:8} {}", slot, meaning));
  };

  for (std::size_t i = 0; i < layout.constantArrays.size(); ++i) {
    const sema::Variable& array = *layout.constantArrays[i].parameter;
    row(fmt::format("cb{}", i),
        fmt::format("{}, which is {}: one slot for each {}, row by row", array.name, plainName(array.type),
                    array.type.innermost().isStruct() ? "field of each element" : "element"));
  }
  for (std::size_t i = 0; i < technique.constants.size(); ++i) {
    row(fmt::format("cb{}[{}]", layout.constantBuffer(), i), meaningOf(technique.constants[i]));
  }
  for (std::size_t i = 0; i < layout.inputs.size(); ++i) {
    row(fmt::format("i{}", i), fmt::format("{}, resource {}", declarationOf(layout.inputs[i]), i));
  }
  for (std::size_t i = 0; i < pass.outputs.size(); ++i)
    row(fmt::format("o{}", i), "out " + declarationOf(pass.outputs[i]));
  for (std::size_t i = 0; i < pass.scatters.size(); ++i) {
    row(pass.scatters.size() == 1 ? "g[]" : fmt::format("g[{}i+{}]", pass.scatters.size(), i),
        fmt::format("out {}, 16 bytes for each element", declarationOf(pass.scatters[i])));
  }
  return lines;
}

}  // namespace brcc::abi
