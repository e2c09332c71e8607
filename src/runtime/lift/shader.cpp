#include "runtime/lift/shader.h"

#include <algorithm>

#include "core/support/standard_arithmetic.h"
#include "runtime/lift/analyses/ranges.h"
#include "runtime/lift/from_il/lifter.h"
#include "runtime/lift/pass_table.h"
#include "runtime/lift/passes/coordinates.h"
#include "runtime/lift/passes/exit_threading.h"
#include "runtime/lift/passes/retype.h"
#include "runtime/lift/passes/unrolling.h"

namespace brcc::lift {
namespace {

using namespace ir;

/// Each round of retyping follows a value through one more variable.
constexpr int maxRetypeRounds = 4;
bool isOwnCoordinate(const Function& function, Value value, unsigned axis) {
  return function[value].op == Op::Pixel && function[value].lane == axis;
}

void noteRead(Shader& shader, const Inst& read) {
  auto input = std::ranges::find(shader.inputs, read.imm, &InputUse::number);
  if (input == shader.inputs.end()) input = shader.inputs.insert(input, {static_cast<std::uint32_t>(read.imm)});
  for (unsigned axis = 0; axis < maxRank; ++axis)
    if (!isOwnCoordinate(shader.function, read.args[axis], axis)) input->otherAxes |= 1U << axis;
}

bool usesPosition(const Shader& shader, const Inst& inst) {
  if (inst.op == Op::Read && std::ranges::find(shader.inputs, inst.imm, &InputUse::number)->isAtOwnPosition())
    return false;
  return std::ranges::any_of(inst.operands(), [&](Value operand) { return shader.function[operand].op == Op::Pixel; });
}

void noteAlignment(Shader& shader, const Inst& access) {
  const unsigned bits = std::clamp(trailingZerosOf(shader.function, access.args[0]), 2U, 4U);
  std::uint8_t& words = shader.buffers[access.imm].alignedWords;
  words = std::min<unsigned>(words, access.op == Op::AtomicBuffer ? 1 : 1U << (bits - 2));
}

void findBindings(Shader& shader) {
  shader.inputs.clear();
  shader.usesPosition = false;
  shader.rowLength.reset();
  shader.function.walk(Function::entry, [&](Value value) {
    const Inst& inst = shader.function[value];
    if (inst.op == Op::Read) noteRead(shader, inst);
    if (inst.op == Op::LoadBuffer || inst.op == Op::StoreBuffer || inst.op == Op::AtomicBuffer)
      noteAlignment(shader, inst);
    if (inst.op == Op::StoreOutput && std::ranges::count(shader.outputs, inst.imm) == 0)
      shader.outputs.push_back(inst.imm);
    if ((inst.op == Op::UDiv || inst.op == Op::URem) && !shader.rowLength &&
        isOwnCoordinate(shader.function, inst.args[0], 0))
      shader.rowLength = divisorOf(shader, inst);
    shader.usesGlobal |= inst.op == Op::LoadGlobal || inst.op == Op::StoreGlobal;
  });
  shader.function.walk(Function::entry,
                       [&](Value value) { shader.usesPosition |= usesPosition(shader, shader.function[value]); });
}

}  // namespace

bool Code::has(Op op, BlockId block) const {
  bool found = false;
  function.walk(block, [&](Value value) { found |= function[value].op == op; });
  return found;
}

Value Code::read(Factory& factory, const Parameter& parameter) {
  const std::size_t number = std::ranges::find(parameters, parameter) - parameters.begin();
  if (number == parameters.size()) parameters.push_back(parameter);
  return factory.access(Op::Parameter, number, 0);
}

std::optional<Parameter> divisorOf(const Code& code, const Inst& division) {
  const Function& f = code.function;
  Value divisor = division.args[1];
  // A signed division takes its magnitude.
  for (unsigned side = 0; side < 2 && f[divisor].op == Op::SMax; ++side) {
    const Inst& other = f[f[divisor].args[1 - side]];
    if (other.op == Op::ISub && f.bitsOf(other.args[0]) == 0 && other.args[1] == f[divisor].args[side])
      divisor = other.args[1];
  }
  const bool isConstant =
      f[divisor].op == Op::Parameter && code.parameters[f[divisor].imm].kind == Parameter::Kind::ConstantWord;
  return isConstant ? std::optional(code.parameters[f[divisor].imm]) : std::nullopt;
}

std::size_t Shader::placeOf(const BufferUse& buffer) {
  auto known = std::ranges::find_if(
      buffers, [&](const BufferUse& other) { return other.number == buffer.number && other.isSrv == buffer.isSrv; });
  if (known == buffers.end()) known = buffers.insert(known, buffer);
  return known - buffers.begin();
}

Shader lift(const il::Program& program, device::Observer* observer) {
  Shader shader = translateInstructions(program);
  shader.observer = observer;
  optimizeShader(shader);
  return shader;
}

void optimizeShader(Shader& shader) {
  const StandardArithmetic arithmetic;
  finishPass(shader, "lift");
  optimize(shader.function);
  unrollArrayLoops(shader);
  for (int round = 0; round < maxRetypeRounds && retype(shader); ++round) {
    finishPass(shader, "retype");
    optimize(shader.function);
  }
  threadExits(shader);
  foldCoordinates(shader);
  finishPass(shader, "fold-coordinates");
  simplifyByRanges(shader);
  finishPass(shader, "apply-ranges");
  findBindings(shader);
}

}  // namespace brcc::lift
