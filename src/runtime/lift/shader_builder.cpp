#include "runtime/lift/shader_builder.h"

#include "core/support/assert.h"
#include "runtime/lift/passes/coordinates.h"

namespace brcc::lift {

using namespace ir;

/// One copy of a shader, and the numbers that its values, variables, arrays and origins have there.
class ShaderBuilder::Copy {
public:
  Copy(ShaderBuilder& builder, const Shader& source, const Rule& rule)
      : builder_(builder),
        e_(builder.e_),
        source_(source),
        from_(source.function),
        rule_(rule),
        values_(from_.insts.size()),
        firstVariable_(e_.function().variables.size()),
        firstArray_(e_.function().arrays.size()),
        firstOrigin_(builder.shader_.sourceLines.size()) {
    std::ranges::copy(source.sourceLines, std::back_inserter(builder.shader_.sourceLines));
    Function& to = e_.function();
    to.arrays.insert(to.arrays.end(), from_.arrays.begin(), from_.arrays.end());
    // A variable starts as zero also when the copy is in a loop.
    for (const Type type : from_.variables) e_.set(to.addVariable(type), to.constant(type, 0));
  }

  void run(BlockId block) {
    for (const Value value : from_.blocks[block]) {
      Inst inst = from_[value];
      inst.pack = 0;
      inst.origin += firstOrigin_;
      e_.setOrigin(inst.origin);
      for (Value& operand : inst.operands()) {
        operand = from_.isConstant(operand) ? e_.function().constant(from_[operand].type, from_[operand].imm)
                                            : values_[operand];
      }
      if (inst.blockCount() != 0) {
        runNested(inst);
      } else {
        const std::optional<Value> replacement = rule_(inst);
        values_[value] = replacement ? *replacement : renumbered(inst);
      }
    }
  }

private:
  void runNested(const Inst& inst) {
    const BlockId first = e_.addNested(inst.op, inst.args[0]);
    for (unsigned i = 0; i < inst.blockCount(); ++i) {
      const BlockId outer = e_.appendTo(builder_.openBlocks_.emplace_back(first + i));
      run(inst.imm + i);
      builder_.openBlocks_.pop_back();
      e_.appendTo(outer);
    }
  }

  Value renumbered(Inst inst) {
    switch (inst.op) {
      case Op::Parameter: return builder_.read(source_.parameters[inst.imm]);
      case Op::Get:
      case Op::Set: inst.imm += firstVariable_; break;
      case Op::LoadArray:
      case Op::StoreArray: inst.imm += firstArray_; break;
      case Op::LoadBuffer:
      case Op::StoreBuffer:
      case Op::AtomicBuffer: inst.imm = builder_.shader_.placeOf(source_.buffers[inst.imm]); break;
      default: break;
    }
    return e_.add(inst);
  }

  ShaderBuilder& builder_;
  Editor& e_;
  const Shader& source_;
  const Function& from_;
  const Rule& rule_;
  std::vector<Value> values_;
  std::size_t firstVariable_, firstArray_, firstOrigin_;
};

Operands ShaderBuilder::position() {
  Operands position{};
  for (unsigned axis = 0; axis < maxRank; ++axis) position[axis] = e_.access(Op::Pixel, 0, axis);
  return position;
}

Value ShaderBuilder::clamped(Value coordinate, Value last) { return clampedCoordinate(shader_, e_, coordinate, last); }

void ShaderBuilder::storeElement(std::uint32_t uav, Value index, unsigned lane, Value word) {
  const BufferUse buffer{.number = uav, .isTyped = true};
  const Value isValid = e_.op(Op::ULt, index, read(buffer.parameter(Parameter::Kind::BufferWidth)));
  e_.access(Op::StoreBuffer, shader_.placeOf(buffer), lane, index, isValid, word);
}

void ShaderBuilder::inlineCopy(const Shader& source, const Rule& rule) {
  BRCC_ASSERT(!source.isCompute());
  shader_.discards |= source.discards;
  Copy(*this, source, rule).run(Function::entry);
}

Shader ShaderBuilder::finish() && {
  optimizeShader(shader_);
  return std::move(shader_);
}

}  // namespace brcc::lift
