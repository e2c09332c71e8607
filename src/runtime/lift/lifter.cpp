#include "runtime/lift/lifter.h"

#include <algorithm>

#include "core/support/assert.h"
#include "runtime/device/device.h"
#include "runtime/lift/arithmetic.h"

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
        registers_(program, shader, b_) {
    shader.groupSize = program.threadsPerGroup;
    shader.sliceWords = program.ldsDwordsPerThread;
    for (const il::Array& array : program.sharedArrays) {
      sharedArrays_[array.number] = {shader.sharedWords * 4, array.size / 4 * 4};
      shader.sharedWords += array.size / 4;
    }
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
  struct SharedArray {
    std::uint32_t start, bytes;
  };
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
      translate(i);
    }
    --depth_;
    b_.endRegion();
    returns_.pop_back();
  }

  void translate(std::size_t position) {
    switch (il::info(code_[position].opcode).family) {
      case il::Family::Control: return control(position);
      case il::Family::Memory: return accessMemory(code_[position]);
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

  void accessMemory(const il::Instruction& instruction) {
    Lanes results{};
    switch (static_cast<il::MemoryOpcode>(instruction.opcode)) {
      using enum il::MemoryOpcode;
      case Sample: results = sample(instruction); break;
      case Load: results = load(instruction); break;
      case LdsReadVec: {
        const Value thread = source(instruction, 0, 0);
        const Value offset = source(instruction, 0, 1);
        for (unsigned lane = 0; lane < 4; ++lane) results[lane] = b_.access(Op::LoadSlice, 0, lane, thread, offset);
        break;
      }
      case LdsLoad: results.fill(b_.op(Op::LoadShared, sharedAddress(instruction))); break;
      case LdsWriteVec: writeSlice(instruction); return;
      case LdsStore: b_.op(Op::StoreShared, sharedAddress(instruction), source(instruction, 1, 0)); return;
      case Fence:
        if ((instruction.number & il::FenceThreads) != 0 && shader_.isCompute()) b_.op(Op::Barrier);
        return;
    }
    registers_.write(instruction.destination, results);
  }

  const il::Resource& resourceOf(const il::Instruction& instruction) const {
    return *std::ranges::find(program_.resources, instruction.number, &il::Resource::number);
  }

  Value extentOf(const il::Resource& resource, unsigned axis) {
    return registers_.parameter(
        {axis == 0 ? Parameter::Kind::InputWidth : Parameter::Kind::InputHeight, resource.number});
  }

  Lanes texel(const il::Resource& resource, const std::array<Value, 2>& position) {
    Lanes words{};
    for (unsigned lane = 0; lane < 4; ++lane)
      words[lane] = b_.access(Op::Sample, resource.number, lane, position[0], position[1]);
    return words;
  }

  Lanes sample(const il::Instruction& instruction) {
    const il::Resource& resource = resourceOf(instruction);
    std::array position{b_.f32(0), b_.f32(0)};
    for (unsigned axis = 0; axis < (resource.is1d ? 1U : 2U); ++axis) {
      position[axis] = source(instruction, 0, axis);
      if (resource.isNormalized)
        position[axis] = b_.op(Op::FMul, position[axis], b_.op(Op::SToF, extentOf(resource, axis)));
    }
    return texel(resource, position);
  }

  Lanes load(const il::Instruction& instruction) {
    const il::Resource& resource = resourceOf(instruction);
    std::array position{b_.f32(0), b_.f32(0)};
    Value isInside = b_.boolean(true);
    for (unsigned axis = 0; axis < (resource.is1d ? 1U : 2U); ++axis) {
      const Value index = source(instruction, 0, axis);
      isInside = b_.op(Op::And, isInside, b_.op(Op::ULt, index, extentOf(resource, axis)));
      position[axis] = b_.op(Op::SToF, index);
    }
    Lanes words = texel(resource, position);
    for (Value& word : words) word = b_.op(Op::Select, isInside, word, b_.i32(0));
    return words;
  }

  /// All shared arrays lie in one memory; an address outside its array goes outside that.
  Value sharedAddress(const il::Instruction& instruction) {
    const SharedArray& array = sharedArrays_.at(instruction.number);
    const Value address = source(instruction, 0, 0);
    if (sharedArrays_.size() == 1) return address;
    return b_.op(Op::Select, b_.op(Op::ULt, address, b_.i32(array.bytes)),
                 b_.op(Op::IAdd, address, b_.i32(array.start)), b_.i32(~0U));
  }

  void writeSlice(const il::Instruction& instruction) {
    Lanes values{};
    for (unsigned lane = 0; lane < 4; ++lane) values[lane] = source(instruction, 0, lane);
    const Lanes words = registers_.finish(instruction.destination, values);
    for (unsigned lane = 0; lane < 4; ++lane) {
      if (words[lane] != ir::noValue) b_.access(Op::StoreSlice, instruction.number, lane, words[lane]);
    }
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
  std::unordered_map<std::uint32_t, std::size_t> functions_;
  std::unordered_map<std::uint32_t, SharedArray> sharedArrays_;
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
