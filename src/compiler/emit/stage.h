// The kinds of shader. Each is in a file of its own, and nothing else in this folder tells them apart.
#pragma once

#include "compiler/emit/invocation.h"

namespace brcc::emit {

class Stage {
public:
  /// Finds the thread's position, reads its inputs, runs the kernel and stores its outputs.
  virtual void build(Invocation& invocation) const = 0;
  /// Sets the program's stage, and declares what only this stage has.
  virtual void declare(const Shader& shader, il::Program& program) const = 0;

protected:
  ~Stage() = default;
};

const Stage& pixelStage();
const Stage& computeStage();
const Stage& tiledStage();

}  // namespace brcc::emit
