// The code that the cpu engine writes for AVX2. Its results are tested elsewhere, and would not show a lost
// optimisation.
#include <gmock/gmock.h>
#include <llvm/Analysis/LoopInfo.h>
#include <llvm/IR/Dominators.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Instructions.h>
#include <llvm/IR/Module.h>

#include "harness/compiler.h"
#include "runtime/device/shader.h"
#include "runtime/engines/cpu/codegen/compiler.h"
#include "runtime/engines/cpu/codegen/entry_point.h"
#include "runtime/engines/cpu/codegen/pipeline.h"
#include "runtime/engines/cpu/linker.h"

namespace brcc::cpu {
namespace {

lift::Kernel kernelOf(std::string_view source, std::uint8_t lanes = 1) {
  const lift::Shader shader = lift::lift(device::readShader(harness::compile(source)->kernels.at(0).general.at(0)));
  return lift::specialise(shader, {shader, device::Format{.lanes = lanes}});
}

class Code : public testing::Test {
protected:
  /// The instructions of one kind, after the engine's passes.
  std::vector<llvm::Instruction*> emit(const lift::Kernel& kernel, unsigned opcode) {
    emitEntryPoint(module_, kernel, nullptr, avx2, {});
    optimize(function());
    std::vector<llvm::Instruction*> found;
    for (llvm::Instruction& inst : llvm::instructions(function()))
      if (inst.getOpcode() == opcode) found.push_back(&inst);
    return found;
  }
  llvm::Function& function() { return *module_.getFunction(entrySymbol); }

private:
  llvm::LLVMContext context_;
  llvm::Module module_{"kernel", context_};
};

TEST_F(Code, DividesOnceInARow) {
  const auto divisions =
      emit(kernelOf("kernel void k(int n, int a<>, out int o<>) { if (a > 0) o = a + instance().y % n; }"),
           llvm::Instruction::UDiv);
  const llvm::LoopInfo loops{llvm::DominatorTree(function())};
  ASSERT_FALSE(divisions.empty());
  for (const llvm::Instruction* division : divisions) EXPECT_LE(loops.getLoopDepth(division->getParent()), 1);
}

TEST_F(Code, CanTakeARemainderWithoutDividing) {
  const auto quotients =
      emit(kernelOf("kernel void k(uint n, uint a<>, out uint o<>) { o = a % n; }"), llvm::Instruction::FPToUI);
  ASSERT_EQ(quotients.size(), 1);
  const llvm::DominatorTree dominators(function());
  EXPECT_TRUE(dominators.getNode(quotients[0]->getParent())->isLeaf());
}

TEST_F(Code, LoadsWideElementsInHalfVectors) {
  const auto loads =
      emit(kernelOf("kernel void k(float4 a<>, out float4 o<>) { o = a.wzyx; }", 4), llvm::Instruction::Load);
  const auto isHalf = [](const llvm::Instruction* load) { return load->getType()->getPrimitiveSizeInBits() == 128; };
  EXPECT_GE(std::ranges::count_if(loads, isHalf), 8);
}

TEST(WholeGangs, OverlapAtTheEndOfARowOnlyIfTheyMay) {
  using enum lift::Parameter::Kind;
  const Target target = supportedTargets().front();
  const std::uint32_t width = 7 * target.lanes;
  lift::Kernel kernel = kernelOf("kernel void k(int a<>, out int o<>) { o = a + 1; }");
  kernel.parameters.insert(kernel.parameters.end(), {{InteriorStart}, {InteriorSize}});
  const LinkedCode code = link(compile(kernel, nullptr, target, {Gangs::Whole, 4}));
  std::vector<std::uint32_t> parameters(kernel.parameters.size());
  parameters.back() = width;
  const auto runsOfEachThread = [&](std::uint32_t flags) {
    std::vector<int> counts(width);
    const std::span bytes = std::as_bytes(std::span(counts));
    const std::vector inPlace(kernel.memories.size(), MemoryBounds{bytes.data(), bytes.data() + bytes.size()});
    code.run(parameters.data(), inPlace.data(), nullptr, flags, 0, width, 0, 1);
    return counts;
  };
  EXPECT_THAT(runsOfEachThread(0), testing::Each(1));
  EXPECT_EQ(std::ranges::count(runsOfEachThread(MayRepeat), 2), target.lanes);
}

}  // namespace
}  // namespace brcc::cpu
