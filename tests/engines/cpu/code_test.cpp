// The code that the cpu engine writes, mostly for AVX2. Its results are tested elsewhere, and would not show a lost
// optimisation.
#include <gmock/gmock.h>
#include <llvm/Analysis/LoopInfo.h>
#include <llvm/IR/Dominators.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Instructions.h>
#include <llvm/IR/Module.h>

#include "core/ir/reader.h"
#include "engines/cpu/kernel_of.h"
#include "runtime/engines/cpu/codegen/compiler.h"
#include "runtime/engines/cpu/codegen/entry_point.h"
#include "runtime/engines/cpu/codegen/pipeline.h"
#include "runtime/engines/cpu/entry.h"
#include "runtime/engines/cpu/layouts/flattening.h"
#include "runtime/engines/cpu/layouts/narrow_lanes.h"
#include "runtime/lift/passes/interior.h"
#include "runtime/lift/passes/loop_versions.h"
#include "runtime/lift/passes/unrolling.h"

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
                                       const Target& target = avx2, const lift::Kernel* border = nullptr) {
    emitEntryPoint(module_, kernel, border, target, layout);
    optimize(function());
    std::vector<llvm::Instruction*> found;
    for (llvm::Instruction& inst : llvm::instructions(function()))
      if (inst.getOpcode() == opcode) found.push_back(&inst);
    return found;
  }
  /// Those of that many bits, from streams.
  std::size_t countLoads(const lift::Kernel& kernel, unsigned bits) {
    return std::ranges::count_if(emit(kernel, llvm::Instruction::Load), [&](const llvm::Instruction* load) {
      return load->getType()->getPrimitiveSizeInBits() == bits && llvm::cast<llvm::LoadInst>(load)->getAlign() == 1;
    });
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
      emit(kernelOf("kernel void k(uint n<>, uint a<>, out uint o<>) { o = a % n; }"), llvm::Instruction::FPToUI);
  ASSERT_EQ(quotients.size(), 1);
  const llvm::DominatorTree dominators(function());
  EXPECT_TRUE(dominators.getNode(quotients[0]->getParent())->isLeaf());
}

TEST_F(Code, DividesConsecutiveNumbersAsOneScalar) {
  const auto divisions =
      emit(kernelOf("kernel void k(uint n, out uint o<>) { o = (uint)instance().x / n; }"), llvm::Instruction::UDiv);
  EXPECT_EQ(std::ranges::count_if(divisions, [](const llvm::Value* each) { return each->getType()->isIntegerTy(32); }),
            1);
}

TEST_F(Code, DividesByASharedDivisorWithoutDoubles) {
  EXPECT_THAT(emit(kernelOf("kernel void k(uint n, uint a<>, out uint o<>) { o = a / n; }"), llvm::Instruction::FPToUI),
              testing::IsEmpty());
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
  EXPECT_GE(countLoads(kernelOf("kernel void k(float4 a<>, out float4 o<>) { o = a.wzyx; }", 4), 128), 8);
}

TEST_F(Code, LoadsDoublesInWholeVectors) {
  EXPECT_EQ(countLoads(kernelOf("kernel void k(double a<>, out double o<>) { o = a / 3; }", 2), 64 * avx2.lanes), 1);
}

TEST_F(Code, StoresDoublesWithoutTakingThemApart) {
  const auto calls =
      emit(kernelOf("kernel void k(out double o<>) { o = instance().x / 3.0L; }", 2), llvm::Instruction::Call);
  // A fence marks each shuffle of half vectors.
  EXPECT_THAT(callsOf(calls, "llvm.arithmetic.fence"), testing::IsEmpty());
}

TEST_F(Code, GathersEachElementOfSeveralWordsInOneLoad) {
  EXPECT_EQ(countLoads(kernelOf("kernel void k(float3 g[], int3 i<>, out float3 o<>) { o = g[i.x]; }", 3), 96),
            avx2.lanes);
}

TEST_F(Code, LoadsFourStepsOfAWalkAtOnce) {
  lift::Kernel kernel = kernelOf(R"(kernel void k(float g[][], int n, out float o<>) {
                                      o = 0; for (int j = 0; j < n; ++j) o += g[instance().x][j]; })");
  const Candidates candidates = candidatesFor(kernel, avx2, Room::of(avx2, 1000, 1), Choice::Best);
  EXPECT_TRUE(std::ranges::any_of(candidates.layouts, &Layout::isBatched));
  lift::addUncheckedLoops(kernel, lift::Loops::AlsoUnchecked);
  EXPECT_EQ(countLoads(kernel, 128), (16 + 8 + 4) / 4 * avx2.lanes);
}

