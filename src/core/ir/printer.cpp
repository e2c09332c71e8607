#include "core/ir/printer.h"

#include <fmt/format.h>

#include <bit>

namespace brcc::ir {
namespace {

/// Never like an integer. Releases of fmt differ on what `{:#}` gives.
std::string realText(auto number) {
  const std::string text = fmt::format("{}", number);
  return text.find_first_of(".en") == std::string::npos ? text + ".0" : text;
}

class Printer {
public:
  explicit Printer(const Function& function) : function_(function), numbers_(function.insts.size()) {}

  std::string run() && {
    for (std::size_t i = 0; i < function_.arrays.size(); ++i) {
      text_ += fmt::format("array #{}[{}]\n", i, function_.arrays[i]);
    }
    block(Function::entry, 0);
    return std::move(text_);
  }

private:
  std::string operand(Value value) const {
    const Inst& inst = function_[value];
    if (inst.op != Op::Const) return fmt::format("%{}", numbers_[value]);
    switch (inst.type) {
      case Type::Bool: return inst.imm != 0 ? "true" : "false";
      case Type::F32: return realText(std::bit_cast<float>(static_cast<std::uint32_t>(inst.imm))) + 'f';
      case Type::F64: return realText(std::bit_cast<double>(inst.imm));
      case Type::I32: return std::to_string(static_cast<std::int32_t>(inst.imm));
      case Type::I64: return std::to_string(static_cast<std::int64_t>(inst.imm)) + 'l';
      case Type::Void: break;
    }
    return "none";
  }

  void block(BlockId id, unsigned depth) {
    for (const Value value : function_.blocks[id]) instruction(value, depth);
  }

  void instruction(Value value, unsigned depth) {
    const Inst& inst = function_[value];
    const std::string indent(2 * depth, ' ');
    text_ += indent;
    if (inst.type != Type::Void) {
      numbers_[value] = ++count_;
      text_ += fmt::format("%{}: {} = ", count_, typeNames[static_cast<std::size_t>(inst.type)]);
    }
    text_ += info(inst.op).name;
    if (has(inst.op, HasImm)) text_ += fmt::format(" #{}", inst.imm);
    if (has(inst.op, HasLane)) text_ += fmt::format(".{}", "xyzw"[inst.lane]);
    if (has(inst.op, HasAtomicKind)) text_ += fmt::format(".{}", atomicKindNames[inst.lane]);
    const char* separator = " ";
    for (const Value arg : inst.operands()) {
      text_ += separator + operand(arg);
      separator = ", ";
    }
    if (inst.blockCount() != 0) {
      text_ += " {\n";
      block(inst.imm, depth + 1);
      if (inst.op == Op::If && !function_.blocks[inst.imm + 1].empty()) {
        text_ += indent + "} else {\n";
        block(inst.imm + 1, depth + 1);
      }
      text_ += indent + "}";
    }
    text_ += '\n';
  }

  const Function& function_;
  std::vector<std::uint32_t> numbers_;
  std::uint32_t count_ = 0;
  std::string text_;
};

}  // namespace

std::string print(const Function& function) { return Printer(function).run(); }

}  // namespace brcc::ir
