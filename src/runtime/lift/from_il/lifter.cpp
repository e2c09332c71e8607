#include "runtime/lift/from_il/lifter.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>

#include "core/support/assert.h"
#include "runtime/device/device.h"
#include "runtime/lift/from_il/arithmetic.h"
#include "runtime/lift/from_il/memories.h"

namespace brcc::lift {
namespace {

using il::Opcode;
using ir::Op;
using ir::Value;
using Label = ir::Builder::Label;

/// Calls can double a program at each level, and nest its blocks far deeper than any one function does.
constexpr std::size_t maxSteps = 1 << 20;
constexpr std::size_t maxDepth = il::limits::nesting + il::limits::callDepth;

class Lifter {
public:
  Lifter(const il::Program& program, Shader& shader)
      : program_(program),
        code_(program.instructions),
        shader_(shader),
        b_(shader.function),
        registers_(program, shader, b_),
        memories_(program, shader, b_, registers_) {
    shader.groupSize = program.threadsPerGroup;
    if (program.isGeneral) shader.largestSide = maxElements;
    shader.needsLockstep = program.needsLockstep;
    shader.sliceWords = program.ldsDwordsPerThread;
    for (std::size_t i = 0; i < code_.size(); ++i) {
      if (code_[i].opcode == Opcode::Func) functions_[code_[i].number] = i + 1;
    }
  }

  void run() {
    discarded_ = shader_.function.addVariable(ir::Type::Bool);
    inlineFunction(0);
    BRCC_ASSERT(depth_ == 0 && breaks_.empty() && switches_.empty());
    b_.beginIf(b_.op(Op::Not, b_.get(discarded_)));
    registers_.storeOutputs(program_.outputs);
    b_.endIf();
  }

private:
  struct OpenSwitch {
    Value selector;
    Value entered;  ///< Whether a label so far has matched; noValue before the first.
  };

  void inlineFunction(std::size_t start) {
    returns_.push_back(b_.beginRegion());
    ++depth_;
    for (std::size_t i = start; i < code_.size() && code_[i].opcode != Opcode::Func; ++i) {
      if (++steps_ > maxSteps || depth_ > maxDepth)
        throw device::Error("the shader is too large once its calls are inlined");
      locate(code_[i]);
      if (const auto addition = il::FloatAddition::at(std::span(code_).subspan(i))) {
        memories_.addFloat(*addition);
        i += std::tuple_size_v<il::FloatAddition::Loop> - 1;
      } else {
        translate(i);
      }
    }
    --depth_;
    b_.endRegion();
    returns_.pop_back();
  }

  void locate(const il::Instruction& instruction) {
    if (instruction.sourceLine == 0) return b_.setOrigin(0);
    const auto [origin, isNew] =
        origins_.try_emplace({instruction.sourceFile, instruction.sourceLine}, shader_.sourceLines.size());
    if (isNew)
      shader_.sourceLines.push_back(
          fmt::format("{}:{}", program_.sourceFiles[instruction.sourceFile], instruction.sourceLine));
    b_.setOrigin(origin->second);
  }

  void translate(std::size_t position) {
    switch (il::info(code_[position].opcode).family) {
      case il::Family::Control: return control(position);
      case il::Family::Memory: return memories_.access(code_[position]);
      case il::Family::Atomic: return memories_.update(code_[position]);
      case il::Family::General:
        return code_[position].opcode == Opcode::Read ? memories_.read(code_[position]) : calculate(code_[position]);
      case il::Family::Integer:
      case il::Family::Float:
      case il::Family::Across:
      case il::Family::Wide: return calculate(code_[position]);
    }
  }

  Value source(const il::Instruction& instruction, unsigned index, unsigned lane) {
    return registers_.read(instruction.sources[index], il::info(instruction.opcode).source, lane);
  }

  /// Whether a branch or jump is taken.
  Value condition(const il::Instruction& instruction) {
    const il::OpcodeInfo& info = il::info(instruction.opcode);
    if (info.sources == 0) return b_.boolean(true);
    const Value a = source(instruction, 0, 0);
    if (info.control == il::Control::Relation) return compare(b_, instruction.relation, a, source(instruction, 1, 0));
    if (instruction.opcode != Opcode::Kill)
      return b_.op(info.spelling.ends_with("nz") ? Op::INe : Op::IEq, a, b_.i32(0));
    Value any = b_.boolean(false);
    for (unsigned lane = 0; lane < 4; ++lane)
      any = b_.op(Op::Or, any, b_.op(Op::FLt, source(instruction, 0, lane), b_.f32(0)));
    return any;
  }

