#include "core/ir/verifier.h"

#include <fmt/format.h>

#include <stdexcept>

#include "core/ir/printer.h"

namespace brcc::ir {
namespace {

bool matches(Pattern pattern, Type type, Type& bound) {
  if (pattern < Pattern::Float) return type == static_cast<Type>(pattern);
  if (pattern == Pattern::Wide && !isWide(type)) return false;
  if (pattern == Pattern::Float && type != Type::F32 && type != Type::F64) return false;
  if (bound == Type::Void) bound = type;
  return type != Type::Void && type == bound;
}

class Verifier {
public:
  explicit Verifier(const Function& function) : function_(function), state_(function.insts.size(), State::Unseen) {}

  std::optional<std::string> block(BlockId id, bool inLoop) {
    const Block& values = function_.blocks[id];
    for (const Value value : values) {
      const Inst& inst = function_[value];
      if (const char* fault = faultIn(value, inLoop, value == values.back())) {
        return fmt::format("{} (instruction {}): {}", info(inst.op).name, value, fault);
      }
      state_[value] = State::Visible;
      for (unsigned i = 0; i < inst.blockCount(); ++i) {
        if (auto fault = block(inst.imm + i, inLoop || inst.op == Op::Loop)) return fault;
      }
    }
    for (const Value value : values) state_[value] = State::OutOfScope;
    return std::nullopt;
  }

private:
  enum class State : std::uint8_t { Unseen, Visible, OutOfScope };

  const char* faultIn(Value value, bool inLoop, bool isLast) const {
    const Inst& inst = function_[value];
    if (inst.op == Op::Const) return "a block lists a constant";
    if (state_[value] != State::Unseen) return "listed twice";
    if (has(inst.op, Terminator) && !(inLoop && isLast)) return "a jump must end a block inside a loop";

    Type bound = Type::Void;
    for (unsigned i = 0; i < info(inst.op).arity; ++i) {
      const Value arg = inst.args[i];
      if (arg == noValue || (!function_.isConstant(arg) && state_[arg] != State::Visible)) return "operand not visible";
      if (!matches(info(inst.op).operands[i], function_[arg].type, bound)) return "wrong operand type";
    }
    if (!matches(info(inst.op).result, inst.type, bound)) return "wrong result type";
    if (inst.op == Op::Get || inst.op == Op::Set) {
      if (inst.imm >= function_.variables.size() || function_.variables[inst.imm] != bound) return "wrong variable";
    }
    if ((inst.op == Op::LoadArray || inst.op == Op::StoreArray) && inst.imm >= function_.arrays.size()) {
      return "no such array";
    }
    return nullptr;
  }

  const Function& function_;
  std::vector<State> state_;
};

}  // namespace

std::optional<std::string> verify(const Function& function) { return Verifier(function).block(Function::entry, false); }

void requireValid(const Function& function, std::string_view step) {
  if (const std::optional<std::string> fault = verify(function))
    throw std::logic_error(fmt::format("internal error: invalid IR after {}: {}\n{}", step, *fault, print(function)));
}

}  // namespace brcc::ir
