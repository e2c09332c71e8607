#include "runtime/fusion/traits.h"

#include <algorithm>
#include <set>

namespace brcc::fusion {
namespace {

using ir::Op;

/// A larger shader spends its time on arithmetic.
constexpr std::size_t mostOperations = 4000;
/// For a loop whose end is not a constant. Too low a guess would repeat a producer's work in a long loop.
constexpr double unknownTrips = 64;

std::string_view obstacleIn(const lift::Shader& shader) {
  if (shader.function.size() > mostOperations) return "it is too long to gain anything";
  if (shader.isCompute()) return "it is a compute shader";
  if (shader.discards) return "it discards";
  if (std::ranges::any_of(shader.buffers, &lift::BufferUse::hasAtomics)) return "it has atomics";
  if (shader.usesGlobal || shader.has(Op::LoadBuffer)) return "it scatters";
  std::string_view obstacle;
  shader.function.walk(ir::Function::entry, [&](ir::Value value) {
    const ir::Inst& inst = shader.function[value];
    if (inst.op != Op::Parameter) return;
    const lift::Parameter& parameter = shader.parameters[inst.imm];
    if (!parameter.isInConstants() && parameter.kind != lift::Parameter::Kind::BufferWidth)
      obstacle = "it finds its elements in a way that only CAL programs do";
  });
  return obstacle;
}

bool isApproximate(Op op) {
  return (op >= Op::Rsqrt && op <= Op::Atan) || op == Op::Exp || op == Op::Log || op == Op::Tan || op == Op::Pow;
}

double workOf(const ir::Inst& inst) {
  if (isApproximate(inst.op)) return 16;
  if (inst.op == Op::Sample) return 4;
  if (inst.op == Op::AsFloat || inst.op == Op::AsInt || inst.op == Op::Parameter || inst.op == Op::Get) return 0;
  return (ir::has(inst.op, ir::Costly) ? 6 : 1) * (inst.type == ir::Type::F64 ? 2 : 1);
}

class Survey {
public:
  Survey(const ir::Function& function, Traits& traits)
      : f_(function), traits_(traits), isLoaded_(function.insts.size()), holdsLoaded_(function.variables.size()) {}

  void run() {
    visit(ir::Function::entry, 1);
    f_.walk(ir::Function::entry, [&](ir::Value value) { traits_.usesPosition |= usesPosition(f_[value]); });
  }

private:
  void visit(ir::BlockId block, double times) {
    for (const ir::Value value : f_.blocks[block]) {
      const ir::Inst& inst = f_[value];
      ++traits_.size;
      traits_.work += times * workOf(inst);
      traits_.approximates |= isApproximate(inst.op);
      followLoads(value);
      if (inst.op == Op::Sample) noteSample(inst, times);
      for (unsigned i = 0; i < inst.blockCount(); ++i)
        visit(inst.imm + i, inst.op == Op::Loop ? times * tripsOf(inst.imm) : times);
    }
  }

  bool hasLoadedOperand(const ir::Inst& inst) const {
    return std::ranges::any_of(inst.operands(), [&](ir::Value operand) { return isLoaded_[operand]; });
  }

  void followLoads(ir::Value value) {
    const ir::Inst& inst = f_[value];
    isLoaded_[value] =
        inst.op == Op::Sample || hasLoadedOperand(inst) || (inst.op == Op::Get && holdsLoaded_[inst.imm]);
    if (inst.op == Op::Set && isLoaded_[value]) holdsLoaded_[inst.imm] = true;
  }

  void noteSample(const ir::Inst& sample, double times) {
    // The lanes of an element are sampled apart.
    if (!sites_.emplace(sample.imm, sample.args[0], sample.args[1]).second) return;
    if (sample.imm >= traits_.inputs.size()) traits_.inputs.resize(sample.imm + 1);
    InputTraits& input = traits_.inputs[sample.imm];
    ++input.sites;
    input.samples += times;
    input.isAtOwnPixel &= axisOf(sample.args[0]) == 0 && axisOf(sample.args[1]) == 1;
    input.isScattered |= hasLoadedOperand(sample);
  }

  /// If the value is a coordinate of the thread's pixel, as a float.
  std::optional<unsigned> axisOf(ir::Value value) const {
    const ir::Value whole = f_.operandOf(value, Op::SToF);
    return whole != ir::noValue && f_[whole].op == Op::Pixel ? std::optional(f_[whole].lane) : std::nullopt;
  }

  bool usesPosition(const ir::Inst& inst) const {
    if (inst.op == Op::SToF || (inst.op == Op::Sample && traits_.inputs[inst.imm].isAtOwnPixel)) return false;
    return std::ranges::any_of(inst.operands(),
                               [&](ir::Value operand) { return f_[operand].op == Op::Pixel || axisOf(operand); });
  }

  /// A loop that compares its counter with a small constant runs from about 0, or from as far below.
  double tripsOf(ir::BlockId body) const {
    for (const ir::Value value : f_.blocks[body]) {
      const ir::Inst& inst = f_[value];
      if (inst.op != Op::If || !(f_.alwaysJumps(inst.imm) || f_.alwaysJumps(inst.imm + 1))) continue;
      for (const ir::Value operand : f_[inst.args[0]].operands()) {
        const std::optional<std::uint64_t> bound = f_.bitsOf(operand);
        if (bound && f_[operand].type == ir::Type::I32 && *bound != 0) return std::abs(static_cast<int>(*bound)) + 2.0;
      }
    }
    return unknownTrips;
  }

  const ir::Function& f_;
  Traits& traits_;
  std::vector<bool> isLoaded_, holdsLoaded_;  ///< By value and by variable: whether it comes from a stream.
  std::set<std::tuple<std::uint64_t, ir::Value, ir::Value>> sites_;
};

}  // namespace

Traits traitsOf(std::string name, const lift::Module& module) {
  Traits traits{std::move(name), module, obstacleIn(module.lifted())};
  if (traits.obstacle.empty()) Survey(module.lifted().function, traits).run();
  return traits;
}

}  // namespace brcc::fusion
