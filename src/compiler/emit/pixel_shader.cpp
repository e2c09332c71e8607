// A pixel shader: one thread for each pixel of the leading output, which gives that pixel's element of each output.
#include "compiler/emit/reduction.h"
#include "compiler/emit/stage.h"

namespace brcc::emit {
namespace {

using ir::Op;
using ir::Value;

class PixelShader {
public:
  explicit PixelShader(Invocation& invocation)
      : invocation_(invocation), shader_(invocation.shader()), slots_(invocation.slots()), b_(invocation.builder()) {}

  void build() {
    const Values position = invocation_.addressing().positionOfPixel(coordinates(Op::Pixel));
    // Otherwise the launch is the domain, or only pixels of padding lie outside it.
    const bool testsDomain = shader_.technique.keepsToDomain() && !isGeneral();
    const Value isInside = testsDomain ? isInDomain(position) : ir::noValue;
    invocation_.start(position);

    if (testsDomain) b_.beginIf(isInside);
    if (shader_.signature.isReduction) {
      isGeneral() ? foldAlongLine(invocation_) : foldBlock(invocation_);
    } else {
      readInputs();
      invocation_.runKernel();
    }
    writeOutputs();
    if (testsDomain) b_.endIf();
  }

private:
  bool isGeneral() const { return shader_.technique.isGeneral(); }

  Values coordinates(Op op) {
    return b_.lanes(isGeneral() ? 4 : 2, [&](unsigned lane) { return b_.access(op, 0, lane); });
  }
  Values ownTexel() { return coordinates(isGeneral() ? Op::Pixel : Op::PixelCentre); }

  Value isInDomain(const Values& position) {
    const Values relative = b_.map(Op::ISub, position, slots_.domainOffset(position.size()));
    const Values size = slots_.domainSize(position.size());
    return b_.reduce(Op::And, b_.map(Op::ULt, relative, size));
  }

  void readInputs() {
    for (const ParameterId input : invocation_.parametersOf(Role::Input)) {
      // Beside a scatter an input may have any shape; otherwise it is laid out as the outputs are.
      const Values texel = shader_.technique.slotOf(Usage::BufferShape, input)
                               ? invocation_.addressing().texelNear(input, invocation_.position())
                               : ownTexel();
      invocation_.argument(input) = slots_.readTexel(input, texel);
    }
    for (const ParameterId output : invocation_.parametersOf(Role::InputOutput))
      invocation_.argument(output) = slots_.readTexel(output, ownTexel());
  }

  Values wordsOf(const signature::Field& output) {
    const std::vector<signature::Leaf>& leaves = shader_.signature[output].element.leaves;
    const Value* words = invocation_.argument(output.parameter).begin();
    for (std::uint32_t leaf = 0; leaf < output.leaf; ++leaf) words += leaves[leaf].type.words();
    return Values(words, words + leaves[output.leaf].type.words());
  }

  void writeOutputs() {
    std::uint32_t slot = 0;
    for (const signature::Field& output : shader_.pass().outputs) {
      const Values words = wordsOf(output);
      b_.lanes(words.size(), [&](unsigned i) { return b_.access(Op::StoreOutput, slot, i, words[i]); });
      ++slot;
    }
    for (const signature::Uav& uav : shader_.pass().uavs)
      if (!shader_.signature.isRandomAccess(uav.field)) invocation_.storeOwn(uav, wordsOf(uav.field));
  }

  Invocation& invocation_;
  const Shader& shader_;
  Slots& slots_;
  lower::VectorBuilder& b_;
};

class PixelStage final : public Stage {
public:
  void build(Invocation& invocation) const override { PixelShader(invocation).build(); }

  void declare(const Shader& shader, il::Program& program) const override {
    program.stage = il::Stage::Pixel;
    for (std::uint32_t i = 0; i < shader.pass().outputs.size(); ++i) program.outputs.push_back({i});
  }
};

}  // namespace

const Stage& pixelStage() {
  static constexpr PixelStage stage{};
  return stage;
}

}  // namespace brcc::emit
