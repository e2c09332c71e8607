#include "compiler/syntax/ast_printer.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>

namespace brcc::syntax {
namespace {

constexpr std::array exprNames = {"name",        "literal", "prefix",    "postfix", "binary",       "assign",
                                  "conditional", "call",    "construct", "cast",    "pointer cast", "member",
                                  "index",       "indexof", "sizeof",    "string",  "list",         "forbidden"};
constexpr std::array stmtNames = {"block",  "declare", "evaluate", "if",       "while",  "do",  "for",
                                  "switch", "case",    "break",    "continue", "return", "goto"};

class Printer {
public:
  std::string text;

  void print(const Function& function) {
    node("function", spell(*function.specifiers), function.declarator->name.text, [&] {
      for (const Expr* attribute : function.attributes) print(attribute);
      for (const Declaration* parameter : function.parameters) print(*parameter);
      if (function.body != nullptr) print(*function.body);
    });
  }

  void print(const Declaration& declaration) {
    if (const Body* body = declaration.specifiers->body) {
      node("definition", spell(*declaration.specifiers), "", [&] {
        for (const Declaration* field : body->fields) print(*field);
        for (const Declarator* enumerator : body->enumerators) print("", *enumerator);
      });
    }
    for (const Declarator* declarator : declaration.declarators) print(spell(*declaration.specifiers), *declarator);
  }

private:
  static std::string spell(const Specifiers& specifiers) {
    std::string words;
    for (const Name& word : specifiers.qualifiers) words += fmt::format("{} ", word.text);
    if (!specifiers.keyword.empty()) words += fmt::format("{} ", specifiers.keyword.text);
    return words += specifiers.type.text;
  }

  template <class Children>
  void node(std::string_view kind, std::string_view first, std::string_view second, Children children) {
    constexpr std::size_t deepestIndent = 100;
    text.append(2 * std::min(depth_, deepestIndent), ' ') += kind;
    for (const std::string_view detail : {first, second}) {
      if (!detail.empty()) text += fmt::format(" {}", detail);
    }
    text += '\n';
    ++depth_;
    children();
    --depth_;
  }

  void print(std::string_view type, const Declarator& declarator) {
    std::string name = fmt::format("{}{}", declarator.name.text, declarator.stream.text);
    for (std::size_t i = 0; i < declarator.sizes.size(); ++i) name += "[]";
    node("declarator", type, name, [&] {
      for (const Expr* size : declarator.sizes) print(size);
      print(declarator.initializer);
    });
  }

  void print(const Stmt& stmt) {
    if (stmt.declaration != nullptr) return print(*stmt.declaration);
    node(stmtNames[static_cast<std::size_t>(stmt.kind)], "", "", [&] {
      const bool isFor = stmt.kind == StmtKind::For;
      if (isFor) print(*stmt.children[1]);
      print(stmt.expr);
      print(stmt.step);
      for (std::size_t i = 0; i + isFor < stmt.children.size(); ++i) print(*stmt.children[i]);
    });
  }

  void print(const Expr* expr) {
    if (expr == nullptr) return;
    const bool hasWord =
        expr->kind != ExprKind::Index && expr->kind != ExprKind::Conditional && expr->kind != ExprKind::Indexof;
    const std::string detail = expr->type != nullptr ? spell(*expr->type) : std::string(hasWord ? expr->word.text : "");
    node(exprNames[static_cast<std::size_t>(expr->kind)], detail, "", [&] {
      for (const Expr* operand : expr->operands) print(operand);
    });
  }

  std::size_t depth_ = 0;
};

}  // namespace

std::string print(const TopLevel& item) {
  Printer printer;
  if (item.function != nullptr) printer.print(*item.function);
  if (item.declaration != nullptr) printer.print(*item.declaration);
  return std::move(printer.text);
}

}  // namespace brcc::syntax