TEST_F(Code, FindsTheStartOfARowOutsideItsLoop) {
  const auto addresses =
      emit(kernelOf("kernel void k(int a<>, out int o<>) { o = a + 1; }"), llvm::Instruction::GetElementPtr);
  const llvm::LoopInfo loops{llvm::DominatorTree(function())};
  EXPECT_EQ(
      std::ranges::count_if(addresses,
                            [&](const llvm::Instruction* address) {
                              return loops.getLoopDepth(address->getParent()) == 1 &&
                                     llvm::cast<llvm::GetElementPtrInst>(address)->getSourceElementType()->isArrayTy();
                            }),
      2);
}

TEST_F(Code, FindsTheWindowsOfABorderOnceForAllRows) {
  using enum lift::Parameter::Kind;
  lift::Kernel kernel = kernelOf(R"(kernel void k(int g[][], int n, inout int o<>) {
                                      if (o > 0) o = g[instance().y][(instance().x + 1) % n]; })");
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

TEST_F(Code, FindsThePatternOfAButterflyOnceForAllItsVectors) {
  const auto calls = emit(
      kernelOf("kernel void k(int g[], int d, out int o<>) { int x = instance().x; o = g[(x >> 1 & -d) + (x & d)]; }"),
      llvm::Instruction::Call);
  const llvm::LoopInfo loops{llvm::DominatorTree(function())};
  const auto searches = callsOf(calls, "llvm.vector.reduce.umax");
  ASSERT_FALSE(searches.empty());
  for (const llvm::Instruction* search : searches) EXPECT_LE(loops.getLoopDepth(search->getParent()), 1);
}

TEST_F(Code, ScattersTheRunsOfAButterflyAsVectors) {
  lift::Kernel kernel{.memories = {{lift::Space::Uav, 0, {.lanes = 1}}}};
  kernel.parameters.resize(2);
  kernel.function = ir::read(R"(%mask: i32 = parameter #0
                                %size: i32 = parameter #1
                                %x: i32 = pixel.x
                                %start: i32 = and %x, %mask
                                %index: i32 = iadd %start, %x
                                %isValid: bool = ult %index, %size
                                store #0.x %index, %isValid, %x)");
  const auto stores = emit(kernel, llvm::Instruction::Store);
  EXPECT_TRUE(std::ranges::any_of(stores, [](const llvm::Instruction* store) {
    return store->getOperand(0)->getType()->isVectorTy() && llvm::cast<llvm::StoreInst>(store)->getAlign() == 1;
  }));
}

TEST_F(Code, RunsWhatFullGangsLeaveOfTheInteriorWithoutTheBordersTests) {
  using enum lift::Parameter::Kind;
  lift::Kernel interior = kernelOf("kernel void k(float a<>, out float o<>) { o = sqrt(a); }");
  interior.parameters.insert(interior.parameters.end(), {{InteriorStart}, {InteriorSize}, {LoopStart}, {LoopSize}});
  lift::Kernel border = kernelOf("kernel void k(float a<>, out float o<>) { o = a; }");
  lift::joinTables(interior, border);
  EXPECT_THAT(callsOf(emit(interior, llvm::Instruction::Call, {Gangs::Whole, 4}, avx2, &border), "llvm.sqrt"),
              testing::SizeIs(4 + 1));
}

TEST_F(Code, DoesConsecutiveAtomicsInOneLoop) {
  const auto sums = emit(kernelOf(R"(kernel void k(float a<>, int i<>, float b<>, out float g[]) {
                                       atomicAdd(g[i], a); atomicAdd(g[i + 1], b); atomicAdd(g[i + 2], a); })"),
                         llvm::Instruction::FAdd);
  std::map<const llvm::BasicBlock*, unsigned> byBlock;
  for (const llvm::Instruction* sum : sums) ++byBlock[sum->getParent()];
  EXPECT_THAT(byBlock, testing::Contains(testing::Pair(testing::_, 3 * avx2.lanes)));
}

TEST_F(Code, TakesAnExactMinimumWithoutComparingOnAvx512) {
  EXPECT_THAT(emit(kernelOf("kernel void k(float a<>, float b<>, out float o<>) { o = min(a, b); }"),
                   llvm::Instruction::FCmp, {}, avx512),
              testing::IsEmpty());
}

TEST_F(Code, DividesBytesInOneVectorForTheWholeGang) {
  const lift::Kernel kernel =
      kernelOf("kernel void k(uchar a<>, uchar b<>, out uchar o<>) { o = (a + b) / 9; }", 1, device::Channel::UInt8);
  const auto quotients = emit(kernel, llvm::Instruction::UDiv, {Gangs::InRows, 4});
  ASSERT_THAT(quotients, testing::SizeIs(1));
  EXPECT_EQ(quotients[0]->getType(), llvm::FixedVectorType::get(llvm::Type::getInt16Ty(function().getContext()), 32));
  // That is how words are divided.
  const auto multipliesPairs = [](const llvm::Instruction& inst) {
    return inst.getOpcode() == llvm::Instruction::Mul && inst.getType()->isVectorTy() &&
           inst.getType()->getScalarSizeInBits() == 64;
  };
  EXPECT_TRUE(llvm::none_of(llvm::instructions(function()), multipliesPairs));
}