  void control(std::size_t position) {
    const il::Instruction& instruction = code_[position];
    switch (static_cast<il::ControlOpcode>(instruction.opcode)) {
      using enum il::ControlOpcode;
      case IfLogicalNz:
      case IfLogicalZ:
      case Ifc:
        b_.beginIf(condition(instruction));
        ++depth_;
        break;
      case Else: b_.beginElse(); break;
      case EndIf:
        b_.endIf();
        --depth_;
        break;
      case WhileLoop:
        breaks_.push_back(continues_.emplace_back(b_.beginLoop()));
        ++depth_;
        break;
      case EndLoop:
        b_.endLoop();
        breaks_.pop_back();
        continues_.pop_back();
        --depth_;
        break;
      case Switch:
        switches_.push_back({source(instruction, 0, 0), ir::noValue});
        breaks_.push_back(b_.beginRegion());
        switchStarts_.push_back(position);
        ++depth_;
        break;
      case Case:
      case Default: beginCase(instruction); break;
      case EndSwitch: endSwitch(); break;
      case Break:
      case BreakLogicalNz:
      case BreakLogicalZ:
      case Breakc: return when(instruction, [&] { b_.leave(breaks_.back()); });
      case Continue:
      case ContinueLogicalNz:
      case ContinueLogicalZ:
      case Continuec: return when(instruction, [&] { b_.repeat(continues_.back()); });
      case Call:
      case CallLogicalNz:
      case CallLogicalZ: return when(instruction, [&] { inlineFunction(functions_.at(instruction.number)); });
      case Ret:
      case RetDyn:
      case RetLogicalNz:
      case RetLogicalZ: return when(instruction, [&] { b_.leave(returns_.back()); });
      case DiscardLogicalNz:
      case DiscardLogicalZ:
      case Kill:
        shader_.discards = true;
        return when(instruction, [&] {
          b_.set(discarded_, b_.boolean(true));
          b_.leave(returns_.front());
        });
      case Nop: break;
      case Func: BRCC_UNREACHABLE("a function ends where the next starts");
    }
  }

  /// A case runs if its label or an earlier one matched; one that ends in a break has left the region by then.
  void beginCase(const il::Instruction& label) {
    OpenSwitch& open = switches_.back();
    if (open.entered != ir::noValue) b_.endIf();
    const Value matches =
        label.opcode == Opcode::Case ? b_.op(Op::IEq, open.selector, b_.i32(label.number)) : matchesNoCase();
    open.entered = open.entered != ir::noValue ? b_.op(Op::Or, open.entered, matches) : matches;
    b_.beginIf(open.entered);
  }

  Value matchesNoCase() {
    Value none = b_.boolean(true);
    for (std::size_t i = switchStarts_.back() + 1, nesting = 1; nesting != 0; ++i) {
      nesting += code_[i].opcode == Opcode::Switch;
      nesting -= code_[i].opcode == Opcode::EndSwitch;
      if (nesting != 1 || code_[i].opcode != Opcode::Case) continue;
      none = b_.op(Op::And, none, b_.op(Op::INe, switches_.back().selector, b_.i32(code_[i].number)));
    }
    return none;
  }

  void endSwitch() {
    if (switches_.back().entered != ir::noValue) b_.endIf();
    b_.endRegion();
    switches_.pop_back();
    switchStarts_.pop_back();
    breaks_.pop_back();
    --depth_;
  }

  template <class Action>
  void when(const il::Instruction& instruction, Action action) {
    const bool isConditional = il::info(instruction.opcode).sources != 0;
    if (isConditional) b_.beginIf(condition(instruction));
    action();
    if (isConditional) b_.endIf();
  }

  void calculate(const il::Instruction& instruction) {
    const Lanes results = compute(b_, registers_, instruction);
    if (instruction.opcode != Opcode::Cmov) return registers_.write(instruction.destination, results);

    Lanes conditions{};
    for (unsigned lane = 0; lane < 4; ++lane)
      conditions[lane] = b_.op(Op::FNe, source(instruction, 0, lane), b_.f32(0));
    for (unsigned lane = 0; lane < 4; ++lane) {
      il::Destination one = instruction.destination;
      one.mask = il::maskOf(0);
      one.mask[lane] = instruction.destination.mask[lane];
      b_.beginIf(one.mask[lane] == il::Write::Result ? conditions[lane] : b_.boolean(true));
      registers_.write(one, results);
      b_.endIf();
    }
  }

  const il::Program& program_;
  const std::vector<il::Instruction>& code_;
  Shader& shader_;
  ir::Builder b_;
  Registers registers_;
  Memories memories_;
  std::unordered_map<std::uint32_t, std::size_t> functions_;
  std::map<std::pair<std::uint32_t, std::uint32_t>, std::uint32_t> origins_;  ///< By file and line.
  std::vector<Label> returns_, breaks_, continues_;
  std::vector<OpenSwitch> switches_;
  std::vector<std::size_t> switchStarts_;
  ir::Variable discarded_ = 0;
  std::size_t steps_ = 0;
  std::size_t depth_ = 0;
};

}  // namespace

Shader translateInstructions(const il::Program& program) {
  Shader shader;
  Lifter(program, shader).run();
  return shader;
}

}  // namespace brcc::lift
