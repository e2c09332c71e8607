#include <fmt/format.h>

#include "compiler/abi/abi.h"

namespace brcc::abi {
namespace {

using namespace signature;

/// Such as `float4 particles[].position`.
std::string declarationOf(const KernelSignature& kernel, const Field& field) {
  const Parameter& parameter = kernel[field];
  const Leaf& leaf = parameter.element.leaves[field.leaf];
  std::string brackets = parameter.role == Role::Constant || parameter.rank() != 0 ? "" : "<>";
  for (unsigned i = 0; i < parameter.rank(); ++i) brackets += "[]";
  const bool isPositions = parameter.isVout && parameter.role == Role::InputOutput;
  return fmt::format("{} {}{}{}", leaf.type.name(), parameter.name, brackets,
                     isPositions ? " (the place of the thread's next push)" : leaf.path);
}

std::string meaningOf(const KernelSignature& kernel, const Constant& constant) {
  const auto name = [&]() -> std::string_view { return kernel[constant.field].name; };
  switch (constant.usage) {
    case Usage::Value: return declarationOf(kernel, constant.field);
    case Usage::StreamShape:
      return fmt::format("int4 size of stream {}: x, y, z, w, with 1 for those it lacks", name());
    case Usage::BufferShape: return fmt::format("int4 size of the resource that holds {}: width, height, 1, 1", name());
    case Usage::ReductionFactor: return "int4 reduction factor: the elements that each thread folds, in x, y, z, w";
    case Usage::Fold: return "int4 fold: the rows in a block, their length, the line's length or 0, and the last block";
    case Usage::Pitch: return fmt::format("int pitch of {}: elements from one row to the next", name());
    case Usage::SizeBeforeResizing:
      return fmt::format("int4 size of stream {} before it was resized to match the output", name());
    case Usage::Strides: return fmt::format("int4 strides of {}: what a step in x, y, z, w adds to an index", name());
    case Usage::Tiles: return "int4 tiles: the number of elements, those in a tile, flags, and a thread's items";
    case Usage::DomainOffset: return "int4 domain offset: the first thread's position, 0 by default";
    case Usage::DomainSize: break;
  }
  return "int4 domain size: threads in x, y, z, w; 0 means up to the end of the output";
}

std::string titleOf(const KernelSignature& kernel, const Technique& technique, std::size_t pass) {
  const std::uint32_t threads = technique.isTiled() ? technique.tileThreads() : kernel.groupSize;
  const std::string stage = threads != 0 ? fmt::format("compute shader with groups of {}", threads) : "pixel shader";
  const std::string place =
      technique.passes.size() > 1 ? fmt::format(", pass {} of {}", pass + 1, technique.passes.size()) : "";
  constexpr std::array forms{"without address translation", "with address translation", "general", "tiled", "tiled"};
  const std::string_view addressing = forms[static_cast<std::size_t>(technique.form)];
  return fmt::format("{} {}: {}, {}{}", kernel.isReduction ? "reduction" : "kernel", kernel.name, stage, addressing,
                     place);
}

}  // namespace

std::string rowOf(std::string_view slot, std::string_view meaning) { return fmt::format("  {:8} {}", slot, meaning); }

std::vector<std::string> describe(const KernelSignature& kernel, const Technique& technique, std::size_t passIndex) {
  const Pass& pass = technique.passes[passIndex];
  std::vector<std::string> lines = {titleOf(kernel, technique, passIndex)};
  const auto row = [&](std::string_view slot, std::string_view meaning) { lines.push_back(rowOf(slot, meaning)); };

  for (std::size_t i = 0; i < kernel.constantArrays.size(); ++i) {
    const Parameter& array = kernel[kernel.constantArrays[i]];
    row(fmt::format("cb{}", i),
        fmt::format("{}, which is {}{}: one slot for each {}, row by row", array.name, array.element.name,
                    bracketsOf(array.extents), array.element.isStruct() ? "field of each element" : "element"));
  }
  for (std::size_t i = 0; i < technique.constants.size(); ++i) {
    row(fmt::format("cb{}[{}]", kernel.constantArrays.size(), i), meaningOf(kernel, technique.constants[i]));
  }
  for (std::size_t i = 0; i < kernel.inputs.size(); ++i) {
    row(fmt::format("i{}", i), fmt::format("{}, resource {}", declarationOf(kernel, kernel.inputs[i]), i));
  }
  for (std::size_t i = 0; i < pass.outputs.size(); ++i)
    row(fmt::format("o{}", i), "out " + declarationOf(kernel, pass.outputs[i]));
  for (std::size_t i = 0; i < pass.scatters.size(); ++i) {
    row(pass.scatters.size() == 1 ? "g[]" : fmt::format("g[{}i+{}]", pass.scatters.size(), i),
        fmt::format("out {}, 16 bytes for each element", declarationOf(kernel, pass.scatters[i])));
  }
  for (std::size_t i = 0; i < pass.uavs.size(); ++i) {
    const auto& [field, parts, accumulation] = pass.uavs[i];
    row(fmt::format("uav{}", i),
        fmt::format("{}{}{}", kernel[field].role == Role::Input ? "" : "out ", declarationOf(kernel, field),
                    parts != 1 ? ", an element for each component" : ""));
  }
  std::size_t next = pass.uavs.size();
  for (const Field& field : pass.carries)
    row(fmt::format("uav{}", next++), fmt::format("{} before each tile", declarationOf(kernel, field)));
  if (pass.hasLog) row(fmt::format("uav{}", next), "the log of printf and assert");
  if (pass.hasGroupWords) row(fmt::format("uav{}", next), "a count of groups, and the totals of their tiles");
  return lines;
}

}  // namespace brcc::abi
