#include "runtime/fusion/traits.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <set>

#include "runtime/lift/analyses/counted_loops.h"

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
  if (shader.usesGlobal || !shader.buffers.empty()) return "it scatters";
  std::string_view obstacle;
  shader.function.walk(ir::Function::entry, [&](ir::Value value) {
    const ir::Inst& inst = shader.function[value];
    if (inst.op != Op::Parameter) return;
    const lift::Parameter& parameter = shader.parameters[inst.imm];
    if (parameter.kind != lift::Parameter::Kind::ConstantWord)
      obstacle = "it finds its elements in a way that only CAL programs do";
  });
  return obstacle;
}

bool isApproximate(Op op) {
  return (op >= Op::Rsqrt && op <= Op::Atan) || op == Op::Exp || op == Op::Log || op == Op::Tan || op == Op::Pow;
}

double workOf(const ir::Inst& inst) {
  if (isApproximate(inst.op)) return 16;
  if (inst.op == Op::Read) return 4;
  if (inst.op == Op::AsFloat || inst.op == Op::AsInt || inst.op == Op::Parameter || inst.op == Op::Get) return 0;
  return (ir::has(inst.op, ir::Costly) ? 6 : 1) * (ir::isWide(inst.type) ? 2 : 1);
}

class Survey {
public:
  Survey(const ir::Function& function, Traits& traits)
      : f_(function), traits_(traits), isLoaded_(function.insts.size()), holdsLoaded_(function.variables.size()) {}

  void run() { visit(ir::Function::entry, 1); }

private:
  void visit(ir::BlockId block, double times) {
    for (const ir::Value value : f_.blocks[block]) {
      const ir::Inst& inst = f_[value];
      ++traits_.size;
      traits_.work += times * workOf(inst);
      traits_.approximates |= isApproximate(inst.op);
      followLoads(value);
      if (inst.op == Op::Read) noteRead(inst, times);
      for (unsigned i = 0; i < inst.blockCount(); ++i)
        visit(inst.imm + i, inst.op == Op::Loop ? times * tripsOf(inst.imm) : times);
    }
  }

  bool hasLoadedOperand(const ir::Inst& inst) const {
    return std::ranges::any_of(inst.operands(), [&](ir::Value operand) { return isLoaded_[operand]; });
  }

  void followLoads(ir::Value value) {
    const ir::Inst& inst = f_[value];
    isLoaded_[value] = inst.op == Op::Read || hasLoadedOperand(inst) || (inst.op == Op::Get && holdsLoaded_[inst.imm]);
    if (inst.op == Op::Set && isLoaded_[value]) holdsLoaded_[inst.imm] = true;
  }

  void noteRead(const ir::Inst& read, double times) {
    // The lanes of an element are read apart.
    if (!sites_.emplace(read.imm, read.args).second) return;
    if (read.imm >= traits_.inputs.size()) traits_.inputs.resize(read.imm + 1);
    InputTraits& input = traits_.inputs[read.imm];
    ++input.sites;
    input.samples += times;
    input.isScattered |= hasLoadedOperand(read);
    if (!coordinates_.insert(read.args).second) return;
    ++traits_.sites;
    traits_.samples += times;
  }

  /// A loop that counts up to a constant runs from about 0, or from as far below.
  double tripsOf(ir::BlockId body) const {
    const std::optional<lift::CountedLoop> loop = lift::countedLoopOf(f_, body);
    const std::optional<std::uint64_t> bits = loop ? f_.bitsOf(loop->bound) : std::nullopt;
    if (!bits || ir::isWide(f_[loop->bound].type)) return unknownTrips;
    const auto word = static_cast<std::int32_t>(*bits);
    const double bound = f_[loop->bound].type == ir::Type::F32 ? double{std::bit_cast<float>(word)} : word;
    return std::isfinite(bound) && bound != 0 ? std::abs(bound) + 2 : unknownTrips;
  }

  const ir::Function& f_;
  Traits& traits_;
  std::vector<bool> isLoaded_, holdsLoaded_;  ///< By value and by variable: whether it comes from a stream.
  std::set<std::pair<std::uint64_t, ir::Operands>> sites_;
  std::set<ir::Operands> coordinates_;
};

}  // namespace

Traits::Traits(std::string name, lift::Module module) : name(std::move(name)), module(std::move(module)) {
  const lift::Shader& shader = this->module.lifted();
  obstacle = obstacleIn(shader);
  if (!obstacle.empty()) return;
  Survey(shader.function, *this).run();
  for (const lift::InputUse& use : shader.inputs) inputs[use.number].isAtOwnPosition = use.isAtOwnPosition();
  reach.emplace(shader);
}

std::string joinedName(std::span<const std::string_view> names, std::string_view separator) {
  std::string joined;
  for (auto first = names.begin(), next = first; first != names.end(); first = next) {
    next = std::find_if(first, names.end(), [&](std::string_view name) { return name != *first; });
    joined.append(joined.empty() ? "" : separator).append(*first);
    if (next - first > 1) joined += '*' + std::to_string(next - first);
  }
  return joined;
}

}  // namespace brcc::fusion
