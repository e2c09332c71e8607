// Makes a pixel shader out of copies of lifted ones, as fusion does.
#pragma once

#include <functional>

#include "core/ir/editor.h"
#include "runtime/lift/shader.h"

namespace brcc::lift {

class ShaderBuilder {
public:
  /// Sees an instruction whose operands are already the copies. Gives the value that stands for it (`noValue` if it has
  /// no result), or nothing to have it copied. It may inline other shaders.
  using Rule = std::function<std::optional<ir::Value>(const ir::Inst& inst)>;

  ShaderBuilder() { shader_.largestSide = maxElements; }

  ir::Editor& editor() { return e_; }
  ir::Value read(const Parameter& parameter) { return shader_.read(e_, parameter); }
  /// The thread's own.
  ir::Operands position();

  ir::Value clamped(ir::Value coordinate, ir::Value last);

  /// To a typed UAV of one row. An index beyond it stores nothing.
  void storeElement(std::uint32_t uav, ir::Value index, unsigned lane, ir::Value word);

  /// Runs `source` at the editor's place, with variables and arrays of its own.
  void inlineCopy(const Shader& source, const Rule& rule);
  /// Whether what was made in that block can be used at the editor's place, while a copy is being made.
  bool isInside(ir::BlockId block) const { return std::ranges::count(openBlocks_, block) != 0; }

  /// Optimised, as `lift` would give it.
  Shader finish() &&;

private:
  class Copy;

  Shader shader_;
  ir::Editor e_{shader_.function};
  std::vector<ir::BlockId> openBlocks_{ir::Function::entry};
};

}  // namespace brcc::lift
