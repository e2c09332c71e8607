// Kernel code as it was written. The checker turns it into the typed tree of sema/tree.h.
#pragma once

#include <deque>
#include <memory>
#include <string_view>
#include <tuple>
#include <vector>

#include "core/support/source.h"

namespace brcc::syntax {

struct Name {
  std::string_view text;
  Range range;

  bool empty() const { return text.empty(); }
};

struct Specifiers;

enum class ExprKind : std::uint8_t {
  Name,
  Literal,
  Prefix,
  Postfix,
  Binary,
  Assign,  ///< `=`, or an operator and `=`.
  Conditional,
  Call,
  Construct,  ///< `float2(a, b)`
  Cast,
  PointerCast,  ///< `*(int*)&x`, which kernels do not have.
  Member,
  Index,
  Indexof,
  Sizeof,     ///< Of its `type`, with the sizes of an array as operands; or else of its operand.
  String,     ///< Its operands are the literals that follow, and are joined to it.
  List,       ///< `{a, b}`
  Forbidden,  ///< C that kernels do not have; `word` describes it.
};

struct Expr {
  ExprKind kind;
  Range range;
  Name word;  ///< The name, literal, operator, member, callee or constructed type.
  std::vector<const Expr*> operands;
  const Specifiers* type = nullptr;  ///< Of a cast or a `sizeof`.
};

struct Declarator {
  Name name;
  Name pointer;                    ///< The `*` or `&`, if there is one.
  Name stream;                     ///< If there is one: `<>`, or `<...>` for one with sizes.
  std::vector<const Expr*> sizes;  ///< Outermost first; null for `[]`.
  const Expr* initializer = nullptr;
};

struct Declaration {
  const Specifiers* specifiers;
  std::vector<const Declarator*> declarators;
  Range range;
};

/// The braces of a `struct` or an `enum`.
struct Body {
  std::vector<const Declaration*> fields;
  std::vector<const Declarator*> enumerators;
};

struct Specifiers {
  Range range;
  std::vector<Name> qualifiers;  ///< `const`, `out`, `kernel`, `typedef` and the like.
  Name keyword;                  ///< `struct`, `union` or `enum`, if `type` is a tag.
  Name type;
  const Body* body = nullptr;

  const Name* find(std::string_view qualifier) const {
    for (const Name& name : qualifiers) {
      if (name.text == qualifier) return &name;
    }
    return nullptr;
  }
};

enum class StmtKind : std::uint8_t {
  Block,
  Declaration,
  Expression,
  If,
  While,
  DoWhile,
  For,
  Switch,
  Case,  ///< A label alone; `default` has no expression.
  Break,
  Continue,
  Return,
  Goto,
};

struct Stmt {
  StmtKind kind;
  Range range;
  const Expr* expr = nullptr;  ///< The condition, value or label.
  /// A block's statements, an `if`'s branches, or a loop's body and then a `for`'s first clause.
  std::vector<const Stmt*> children;
  const Expr* step = nullptr;
  const Declaration* declaration = nullptr;
};

struct Function {
  std::vector<const Expr*> attributes;
  const Specifiers* specifiers = nullptr;
  const Declarator* declarator = nullptr;
  std::vector<const Declaration*> parameters;  ///< Each has one declarator.
  const Stmt* body = nullptr;                  ///< Null in a prototype.
};

/// Owns nodes.
class Arena {
public:
  template <class Node>
  Node* make(Node node = {}) {
    return &std::get<std::deque<Node>>(nodes_).emplace_back(std::move(node));
  }

private:
  std::tuple<std::deque<Expr>, std::deque<Declarator>, std::deque<Declaration>, std::deque<Body>,
             std::deque<Specifiers>, std::deque<Stmt>, std::deque<Function>>
      nodes_;
};

/// Something at file scope. Both pointers are null if it could not be parsed.
struct TopLevel {
  const Function* function = nullptr;
  const Declaration* declaration = nullptr;
  bool hasErrors = false;
  /// Names near a syntax error, whose declarations may have been skipped.
  std::vector<std::string_view> damagedNames;
  std::unique_ptr<Arena> arena = std::make_unique<Arena>();
};

}  // namespace brcc::syntax
