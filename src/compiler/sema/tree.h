// Checked kernel code: every name is resolved, every node has a type, and every conversion is a node.
#pragma once

#include <algorithm>
#include <array>
#include <deque>
#include <limits>

#include "compiler/sema/builtins.h"
#include "compiler/sema/type.h"
#include "core/signature/log.h"

namespace brcc::syntax {
struct Item;
}

namespace brcc::sema {

/// Holds any value of any scalar type exactly.
using Number = long double;
static_assert(std::numeric_limits<Number>::digits >= 64);

/// The two's complement of an integer.
constexpr std::uint64_t bitsOfInteger(Number integer) {
  return integer < 0 ? static_cast<std::int64_t>(integer) : static_cast<std::uint64_t>(integer);
}

struct Expr;
struct Function;
struct ItemUse;

enum class Storage : std::uint8_t {
  Local,
  Global,  ///< A constant at file scope.
  Shared,
  // Parameters.
  Value,          ///< `T x`
  Stream,         ///< `T x<>`
  Output,         ///< `out T x<>`
  InputOutput,    ///< `inout T x<>`
  Reference,      ///< `out T x`, which only a sub-kernel can have.
  Reduce,         ///< `reduce T x`
  ReduceStream,   ///< `reduce T x<>`
  Gather,         ///< `T x[]`
  ConstantArray,  ///< `T x[4]`
  Scatter,        ///< `out T x[]`, and the arrays of a plain C function.
};

/// Such a parameter is copied from its argument before a call, and back afterwards.
constexpr bool isCopiedBack(Storage storage) { return storage >= Storage::Output && storage <= Storage::ReduceStream; }

/// It is declared with `<>`.
constexpr bool isStream(Storage storage) {
  return (storage >= Storage::Stream && storage <= Storage::InputOutput) || storage == Storage::ReduceStream;
}

struct Variable {
  std::string_view name;
  Range range;
  Type type;
  Storage storage = Storage::Local;
  bool isConst = false;
  bool isVolatile = false;
  bool isRead = false;
  bool hasAtomics = false;
  bool isVout = false;           ///< It is the `element`, the `next` or the `all` of one.
  bool isPosition = false;       ///< It is the `position` of a stream.
  std::uint32_t writes = 0;      ///< Places in the source that write it, its initialiser included.
  Variable* position = nullptr;  ///< Of a stream that `indexof` is applied to: the hidden parameter that gives it.
  Variable* extent = nullptr;    ///< Likewise for `extent`.
  const Expr* initializer = nullptr;
  std::vector<const Variable*> globals;  ///< That a Global's initialiser names; see `Function::globals`.
  std::uint32_t sharedBase = 0;          ///< Its first word in each slice, or in all of shared memory.