TEST_F(Code, LoadsFallingIndicesAsReversedVectors) {
  const auto shuffles = emit(kernelOf("kernel void k(float g[], int t, out float o<>) { o = g[t - instance().x]; }"),
                             llvm::Instruction::ShuffleVector);
  EXPECT_TRUE(std::ranges::any_of(shuffles, [](const llvm::Instruction* shuffle) {
    return llvm::cast<llvm::ShuffleVectorInst>(shuffle)->isReverse();
  }));
}

TEST_F(Code, PrefetchesEachRowOfAStencilOnce) {
  const lift::Shader shader = shaderOf(
      "kernel void k(float g[], int n, out float o<>) { int x = instance().x; o = g[x - 1] + g[x] + g[x + 1] + g[x + "
      "n]; }");
  device::Placeholder buffer;
  const device::View view = device::View::rectangle(&buffer, 0, 1000, 1, 1000, {.lanes = 1});
  const lift::OrderedLaunch launch(shader, {.inputs = {&view, 1}, .outputs = {&view, 1}, .threads = {{}, view.size}});
  lift::Kernel kernel = lift::specialise(shader, {shader, launch});
  lift::Interior::find(kernel, launch, lift::Interior::Border::AtEndsOfRows)->specialise(kernel);
  EXPECT_THAT(callsOf(emit(kernel, llvm::Instruction::Call, {.parts = 2, .exceedsCache = true}), "llvm.prefetch"),
              testing::SizeIs(2));
}

TEST(Branches, BecomeSelectsIfTheyDivergeAndLoadOnlyPlainVectors) {
  const auto keepsBranch = [](std::string_view body) {
    lift::Kernel kernel =
        kernelOf(fmt::format("kernel void k(float a<>, float b<>, float g[], int t, inout float o<>) {{ {} }}", body));
    EXPECT_TRUE(kernel.has(ir::Op::If)) << body;
    flattenDivergentBranches(kernel, avx2);
    return kernel.has(ir::Op::If);
  };
  EXPECT_FALSE(keepsBranch("o = a > 0 ? (a - b) * b + 1 : (g[t] - a) * 3;"));
  EXPECT_TRUE(keepsBranch("o = t > 0 ? (a - b) * b + 1 : (g[t] - a) * 3;"));
  EXPECT_TRUE(keepsBranch("if (a > 0) o = g[instance().x - t];"));
  EXPECT_TRUE(keepsBranch("if (a > 0) o = sqrt(b);"));
}

TEST(NarrowLanes, AreAsWideAsTheNumbersThatAreComparedOrDivided) {
  const auto bitsFor = [](std::string_view body) {
    lift::Kernel kernel =
        kernelOf(fmt::format("kernel void k(uchar a<>, uchar b<>, int t, out uchar o<>) {{ {} }}", body), 1,
                 device::Channel::UInt8);
    flattenDivergentBranches(kernel, avx2);
    const lift::Shapes shapes = shapesFor(kernel, avx2, Gangs::InRows);
    const NarrowLanes lanes(kernel, shapes);
    return lanes.coversAllStores() ? lanes.bits() : 32;
  };
  EXPECT_EQ(bitsFor("o = a + b + t;"), 8);
  EXPECT_EQ(bitsFor("if (a != 0) { if (b < 2 || b > 3) o = 0; else o = a ^ 9; } else { o = (b == 3) + t; }"), 8);
  EXPECT_EQ(bitsFor("o = a > t;"), 16);
  EXPECT_EQ(bitsFor("o = (a + 8 * b) / 9;"), 16);
  EXPECT_EQ(bitsFor("o = (a * b * 2) >> 9;"), 32);
  EXPECT_EQ(bitsFor("o = (uchar)(a * 0.3f);"), 32);
}

#if defined(__x86_64__)
TEST(NarrowLanes, CompileForAvx512OnAnyMachine) {
  for (const auto& [type, lanes, channel] : {std::tuple{"uchar", 1, device::Channel::UInt8},
                                             {"char3", 3, device::Channel::Int8},
                                             {"ushort3", 3, device::Channel::UInt16}}) {
    const lift::Kernel kernel = kernelOf(
        fmt::format("kernel void k({0} a<>, {0} b<>, out {0} o<>) {{ o = a > b ? (a + b) >> 1 : min(a, 9) * b; }}",
                    type),
        lanes, channel);
    EXPECT_NO_THROW(compile(kernel, nullptr, avx512, {Gangs::InRows, 4})) << type;
  }
}
#endif

