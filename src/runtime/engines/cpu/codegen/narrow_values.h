// The code for the values that layouts/narrow_lanes.h finds. Each is one vector for the whole gang, which LLVM splits.
//
// The same values are also emitted as words, and that code is dropped unless something else needs it.
#pragma once

#include "runtime/engines/cpu/codegen/values.h"
#include "runtime/engines/cpu/layouts/narrow_lanes.h"

namespace brcc::cpu {

class NarrowValues {
public:
  NarrowValues(Gang& gang, Values& values, const lift::Kernel& kernel, const lift::Shapes& shapes);

  bool has(ir::Value value) const { return lanes_.isNarrow(value); }

  /// For a load, from a vector of its channels.
  void define(ir::Value load, llvm::Value* channels, device::Channel channel);
  /// Does nothing for an operation that is not narrow.
  void compute(ir::Value value);

  /// What a store stores, as a vector of `channel`, or as words whose high bits may be anything.
  llvm::Value* stored(ir::Value store, llvm::Type* channel);
  Parts storedWords(ir::Value store);

private:
  llvm::Value* vectorOf(ir::Value value, std::optional<lift::Range> limits = {});
  llvm::Value* operation(const ir::Inst& inst);
  llvm::Value* onWholeOperands(const ir::Inst& inst);
  llvm::Value* idiom(Idiom idiom);

  Gang& g_;
  Values& values_;
  const ir::Function& f_;
  NarrowLanes lanes_;
  llvm::Type* type_;
  std::vector<llvm::Value*> vectors_;  ///< By value. A condition is all ones or zero.
};

}  // namespace brcc::cpu
