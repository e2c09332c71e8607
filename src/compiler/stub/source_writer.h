// Writes checked kernels as C++ over brook/Source.h. It shares nothing with the IR, so each can test the other.
#pragma once

#include <llvm/ADT/STLFunctionalExtras.h>

#include <map>
#include <set>

#include "compiler/stub/parts.h"

namespace brcc::stub {

/// A kernel's `char` is signed, and that of C++ on Arm is not.
inline std::string_view sourceNameOf(sema::Scalar scalar) {
  return scalar == sema::Scalar::Char ? "brk::schar" : nameOf(scalar);
}

class SourceWriter {
public:
  SourceWriter(const SourceManager& sources, bool hasLineDirectives)
      : sources_(sources), hasLineDirectives_(hasLineDirectives) {}

  /// These write a definition, and all that it needs, on first use.
  std::string typeName(const sema::Type& type);
  std::string functionName(const sema::Function& function);

  /// `T name[2][3]`
  std::string declarator(const sema::Type& type, std::string_view name);
  const std::string& definitions() const { return definitions_; }

private:
  /// The function being written.
  struct Body {
    std::string text;
    std::string temporaries;
    std::vector<std::string> declared;             ///< In the open scopes, in order.
    std::set<std::string> visible;                 ///< The same names, which a new variable must not hide.
    std::vector<const sema::Variable*> variables;  ///< Of all its scopes.
    std::string current;                           ///< The target of the compound assignment being written.
    std::size_t indent = 1;
    unsigned temporaryCount = 0, sharedCount = 0;
  };

  /// A place that can be named more than once, after `setUp` has been evaluated.
  struct Target {
    std::string setUp, whole, letters;
    const sema::Type* type;
  };

  // source_statements.cpp
  std::string uniqueName(std::string_view wanted);
  const std::string& variableName(const sema::Variable& variable);
  const std::string& introduce(const sema::Variable& variable);
  std::string lineDirective(Location location) const;
  void line(const sema::Stmt& stmt, std::string_view text);
  void closeBrace();
  void statement(const sema::Stmt& stmt);
  void children(const sema::Stmt& stmt);
  void block(const sema::Stmt& parent, std::string_view head, const sema::Stmt& contents);
  void declaration(const sema::Stmt& stmt);
  void loop(const sema::Stmt& stmt);
  void switchStatement(const sema::Stmt& stmt);
  std::string initializer(const sema::Variable& variable);

  // source_expressions.cpp
  std::string expression(const sema::Expr& expr);
  /// In brackets, if it needs them to be an operand.
  std::string operand(const sema::Expr& expr);
  std::string list(std::span<sema::Expr* const> exprs);
  std::string effect(const sema::Expr& expr);
  std::string converted(std::string value, sema::Scalar from, const sema::Type& to);
  std::string swizzle(const sema::Expr& expr);
  std::string construct(const sema::Expr& expr);
  /// An initialiser, with `entry` for each part that is no brace list.
  std::string braces(const sema::Expr& expr, llvm::function_ref<std::string(const sema::Expr&)> entry);
  std::string compoundLiteral(const sema::Expr& expr);
  std::string atomic(const sema::Expr& expr);
  std::string index(const sema::Expr& expr);
  std::string operation(const sema::Expr& expr);
  std::string assignment(const sema::Expr& expr, bool isUsed);
  std::string call(const sema::Expr& expr);
  std::string print(const sema::Expr& expr);
  std::string builtin(const sema::Expr& expr);
  std::string temporary(const sema::Type& type, bool isPointer = false);
  Target target(const sema::Expr& place, bool isRepeated);
  std::string read(const Target& target);
  static std::string write(const Target& target, std::string_view value);

  const SourceManager& sources_;
  bool hasLineDirectives_;
  std::string definitions_;
  std::map<const void*, std::string> names_;
  std::set<std::string> fileScope_;
  Body* body_ = nullptr;
};

}  // namespace brcc::stub
