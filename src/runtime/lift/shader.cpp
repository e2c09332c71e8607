#include "runtime/lift/shader.h"

#include <algorithm>

#include "core/support/standard_arithmetic.h"
#include "runtime/lift/analyses/ranges.h"
#include "runtime/lift/from_il/lifter.h"
#include "runtime/lift/pass_table.h"
#include "runtime/lift/passes/coordinates.h"
#include "runtime/lift/passes/retype.h"

namespace brcc::lift {
namespace {

using namespace ir;

/// Each round of retyping follows a value through one more variable.
constexpr int maxRetypeRounds = 4;
/// A reduction's product lies at most this far below its coordinate.
constexpr unsigned maxCoordinateDepth = 6;

/// Looks through the sums and conversions of a coordinate.
std::optional<Parameter> columnFactorIn(const Shader& shader, Value value, unsigned depth = 0) {
  const Function& function = shader.function;
  const Inst& inst = function[value];
  if (depth == maxCoordinateDepth || !has(inst.op, Pure) || inst.op == Op::Sample) return std::nullopt;
  for (unsigned i = 0; i < inst.operands().size(); ++i) {
    const Inst& operand = function[inst.args[i]];
    if (inst.op == Op::IMul && operand.op == Op::Pixel && operand.lane == 0 &&
        function[inst.args[1 - i]].op == Op::Parameter) {
      return shader.parameters[function[inst.args[1 - i]].imm];
    }
    if (const auto factor = columnFactorIn(shader, inst.args[i], depth + 1)) return factor;
  }
  return std::nullopt;
}

void noteSample(Shader& shader, const Inst& sample) {
  auto input = std::ranges::find(shader.inputs, sample.imm, &InputUse::number);
  if (input == shader.inputs.end()) input = shader.inputs.insert(input, {static_cast<std::uint32_t>(sample.imm)});
  const auto isOwn = [&](unsigned axis) {
    const Inst& index = shader.function[shader.function[sample.args[axis]].args[0]];
    return index.op == Op::Pixel && index.lane == axis;
  };
  input->atOwnColumn |= isOwn(0);

  input->atOtherRows |= !isOwn(1);
  if (!shader.columnFactor) shader.columnFactor = columnFactorIn(shader, sample.args[0]);
  if (const auto linear = linearIndexOf(shader, sample)) input->rowLength = linear->rowLength;
}

void noteAlignment(Shader& shader, const Inst& access) {
  const unsigned bits = std::clamp(trailingZerosOf(shader.function, access.args[0]), 2U, 4U);
  std::uint8_t& words = shader.buffers[access.imm].alignedWords;
  words = std::min<unsigned>(words, access.op == Op::AtomicBuffer ? 1 : 1U << (bits - 2));
}

void findBindings(Shader& shader) {
  shader.function.walk(Function::entry, [&](Value value) {
    const Inst& inst = shader.function[value];
    if (inst.op == Op::Sample) noteSample(shader, inst);
    if (inst.op == Op::LoadBuffer || inst.op == Op::StoreBuffer || inst.op == Op::AtomicBuffer)
      noteAlignment(shader, inst);
    if (inst.op == Op::StoreOutput && std::ranges::count(shader.outputs, inst.imm) == 0)
      shader.outputs.push_back(inst.imm);
    shader.usesGlobal |= inst.op == Op::LoadGlobal || inst.op == Op::StoreGlobal;
  });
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
  for (int round = 0; round < maxRetypeRounds && retype(shader); ++round) {
    finishPass(shader, "retype");
    optimize(shader.function);
  }
  foldCoordinates(shader);
  finishPass(shader, "fold-coordinates");
  simplifyByRanges(shader);
  finishPass(shader, "apply-ranges");
  findBindings(shader);
}

}  // namespace brcc::lift