  /// Of a parameter: its argument is not read into a value, but named.
  bool takesPlace() const { return type.isArray() || isCopiedBack(storage); }
  bool changesArgument() const { return isCopiedBack(storage) || (type.isArray() && writes != 0); }
};

enum class Operator : std::uint8_t {
  Add,
  Subtract,
  Multiply,
  Divide,
  Remainder,
  BitAnd,
  BitOr,
  BitXor,
  ShiftLeft,
  ShiftRight,
  Less,
  Greater,
  LessEqual,
  GreaterEqual,
  Equal,
  NotEqual,
  And,
  Or,
  Comma,
  Negate,
  Complement,
  Not,
};

inline constexpr std::array<std::string_view, 22> operatorSpellings = {
    "+", "-",  "*",  "/",  "%",  "&",  "|",  "^", "<<", ">>", "<",
    ">", "<=", ">=", "==", "!=", "&&", "||", ",", "-",  "~",  "!"};

constexpr std::string_view spell(Operator op) { return operatorSpellings[static_cast<std::size_t>(op)]; }
constexpr bool isComparison(Operator op) { return op >= Operator::Less && op <= Operator::NotEqual; }
constexpr bool isShift(Operator op) { return op == Operator::ShiftLeft || op == Operator::ShiftRight; }

enum class ExprKind : std::uint8_t {
  Error,
  Constant,
  Variable,
  Convert,  ///< To another scalar type at the same width, or to the same type as a mere value.
  Swizzle,
  Construct,  ///< From the components, fields or elements of the operands, in order, cut or filled with zeros.
  Member,
  Index,  ///< A vector index takes as many dimensions as it has components, x the innermost. Or a vector is indexed.
  Unary,
  Binary,       ///< Both operands have one type. `&&` and `||` take bools, and skip the second if they are scalar.
  Conditional,  ///< With a vector condition, both sides are evaluated.
  Assign,
  Current,  ///< In the value of a compound assignment: what the target holds.
  Call,
  Builtin,
  Atomic,  ///< A Builtin whose first operand is a place.
  Print,   ///< `index` numbers its message, and likewise for the next.
  Assert,
};

/// A literal that has 32 bits here, and 64 in C on Linux.
enum class LongLiteral : std::uint8_t { None, DecimalBeyondInt, SuffixL };

struct Expr {
  ExprKind kind = ExprKind::Error;
  Operator op = Operator::Add;
  Builtin builtin = Builtin::Abs;
  Scalar natural = Scalar::ULongLong;  ///< The narrowest type that an integer was promoted from.
  bool isWeak = false;                 ///< A double made of unsuffixed literals or ints, and a float beside a float.
  /// Such as `sqrt(i) / i`. It is weak, and is computed in floats if its result becomes a float.
  bool isFunctionOfInts = false;
  LongLiteral longLiteral = LongLiteral::None;  ///< What it is, or is computed from.
  bool zeroWins = false;                        ///< In its products of floats, 0 times anything is 0.
  bool isApproximate = false;                   ///< An intrinsic under `--fast-math`, which takes the quickest formula.
  bool isIndexof = false;                       ///< The Convert that makes floats of a position.
  bool yieldsOld = false;                       ///< A postfix `++` or `--`.
  bool isDropped = false;                       ///< It is a whole statement.
  std::array<std::uint8_t, 4> lanes{};
  /// A Member's field; or, on a write to sliced shared memory, the element's place among those of its thread.
  std::uint32_t index = 0;
  Range range;
  Type type;
  std::optional<Number> constant;  ///< Of a scalar that is known and has no effects.
  Variable* variable = nullptr;
  const Function* function = nullptr;
  std::vector<Expr*> operands;

  /// The variable that this is a part of, if any.
  Variable* root() const {
    const Expr* part = this;
    while (part->kind == ExprKind::Swizzle || part->kind == ExprKind::Member || part->kind == ExprKind::Index) {
      part = part->operands[0];
    }
    return part->variable;
  }

  /// Whatever its operands do.
  bool hasOwnEffect() const {
    return kind == ExprKind::Assign || kind == ExprKind::Call || kind >= ExprKind::Atomic ||
           (kind == ExprKind::Builtin && builtin == Builtin::SyncGroup);
  }

  /// `+=`, `++` and their like. Their value starts from the target's.
  bool isCompoundAssignment() const {
    if (kind != ExprKind::Assign) return false;
    const Expr* first = operands[1];
    while (first->kind != ExprKind::Assign && !first->operands.empty()) first = first->operands[0];
    return first->kind == ExprKind::Current;
  }
};

enum class StmtKind : std::uint8_t {
  Block,
  Declare,
  Evaluate,
  If,
  Loop,
  Switch,
  Case,
  Break,
  Continue,
  Return,
  Discard
};

struct Stmt {
  StmtKind kind = StmtKind::Block;
  bool testsAfter = false;   ///< A `do` loop.
  bool hasContinue = false;  ///< Of a loop.
  bool fallsThrough = true;  ///< Control can reach the end; or, of a Case, arrive from the statement above.
  Range range;
  const Expr* expr = nullptr;  ///< The condition, value or label; `default` and an endless loop have none.
  const Expr* step = nullptr;
  const Variable* variable = nullptr;
  std::vector<const Stmt*> children;  ///< A switch has its statements here, with Cases among them.
};

struct SharedMemory {
  std::vector<Variable*> variables;
  bool isSliced = true;     ///< Each thread writes only its own slice, as R7xx requires.
  std::uint32_t words = 0;  ///< In a slice, or else in all.
};

/// What `vout T e<>` becomes: a local variable, and two parameters in its place.
struct Vout {
  Variable* element;
  Variable* next;  ///< An `inout uint` stream: where the thread's next element goes.
  Variable* all;   ///< A scatter.
};

struct Function {
  std::string_view name;
  Range range;
  const ItemUse* use = nullptr;
  Type result;
  std::vector<Variable*> parameters;
  std::vector<Vout> vouts;
  const Stmt* body = nullptr;            ///< Null in a prototype.
  std::vector<const Variable*> globals;  ///< That it names, apart from scalars whose value is known.
  std::vector<const Function*> callees;
  SharedMemory shared;
  std::uint32_t groupSize = 0;  ///< Not 0 in a compute kernel.
  std::array<std::uint32_t, 3> groupShape{};
  std::uint32_t returns = 0;
  bool isKernel = false;
  bool isReduction = false;
  bool isStatic = false;  ///< Or inline: another file may define its name too.
  bool isCalled = false;
  const Expr* positionUse = nullptr;  ///< A use of `instance` or `indexof`, perhaps in a callee.
  const Expr* groupUse = nullptr;     ///< Likewise of `instanceInGroup` or `syncGroup`.
  const Stmt* discard = nullptr;      ///< Likewise.
  std::vector<const Expr*> atomics;   ///< Its own, and those of its callees.
  signature::Messages messages;       ///< Likewise.
  /// Of a reduction: each element goes through this first, which has the same parameters and gives it in the result.
  const Function* elementMap = nullptr;

