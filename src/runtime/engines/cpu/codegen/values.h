// The forms in which a gang holds an IR value.
#pragma once

#include "runtime/engines/cpu/codegen/gang.h"
#include "runtime/lift/analyses/shapes.h"

namespace brcc::cpu {

/// A value that is not varying: the i-th thread has `base + stride * i` if the scalar condition `holds` is true.
struct Linear {
  llvm::Value* base = nullptr;
  llvm::Value* holds = nullptr;
  llvm::Value* halves = nullptr;  ///< For a float with a stride, twice its base as an integer, where that is at hand.
};

/// Linear forms are computed where their instruction stands. Their vectors are computed where they are first needed,
/// which is often only on the slow path of an access.
class Values {
public:
  /// `lastThread` numbers the last thread of the gang that is inside the launch; linear forms ignore those after it.
  Values(Gang& gang, const lift::Kernel& kernel, const lift::Shapes& shapes, llvm::Value* lastThread,
         bool goesDownColumn);

  void define(ir::Value value, Linear linear) { linear_[value] = linear; }
  void define(ir::Value value, Parts parts);
  /// Defines the result of an operation that only computes.
  void compute(ir::Value value);

  Linear linear(ir::Value value);
  Parts vectors(ir::Value value);

  /// Runs `emit`, whose code does not dominate what follows it.
  template <class Emit>
  void inScope(Emit emit) {
    const std::size_t mark = defined_.size();
    emit();
    for (; defined_.size() > mark; defined_.pop_back()) vectors_[defined_.back()].clear();
  }

private:
  Parts vectorOperation(const ir::Inst& inst);
  Parts laneByLane(const ir::Inst& inst);
  Parts divideConsecutive(const ir::Inst& inst);
  bool isPending(ir::Value value) const;

  Gang& g_;
  const lift::Kernel& kernel_;
  const lift::Shapes& shapes_;
  llvm::Value* lastThread_;
  bool goesDownColumn_;  ///< Then it is what differs between threads that mostly leaves the loop, and not what is
                         ///< uniform.
  std::vector<bool> isData_;
  std::vector<Linear> linear_;
  std::vector<Parts> vectors_;
  std::vector<ir::Value> defined_;
};

}  // namespace brcc::cpu
