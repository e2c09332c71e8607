// The intermediate representation: scalar, typed SSA with nested `if` and `loop`.
//
// A value is visible after its definition, in its own block and the blocks nested there. Values leave a block through
// variables. Vectors are scalars that share a `pack` number, which the emitter joins again where it can.
#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "core/support/atomic_kind.h"

namespace brcc::ir {

enum class Type : std::uint8_t { Void, Bool, I32, F32, F64, I64 };

/// Whether a value has two words.
constexpr bool isWide(Type type) { return type >= Type::F64; }

enum class Op : std::uint8_t {
#define OP(name, ...) name,
#include "core/ir/ops.def"
#undef OP
};

enum Trait : std::uint16_t {
  Pure = 1,    ///< The result depends on the operands and the thread alone.
  Reads = 2,   ///< Depends on what has been stored; removable when unused.
  Writes = 4,  ///< Has an effect.
  Commutative = 8,
  Costly = 16,      ///< Not worth running on a path that does not need it.
  Observed = 32,    ///< The check engine reports on it, so it must not run where the program would not run it.
  Terminator = 64,  ///< Ends its block.
  HasImm = 128,
  HasLane = 256,
  HasAtomicKind = 512,  ///< In `lane`.
};

using brcc::AtomicKind;
inline constexpr std::array atomicKindNames{"add",  "and",  "or",   "xor",     "smin", "smax",
                                            "umin", "umax", "xchg", "cmpxchg", "fadd"};

/// A type in a signature of `ops.def`.
enum class Pattern : std::uint8_t { Void, Bool, I32, F32, F64, I64, Float, Wide, Any };

struct OpInfo {
  std::string_view name;
  Pattern result;
  std::uint8_t arity;
  std::array<Pattern, 4> operands;
  std::uint16_t traits;
};

namespace detail {
template <class... Patterns>
constexpr OpInfo describe(std::string_view name, Pattern result, unsigned traits, Patterns... operands) {
  return {name, result, sizeof...(operands), {operands...}, static_cast<std::uint16_t>(traits)};
}

inline constexpr auto opTable = [] {
  using enum Pattern;
#define BRCC_OPERANDS(...) __VA_OPT__(, ) __VA_ARGS__
#define OP(name, text, result, operands, traits) describe(text, result, traits BRCC_OPERANDS operands),
  return std::array{
#include "core/ir/ops.def"
  };
#undef OP
#undef BRCC_OPERANDS
}();
}  // namespace detail

constexpr const OpInfo& info(Op op) { return detail::opTable[static_cast<std::size_t>(op)]; }
constexpr bool has(Op op, Trait trait) { return (info(op).traits & trait) != 0; }

/// Indexes `Function::insts`. No instruction has the number `noValue`.
using Value = std::uint32_t;
using BlockId = std::uint32_t;
using Variable = std::uint32_t;
using Block = std::vector<Value>;
using Operands = std::array<Value, 4>;
inline constexpr Value noValue = 0;

struct Inst {
  Op op = Op::Const;
  Type type = Type::Void;
  std::uint8_t lane = 0;
  Operands args{};
  std::uint64_t imm = 0;
  std::uint32_t origin = 0;  ///< The source position, in the terms of whoever built the function; 0 for none.
  std::uint32_t pack = 0;    ///< Shared by the lanes of one vector operation; 0 for none.

  std::span<Value> operands() { return {args.data(), info(op).arity}; }
  std::span<const Value> operands() const { return {args.data(), info(op).arity}; }
  /// The nested blocks are `imm`, `imm + 1`, ...
  unsigned blockCount() const { return op == Op::If ? 2 : op == Op::Loop ? 1 : 0; }
};

/// One shader. An instruction that no block lists is garbage, unless it is a constant.
struct Function {
  static constexpr BlockId entry = 0;

  std::vector<Inst> insts{1};
  std::vector<Block> blocks{1};
  std::vector<Type> variables;          ///< A variable holds zero until it is set.
  std::vector<std::uint32_t> arrays;    ///< The number of slots in each local array.
  std::vector<std::string> arrayNames;  ///< Their declarations, such as `float s[8]`, if they come from source.
  std::uint32_t packCount = 0;

  Inst& operator[](Value value) { return insts[value]; }
  const Inst& operator[](Value value) const { return insts[value]; }

  /// Makes an instruction that no block lists yet. References to others do not survive it.
  Value create(const Inst& inst) {
    insts.push_back(inst);
    return static_cast<Value>(insts.size() - 1);
  }
  /// Equal constants are one value.
  Value constant(Type type, std::uint64_t bits);
  bool isConstant(Value value) const { return insts[value].op == Op::Const; }
  /// The bits of `value`, if it is a constant.
  std::optional<std::uint64_t> bitsOf(Value value) const {
    return value != noValue && isConstant(value) ? std::optional(insts[value].imm) : std::nullopt;
  }
  /// An operand of `value`, if `op` computes it; else `noValue`. Both queries take `noValue`, so they can be nested.
  Value operandOf(Value value, Op op, unsigned index = 0) const {
    return value != noValue && insts[value].op == op ? insts[value].args[index] : noValue;
  }

  BlockId addBlocks(unsigned count);
  Variable addVariable(Type type);
  std::uint32_t newPack() { return ++packCount; }

  /// Whether control never reaches the end of the block, because it ends in a jump on every path.
  bool alwaysJumps(BlockId block) const;

  /// Calls `visit(value)` for each instruction in and below `block`, in program order.
  template <class Visit>
  void walk(BlockId block, Visit&& visit) const {
    for (const Value value : blocks[block]) {
      visit(value);
      for (unsigned i = 0; i < insts[value].blockCount(); ++i) walk(insts[value].imm + i, visit);
    }
  }

  /// The number of instructions in and below `block`.
  std::size_t size(BlockId block = entry) const {
    std::size_t count = 0;
    walk(block, [&](Value) { ++count; });
    return count;
  }

private:
  std::array<std::unordered_map<std::uint64_t, Value>, 6> constants_;
};

/// The type that `op` gives for these operands.
Type resultType(const Function& function, Op op, const Operands& operands);

}  // namespace brcc::ir
