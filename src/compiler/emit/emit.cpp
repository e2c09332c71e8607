#include "compiler/emit/emit.h"

#include <algorithm>

#include "compiler/abi/abi.h"
#include "compiler/emit/machine.h"
#include "compiler/emit/stage.h"

namespace brcc::emit {
namespace {

const Stage& stageOf(const Shader& shader) {
  return shader.technique.isTiled() ? tiledStage() : shader.signature.isCompute() ? computeStage() : pixelStage();
}

/// Everything that the descriptor lists is declared, used or not, since CAL runtimes look each name up.
void declareInputs(const Shader& shader, il::Program& program) {
  const signature::KernelSignature& kernel = shader.signature;
  for (std::uint32_t i = 0; i < kernel.constantArrays.size(); ++i)
    program.constantBuffers.push_back({i, kernel[kernel.constantArrays[i]].slotCount()});
  if (const auto slots = static_cast<std::uint32_t>(shader.technique.constants.size()))
    program.constantBuffers.push_back({shader.constantBuffer(), slots});
  for (std::uint32_t i = 0; i < kernel.inputs.size(); ++i) program.resources.push_back({i});
  const std::size_t uavs = kernel.uavSlotsOf(shader.pass()).size();
  for (std::uint32_t i = 0; i < uavs; ++i) program.uavs.push_back({i, il::Buffer::Kind::Typed1d});
}

void declareLocalArrays(const ir::Function& function, il::Program& program) {
  std::vector<bool> isUsed(function.arrays.size());
  function.walk(ir::Function::entry, [&](ir::Value value) {
    if (function[value].op == ir::Op::LoadArray || function[value].op == ir::Op::StoreArray)
      isUsed[function[value].imm] = true;
  });
  for (std::uint32_t i = 0; i < isUsed.size(); ++i) {
    if (!isUsed[i]) continue;
    program.indexedTemps.push_back({i, function.arrays[i]});
    if (i < function.arrayNames.size())
      program.comments.push_back(abi::rowOf(fmt::format("x{}", i), function.arrayNames[i]));
  }
}

/// Each variable ends where the next starts.
void describeSharedMemory(const sema::SharedMemory& shared, il::Program& program) {
  for (std::size_t i = 0; i < shared.variables.size(); ++i) {
    const sema::Variable& variable = *shared.variables[i];
    const std::uint32_t end = i + 1 < shared.variables.size() ? shared.variables[i + 1]->sharedBase : shared.words;
    program.comments.push_back(abi::rowOf(fmt::format("lds[{}..{}]", variable.sharedBase, end - 1),
                                          sema::declarationOf(variable.type, variable.name)));
  }
}

void checkLimits(const il::Program& program, const Allocation& allocation, Range kernel, Diagnostics& diagnostics) {
  const auto limit = [&](std::size_t amount, std::string_view what, std::size_t most) {
    if (amount > most) diagnostics.exceed(kernel, what, most);
  };
  std::size_t slots = 0;
  for (const il::Array& array : program.indexedTemps) slots += array.size;
  limit(slots, "the size of this kernel's local arrays after inlining", il::limits::indexedTemps);
  limit(allocation.registerCount, "the number of registers in this kernel",
        il::limits::registerNumbers - scratchRegisters - constantScratchRegisters);
  std::size_t depth = 0;
  for (const il::Instruction& instruction : program.instructions) {
    using enum il::Opcode;
    depth += instruction.opcode == IfLogicalNz || instruction.opcode == IfLogicalZ || instruction.opcode == WhileLoop;
    depth -= instruction.opcode == EndIf || instruction.opcode == EndLoop;
    limit(depth, "the nesting of conditions and loops", il::limits::nesting);
  }
}

}  // namespace

ir::Function buildShader(const Shader& shader, lower::MathLibrary& library, Diagnostics& diagnostics) {
  ir::Function function;
  Invocation invocation(shader, function, library, diagnostics);
  stageOf(shader).build(invocation);
  return function;
}

void surveyUavs(const sema::Function& kernel, signature::KernelSignature& signature, signature::Technique& technique,
                lower::MathLibrary& library, Diagnostics& diagnostics) {
  const auto typeOf = [&](const signature::Uav& uav) {
    return signature[uav.field].element.leaves[uav.field.leaf].type;
  };
  const bool accumulates = technique.isTiled() && !kernel.atomics.empty();
  const bool mayHaveParts =
      kernel.hasWideAtomics() || std::ranges::any_of(technique.passes.back().uavs,
                                                     [&](const signature::Uav& uav) { return typeOf(uav).width > 1; });
  if (!accumulates && (technique.isTiled() || !mayHaveParts)) return;

  const Shader shader{kernel, signature, technique, technique.passes.size() - 1};
  ir::Function trial;
  Invocation invocation(shader, trial, library, diagnostics);
  stageOf(shader).build(invocation);
  bool hasTable = false;
  for (signature::Pass& pass : technique.passes) {
    for (signature::Uav& uav : pass.uavs) {
      const Invocation::FieldUse& use = invocation.useOf(uav.field);
      if (use.isPartlyStored) uav.parts = typeOf(uav).width;
      if (use.hasWideAtomics) uav.parts = typeOf(uav).words();
      if (!accumulates || use.hasOtherUse || use.droppedAtomics.size() != 1) continue;
      const AtomicKind kind = *use.droppedAtomics.begin();
      if (kind != AtomicKind::Exchange && kind != AtomicKind::CompareExchange) uav.accumulation = kind;
      hasTable |= uav.accumulation.has_value();
    }
  }
  if (accumulates && !hasTable) technique.passes.clear();
}

il::Program emitIl(const Shader& shader, const ir::Function& function, bool optimizes, const SourceManager& sources,
                   Diagnostics& diagnostics) {
  il::Program program;
  program.isGeneral = shader.technique.isGeneral();
  program.comments = abi::describe(shader.signature, shader.technique, shader.passIndex);
  stageOf(shader).declare(shader, program);
  declareInputs(shader, program);
  declareLocalArrays(function, program);
  describeSharedMemory(shader.kernel.shared, program);

  Machine machine = selectInstructions(function, shader.technique.form, optimizes);
  if (optimizes) coalesce(machine);
  const Allocation allocation = allocateRegisters(machine);
  assemble(machine, allocation, sources, program);
  checkLimits(program, allocation, shader.kernel.range, diagnostics);
  return program;
}

}  // namespace brcc::emit