TEST(Stencils, AreWrittenOutWhateverTheirCountersAndBranches) {
  for (const char* body : {"for (float j = -2; j <= 2; ++j) for (float i = -2; i <= 2; ++i) o += g[p + float2(i, j)];",
                           "if (o > 0) for (int i = -1; i <= 1; ++i) if (p.x + i >= 0) o += g[p.y][p.x + i];",
                           "for (int i = -2; i <= 2; ++i) { if (i == 0 || o > 9) continue; o += g[p.y][p.x + i]; }"}) {
    lift::Kernel kernel =
        kernelOf(fmt::format("kernel void k(float g[][], inout float o<>) {{ float2 p = indexof(o).xy; {} }}", body));
    lift::unrollStencils(kernel, 800);
    EXPECT_FALSE(kernel.has(ir::Op::Loop)) << body;
  }
}

TEST(Stencils, AreNotLoopsThatGather) {
  lift::Kernel kernel = kernelOf("kernel void k(int g[], inout int o<>) { for (int i = 0; i < 24; ++i) o = g[o]; }");
  lift::unrollStencils(kernel, 800);
  EXPECT_TRUE(kernel.has(ir::Op::Loop));
}

TEST(ShortRows, AreOneLoopWhoseInteriorNeedsNoDivision) {
  const lift::Shader shader = shaderOf(R"(kernel void k(float g[][][], out float o<>) {
                                            int4 p = instance(); o = g[p.z][p.y + 1][p.x] + g[p.z][p.y - 2][p.x]; })");
  device::Placeholder buffer;
  const device::View view{&buffer, 0, {3, 100, 5, 1}, stridesOf({3, 100, 5, 1}), {.lanes = 1}};
  const lift::OrderedLaunch launch(shader, {.inputs = {&view, 1}, .outputs = {&view, 1}, .threads = {{}, view.size}},
                                   true);
  EXPECT_EQ(launch.loops.size, (Extent{300, 5, 1, 1}));
  lift::Kernel kernel = lift::specialise(shader, {shader, launch});
  const auto interior = lift::Interior::find(kernel, launch, lift::Interior::Border::AtEndsOfRows);
  ASSERT_TRUE(interior && kernel.has(ir::Op::UMulHigh));
  interior->specialise(kernel);
  EXPECT_FALSE(kernel.has(ir::Op::UMulHigh));
}

TEST(FlatStreams, AreCutIntoTheRowsThatTheirThreadsDivideBy) {
  const lift::Shader shader =
      shaderOf("kernel void k(int n, out int o<>) { int i = instance().x; o = i % n ^ i / n; }");
  device::Placeholder buffer;
  const device::View view = device::View::rectangle(&buffer, 0, 1000, 1, 1000, {.lanes = 1});
  const std::vector<device::ConstantSlot> slots(8, {100, 100, 100, 100});
  const std::span<const device::ConstantSlot> constants = slots;
  const lift::OrderedLaunch launch(
      shader, {.outputs = {&view, 1}, .constants = {&constants, 1}, .threads = {{170}, {200, 1, 1, 1}}}, true);
  EXPECT_EQ(launch.loops.offset, (Extent{0, 1, 0, 0}));
  EXPECT_EQ(launch.loops.size, (Extent{100, 3, 1, 1}));
  const lift::Kernel kernel = lift::specialise(shader, {shader, launch});
  EXPECT_FALSE(kernel.has(ir::Op::UDiv) || kernel.has(ir::Op::URem));
}

TEST(WholeGangs, SuitAScatterThatIsUpdatedInPlace) {
  const lift::Kernel kernel =
      kernelOf("kernel void k(out float u[]) { int x = instance().x; if (x % 2) u[x] = u[x - 1]; }");
  EXPECT_TRUE(suitsWholeGangs(kernel, Room::of(avx2, 1000, 1), Choice::Best));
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

TEST(GangSize, ShrinksAsAKernelKeepsMoreValues) {
  const auto partsFor = [](std::string_view result) -> unsigned {
    const lift::Kernel kernel = kernelOf(fmt::format(
        "kernel void k(float a<>, out float o<>) {{ float4 p = a * float4(2, 3, 4, 5); o = sin({}); }}", result));
    return candidatesFor(kernel, avx2, Room::of(avx2, 1000, 1), Choice::Gangs).layouts[0].parts;
  };
  EXPECT_EQ(partsFor("p.x * p.y"), 4);
  EXPECT_EQ(partsFor("dot(p * p.yzwx + p.zwxy, p * p.wxyz) / dot(p, p)"), 1);
}

}  // namespace
}  // namespace brcc::cpu