  const Vout* voutOf(const Variable* element) const {
    const auto found = std::ranges::find(vouts, element, &Vout::element);
    return found != vouts.end() ? &*found : nullptr;
  }

  bool has(Storage storage) const {
    return std::ranges::find(parameters, storage, &Variable::storage) != parameters.end();
  }

  bool hasWideAtomics() const {
    return std::ranges::any_of(atomics, [](const Expr* atomic) { return bitsOf(atomic->type.scalar) == 64; });
  }

  /// It needs what only UAVs give, and so has no shaders in AMD's forms.
  bool needsUavs() const { return !atomics.empty() || !messages.empty(); }

  /// Of a shared array that is cut into slices.
  std::uint32_t elementsPerThread(const Variable& array) const {
    return (array.type.length + groupSize - 1) / groupSize;
  }

  /// What a call has operands for: the parameters, their hidden positions, and their hidden extents.
  std::vector<const Variable*> operands() const {
    std::vector<const Variable*> all(parameters.begin(), parameters.end());
    for (const auto hidden : {&Variable::position, &Variable::extent}) {
      for (const Variable* parameter : parameters)
        if (parameter->*hidden != nullptr) all.push_back(parameter->*hidden);
    }
    return all;
  }
};

/// What became of a file-scope item that kernels, or the host's streams, need.
struct ItemUse {
  const syntax::Item* item = nullptr;
  std::vector<const ItemUse*> needs;
  std::vector<std::string_view> optionalTypes;  ///< `half`, `double4` and the like, which the host has only on demand.
  Function* function = nullptr;                 ///< That it defines.
  std::vector<const Record*> records;           ///< That it defines.
  bool isValid = true;
  bool isForKernels = false;
  bool isBrook = false;          ///< It uses something that C++ lacks, such as vector arithmetic.
  bool isNeverCpp = false;       ///< No operator or function of the host's own could supply that, as with a swizzle.
  bool hasWideTypes = false;     ///< It names a 64-bit integer or a wide vector.
  bool definesVariable = false;  ///< Of the host, beside a type.
};

/// A kernel that the host can call.
struct Launchable {
  const Function* kernel;
  bool takesGathersForArrays;    ///< It has constant arrays, and would keep the rules if they were gathers.
  bool indexesByFloats = false;  ///< It needs the floats of `indexof` to be exact.
  /// What stands in for a reduction, if anything; see reduction_parts.h.
  const Function* mappingFold = nullptr;
  const Function* foldOperator = nullptr;
};

/// Moving it keeps every node in place.
struct Module {
  std::vector<Launchable> launchable;     ///< In source order.
  std::vector<const Function*> declared;  ///< The prototypes of kernels that the host can call.
  std::deque<ItemUse> items;
  std::deque<Function> functions;
  std::deque<Function> prototypes;     ///< Of kernels.
  std::deque<Function> madeFunctions;  ///< That stand for intrinsics, or for parts of reductions.
  std::deque<Variable> variables;
  std::deque<Stmt> statements;
  std::deque<Expr> expressions;
  std::deque<Record> records;
  std::deque<Type> elementTypes;
};

}  // namespace brcc::sema
