// What a shader does around its kernel.
#include "compiler/emit/addressing.h"

namespace brcc::emit {
namespace {

using ir::Op;
using sema::Storage;
using Usage = abi::Constant::Usage;

class ShaderBuilder {
public:
  ShaderBuilder(const Shader& shader, lower::MathLibrary& library, Diagnostics& diagnostics)
      : shader_(shader),
        kernel_(shader.kernel()),
        library_(library),
        diagnostics_(diagnostics),
        arguments_(kernel_.parameters.size()) {}

  ir::Function run() && {
    b_.setOrigin(kernel_.range.begin);
    const ir::Value isInside = addressing_.locateThread();
    readConstants();
    if (kernel_.isReduction) {
      reduce();
    } else if (isInside != ir::noValue && (kernel_.groupUse != nullptr || !kernel_.shared.variables.empty())) {
      mapWithSurplusThreads(isInside);
    } else {
      if (isInside != ir::noValue) b_.beginIf(isInside);
      forEach(Storage::Stream,
              [&](const sema::Variable& input, Values& words) { words = addressing_.readStream(input); });
      runKernel();
      writeOutputs();
      if (isInside != ir::noValue) b_.endIf();
    }
    return std::move(function_);
  }

private:
  template <class Visit>
  void forEach(Storage storage, Visit visit) {
    for (std::size_t i = 0; i < arguments_.size(); ++i) {
      if (kernel_.parameters[i]->storage == storage) visit(*kernel_.parameters[i], arguments_[i]);
    }
  }

  void runKernel() { lowerKernel(kernel_, arguments_, b_, addressing_, library_, diagnostics_); }

  void readConstants() {
    forEach(Storage::Value, [&](const sema::Variable& parameter, Values& words) {
      unsigned index = 0;
      for (const sema::Leaf& leaf : leavesOf(parameter.type)) {
        words.append(addressing_.constant(Usage::Value, &parameter, leaf.type.wordCount(), index++));
      }
    });
  }

  void writeOutputs() {
    const std::vector<abi::Field>& outputs = shader_.pass().outputs;
    for (std::size_t slot = 0; slot < outputs.size(); ++slot) {
      const std::size_t index =
          std::ranges::find(kernel_.parameters, outputs[slot].parameter) - kernel_.parameters.begin();
      const std::vector<sema::Leaf> leaves = leavesOf(outputs[slot].parameter->type);
      const ir::Value* words = arguments_[index].begin();
      for (std::uint32_t leaf = 0; leaf < outputs[slot].leaf; ++leaf) words += leaves[leaf].type.wordCount();
      b_.lanes(leaves[outputs[slot].leaf].type.wordCount(),
               [&](unsigned i) { return b_.access(Op::StoreOutput, slot, i, words[i]); });
    }
  }

  /// The threads beyond the domain must still reach the barriers. Their inputs are zero, and they store nothing.
  void mapWithSurplusThreads(ir::Value isInside) {
    forEach(Storage::Stream, [&](const sema::Variable& input, Values& words) {
      const std::vector<ir::Variable> element = b_.declare(Values(input.type.wordCount(), b_.i32(0)));
      b_.beginIf(isInside);
      b_.setAll(element, addressing_.readStream(input));
      b_.endIf();
      words = b_.getAll(element);
    });
    addressing_.guardStores(isInside);
    runKernel();
  }

  /// Each thread folds one block, x outermost as in brcc 1.4.1, so that sums round alike.
  void reduce() {
    const auto isInput = [](const sema::Variable* p) { return p->storage == Storage::Stream; };
    const auto isOutput = [](const sema::Variable* p) { return isCopiedBack(p->storage); };
    input_ = std::ranges::find_if(kernel_.parameters, isInput) - kernel_.parameters.begin();
    output_ = std::ranges::find_if(kernel_.parameters, isOutput) - kernel_.parameters.begin();
    const sema::Variable& input = *kernel_.parameters[input_];

    const Values factor = addressing_.constant(Usage::ReductionFactor, &input, shader_.technique.isTranslated ? 4 : 2);
    Values position = addressing_.position();
    position.resize(factor.size());
    start_ = b_.map(Op::IMul, position, factor);
    end_ = b_.map(Op::IAdd, start_, factor);
    Values first = addressing_.readElement(input, start_);
    first.resize(kernel_.parameters[output_]->type.wordCount(),
                 b_.i32(0));  // If they differ, the runtime refuses the call.
    total_ = b_.declare(first);
    Values second = start_;
    second.back() = b_.op(Op::IAdd, second.back(), b_.i32(1));
    cursor_ = b_.declare(second);
    foldDimension(0);
    arguments_[output_] = b_.getAll(total_);
    writeOutputs();
  }

  void foldDimension(std::size_t dimension) {
    const ir::Builder::Label loop = b_.beginLoop();
    const ir::Variable cursor = cursor_[dimension];
    const auto test = [&] { b_.breakIf(b_.op(Op::SGe, b_.get(cursor), end_[dimension]), loop); };
    const bool isInnermost = dimension + 1 == cursor_.size();
    if (isInnermost) {
      test();
      arguments_[input_] = addressing_.readElement(*kernel_.parameters[input_], b_.getAll(cursor_));
      arguments_[output_] = b_.getAll(total_);
      runKernel();
      b_.setAll(total_, arguments_[output_]);
    } else {
      foldDimension(dimension + 1);
      b_.set(cursor_[dimension + 1], start_[dimension + 1]);
    }
    b_.set(cursor, b_.op(Op::IAdd, b_.get(cursor), b_.i32(1)));
    if (!isInnermost) test();
    b_.endLoop();
  }

  const Shader& shader_;
  const sema::Function& kernel_;
  lower::MathLibrary& library_;
  Diagnostics& diagnostics_;
  ir::Function function_;
  lower::VectorBuilder b_{function_};
  Addressing addressing_{shader_, b_};
  std::vector<Values> arguments_;

  // Of a reduction.
  std::size_t input_ = 0, output_ = 0;
  Values start_, end_;
  std::vector<ir::Variable> total_, cursor_;
};

}  // namespace

ir::Function buildShader(const Shader& shader, lower::MathLibrary& library, Diagnostics& diagnostics) {
  return ShaderBuilder(shader, library, diagnostics).run();
}

}  // namespace brcc::emit
