// A compute shader whose groups each work through a tile: a long run of elements, which are numbered x fastest.
#include "compiler/emit/stage.h"
#include "compiler/emit/tile_scan.h"

namespace brcc::emit {
namespace {

using ir::Op;
using ir::Value;

std::uint32_t itemsPerThread(const Shader& shader) {
  return shader.technique.roundLength / shader.technique.tileThreads;
}

class TiledShader {
public:
  explicit TiledShader(Invocation& invocation)
      : invocation_(invocation),
        shader_(invocation.shader()),
        b_(invocation.builder()),
        leading_(shader_.signature.leadingOutput),
        tile_(b_.op(Op::Group)) {
    const Values tiles = invocation.slots().constant(Usage::Tiles, leading_, 3);
    begin_ = b_.op(Op::IMul, tile_, tiles[1]);
    end_ = b_.op(Op::UMin, b_.op(Op::IAdd, begin_, tiles[1]), tiles[0]);
    isExclusive_ = b_.op(Op::INe, tiles[2], b_.i32(0));
  }

  void build() { scanReduction(); }

private:
  void scanReduction() {
    const ParameterId input = invocation_.parametersOf(Role::Input).at(0);
    invocation_.start({});
    const auto fold = [&](const Values& total, const Values& element) {
      invocation_.argument(input) = element;
      invocation_.argument(leading_) = total;
      invocation_.runKernel();
      return invocation_.argument(leading_);
    };
    run({.begin = begin_,
         .end = end_,
         .carry = carry(),
         .hasCarry = b_.op(Op::Or, isExclusive_, b_.op(Op::INe, tile_, b_.i32(0))),
         .isExclusive = isExclusive_,
         .load = [&](Value index) { return invocation_.loadElement(input, index); },
         .store = [&](Value index, const Values& result) { invocation_.storeElement(leading_, index, result); },
         .fold = fold});
  }

  Values carry() {
    Values words;
    std::uint32_t uav = shader_.pass().uavs.size();
    for (const signature::Field& field : shader_.pass().carries)
      words.append(
          invocation_.loadFromUav(uav++, tile_, shader_.signature[field].element.leaves[field.leaf].type.words()));
    return words;
  }

  void run(const TileScan& scan) {
    const std::uint32_t threads = shader_.technique.tileThreads;
    threads == 1 ? scanSerially(b_, scan) : scanAsGroup(b_, scan, threads, itemsPerThread(shader_));
  }

  Invocation& invocation_;
  const Shader& shader_;
  lower::VectorBuilder& b_;
  ParameterId leading_;
  Value tile_, begin_, end_, isExclusive_;
};

class TiledStage final : public Stage {
public:
  void build(Invocation& invocation) const override { TiledShader(invocation).build(); }

  void declare(const Shader& shader, il::Program& program) const override {
    program.stage = il::Stage::Compute;
    program.threadsPerGroup = shader.technique.tileThreads;
    if (program.threadsPerGroup == 1) return;
    const std::uint32_t elementWords = shader.kernel.parameters[shader.signature.leadingOutput]->type.wordCount();
    program.sharedArrays.push_back(
        {0, 4 * sharedWordsOfScan(program.threadsPerGroup, itemsPerThread(shader), elementWords)});
  }
};

}  // namespace

const Stage& tiledStage() {
  static constexpr TiledStage stage{};
  return stage;
}

}  // namespace brcc::emit
