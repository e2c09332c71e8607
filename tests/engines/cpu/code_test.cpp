// The code that the cpu engine writes, mostly for AVX2. Its results are tested elsewhere, and would not show a lost
// optimisation.
#include <gmock/gmock.h>
#include <llvm/Analysis/LoopInfo.h>
#include <llvm/IR/Dominators.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Instructions.h>
#include <llvm/IR/Module.h>

#include "engines/cpu/kernel_of.h"
#include "runtime/engines/cpu/codegen/entry_point.h"
#include "runtime/engines/cpu/codegen/pipeline.h"
#include "runtime/engines/cpu/entry.h"

namespace brcc::cpu {
namespace {

std::vector<llvm::Instruction*> callsOf(std::vector<llvm::Instruction*> calls, llvm::StringRef name) {
  std::erase_if(calls, [&](llvm::Instruction* call) {
    return !llvm::cast<llvm::CallInst>(call)->getCalledFunction()->getName().starts_with(name);
  });
  return calls;
}

class Code : public testing::Test {
protected:
  /// The instructions of one kind, after the engine's passes.
  std::vector<llvm::Instruction*> emit(const lift::Kernel& kernel, unsigned opcode, Layout layout = {},
                                       const Target& target = avx2) {
    emitEntryPoint(module_, kernel, nullptr, target, layout);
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

TEST_F(Code, DividesConsecutiveNumbersAsOneScalar) {
  EXPECT_THAT(
      emit(kernelOf("kernel void k(uint n, out uint o<>) { o = (uint)instance().x / n; }"), llvm::Instruction::UDiv),
      testing::SizeIs(1));
}

TEST_F(Code, KeepsDoublesWholeWhereTheWaysOfLoadingMeet) {
  const auto phis = emit(kernelOf("kernel void k(double g[], out double o<>) { o = g[instance().x - 1] / 3; }", 2),
                         llvm::Instruction::PHI);
  EXPECT_TRUE(std::ranges::any_of(
      phis, [](const llvm::Instruction* phi) { return phi->getType()->getPrimitiveSizeInBits() == 64 * avx2.lanes; }));
}

TEST_F(Code, TakesTheRootAndMinimumOfDoublesWithoutRoutines) {
  EXPECT_THAT(emit(kernelOf("kernel void k(double a<>, double b<>, out double o<>) { o = sqrt(min(a, b)); }", 2),
                   llvm::Instruction::FCmp, {}, avx512),
              testing::IsEmpty());
}

TEST_F(Code, LoadsWideElementsInHalfVectors) {
  const auto loads =
      emit(kernelOf("kernel void k(float4 a<>, out float4 o<>) { o = a.wzyx; }", 4), llvm::Instruction::Load);
  const auto isHalf = [](const llvm::Instruction* load) { return load->getType()->getPrimitiveSizeInBits() == 128; };
  EXPECT_GE(std::ranges::count_if(loads, isHalf), 8);
}

TEST_F(Code, FindsTheWindowsOfABorderOnceForAllRows) {
  using enum lift::Parameter::Kind;
  lift::Kernel kernel =
      kernelOf("kernel void k(int g[][], int n, out int o<>) { o = g[instance().y][(instance().x + 1) % n]; }");
  kernel.parameters.insert(kernel.parameters.end(), {{LoopStart}, {LoopSize}});
  const auto calls = emit(kernel, llvm::Instruction::Call, {Gangs::DownColumns});
  const llvm::LoopInfo loops{llvm::DominatorTree(function())};
  const auto depthsOf = [&](llvm::StringRef name) {
    std::vector<unsigned> depths;
    for (const llvm::Instruction* call : callsOf(calls, name)) depths.push_back(loops.getLoopDepth(call->getParent()));
    return depths;
  };
  EXPECT_THAT(depthsOf("llvm.vector.reduce"), testing::ElementsAre(1, 1));
  EXPECT_THAT(depthsOf(avx2.permute), testing::ElementsAre(2, 2));
}

TEST_F(Code, TriesAnAlignedWindowBeforeSearchingForOne) {
  const auto calls = emit(kernelOf("kernel void k(int g[], int d, out int o<>) { o = g[instance().x ^ d]; }"),
                          llvm::Instruction::Call);
  const auto searches = callsOf(calls, "llvm.vector.reduce"), permutations = callsOf(calls, avx2.permute);
  ASSERT_TRUE(searches.size() == 1 && permutations.size() == 1);
  EXPECT_FALSE(llvm::DominatorTree(function()).dominates(searches[0], permutations[0]));
}

TEST_F(Code, TakesAnExactMinimumWithoutComparingOnAvx512) {
  EXPECT_THAT(emit(kernelOf("kernel void k(float a<>, float b<>, out float o<>) { o = min(a, b); }"),
                   llvm::Instruction::FCmp, {}, avx512),
              testing::IsEmpty());
}

TEST(GangSize, ShrinksAsAKernelLoadsMore) {
  const auto partsFor = [](std::string_view sum) -> unsigned {
    const lift::Kernel kernel =
        kernelOf(fmt::format("kernel void k(float g[], out float o<>) {{ int x = instance().x; o = sin({}); }}", sum));
    return candidatesFor(kernel, avx512, Room::of(avx512, 1000, 1), Choice::Gangs).layouts[0].parts;
  };
  EXPECT_EQ(partsFor("g[x]"), 4);
  EXPECT_EQ(partsFor("g[x] + g[x + 1] + g[x + 2] + g[x + 3] + g[x + 4]"), 2);
}

}  // namespace
}  // namespace brcc::cpu
