#include <algorithm>
#include <utility>

#include "compiler/stub/source_writer.h"
#include "compiler/syntax/words.h"
#include "core/support/quote.h"

namespace brcc::stub {

using sema::Stmt;
using sema::StmtKind;

std::string SourceWriter::uniqueName(std::string_view wanted) {
  std::string name = cppName(wanted.empty() ? "unnamed" : wanted);
  const auto isTaken = [&] { return fileScope_.contains(name) || (body_ != nullptr && body_->visible.contains(name)); };
  for (std::size_t suffix = names_.size(); isTaken(); ++suffix) name = fmt::format("{}_{}", wanted, suffix);
  return name;
}

std::string SourceWriter::typeName(const sema::Type& type) {
  if (!type.isStruct()) return type.isScalar() ? std::string(sourceNameOf(type.scalar)) : plainName(type);
  if (const auto known = names_.find(type.record); known != names_.end()) return known->second;
  std::string fields;
  for (const sema::Field& field : type.record->fields)
    fields += fmt::format("  {};\n", declarator(field.type, cppName(field.name)));
  // The suffix keeps it apart from variables and fields of its name.
  const std::string name = *fileScope_.insert(uniqueName(fmt::format("{}_t", type.record->name))).first;
  definitions_ += fmt::format("\nstruct {}\n{{\n{}}};\n", name, fields);
  return names_[type.record] = name;
}

std::string SourceWriter::declarator(const sema::Type& type, std::string_view name) {
  if (type.isArray()) return declarator(*type.element, fmt::format("{}[{}]", name, type.length));
  return fmt::format("{} {}", typeName(type), name);
}

const std::string& SourceWriter::introduce(const sema::Variable& variable) {
  body_->variables.push_back(&variable);
  return names_[&variable] = body_->declared.emplace_back(*body_->visible.insert(uniqueName(variable.name)).first);
}

const std::string& SourceWriter::variableName(const sema::Variable& variable) {
  if (const auto known = names_.find(&variable); known != names_.end()) return known->second;
  const std::string value = initializer(variable);
  const std::string name = *fileScope_.insert(uniqueName(variable.name)).first;
  const std::string declared = declarator(variable.type, name);
  definitions_ += fmt::format("\n{}const {} = {};\n", lineDirective(variable.range.begin), declared, value);
  return names_[&variable] = name;
}

std::string SourceWriter::functionName(const sema::Function& function) {
  if (const auto known = names_.find(&function); known != names_.end()) return known->second;
  Body body;
  Body* const outer = std::exchange(body_, &body);
  std::string parameters, templates;
  for (const sema::Variable* parameter : function.operands()) {
    const std::string name = introduce(*parameter);
    // One sub-kernel serves gathers, constant arrays and local arrays alike.
    if (parameter->type.isArray())
      templates += fmt::format("{}class Array_{}", templates.empty() ? "template <" : ", ", name);
    const std::string type = parameter->type.isArray() ? "Array_" + name : typeName(parameter->type);
    parameters += fmt::format("{}{}{} {}", parameters.empty() ? "" : ", ", type,
                              isCopiedBack(parameter->storage) ? "&" : "", name);
  }
  const std::string result = typeName(function.result);
  children(*function.body);
  if (function.body->fallsThrough && !function.result.isVoid()) body.text += fmt::format("  return {}();\n", result);
  body_ = outer;
  // The kernels that stand in for a reduction share a body.
  for (const sema::Variable* variable : body.variables) names_.erase(variable);

  const std::string name =
      *fileScope_.insert(uniqueName(syntax::isOperatorName(function.name) ? "operation" : function.name)).first;
  definitions_ += fmt::format("\n{}{}{}inline {} {}({}) {{{}\n{}{}}}\n", lineDirective(function.range.begin), templates,
                              templates.empty() ? "" : "> ", result, name, parameters, body.temporaries, body.text,
                              lineDirective(sources_.inFile(function.body->range).end - 1));
  return names_[&function] = name;
}

std::string SourceWriter::lineDirective(Location location) const {
  const Position position = sources_.position(location);
  return hasLineDirectives_ && position.line != 0 ? fmt::format("#line {} {}\n", position.line, quote(position.file))
                                                  : "";
}

void SourceWriter::line(const Stmt& stmt, std::string_view text) {
  body_->text += fmt::format("{}{:{}}{}\n", lineDirective(stmt.range.begin), "",
                             2 * std::min<std::size_t>(body_->indent, 40), text);
}

void SourceWriter::closeBrace() {
  body_->text += fmt::format("{:{}}}}\n", "", 2 * std::min<std::size_t>(body_->indent, 40));
}

void SourceWriter::children(const Stmt& stmt) {
  const std::size_t outer = body_->declared.size();
  for (const Stmt* child : stmt.children) statement(*child);
  for (; body_->declared.size() > outer; body_->declared.pop_back()) body_->visible.erase(body_->declared.back());
}

void SourceWriter::block(const Stmt& parent, std::string_view head, const Stmt& contents) {
  line(parent, fmt::format("{}{{", head));
  ++body_->indent;
  children(contents.kind == StmtKind::Block ? contents : Stmt{.children = {&contents}});
  --body_->indent;
  closeBrace();
}

void SourceWriter::statement(const Stmt& stmt) {
  switch (stmt.kind) {
    case StmtKind::Block: return block(stmt, "", stmt);
    case StmtKind::Declare: return declaration(stmt);
    case StmtKind::Evaluate: return line(stmt, effect(*stmt.expr) + ";");
    case StmtKind::If:
      block(stmt, fmt::format("if ({}) ", expression(*stmt.expr)), *stmt.children[0]);
      if (stmt.children.size() > 1) block(*stmt.children[1], "else ", *stmt.children[1]);
      return;
    case StmtKind::Loop: return loop(stmt);
    case StmtKind::Switch: return switchStatement(stmt);
    case StmtKind::Case:
      return line(stmt, stmt.expr != nullptr ? fmt::format("case {}:;", expression(*stmt.expr)) : "default:;");
    case StmtKind::Discard: return line(stmt, "throw brk::Discarded();");
    case StmtKind::Break: return line(stmt, "break;");
    case StmtKind::Continue: return line(stmt, "continue;");
    case StmtKind::Return:
      return line(stmt, stmt.expr != nullptr ? fmt::format("return {};", expression(*stmt.expr)) : "return;");
  }
}

std::string SourceWriter::initializer(const sema::Variable& variable) {
  const auto entry = [&](const sema::Expr& value) {
    return value.kind == sema::ExprKind::Binary && value.op == sema::Operator::Comma ? operand(value)
                                                                                     : expression(value);
  };
  if (variable.initializer != nullptr) return braces(*variable.initializer, entry);
  return variable.type.isArray() ? "{}" : typeName(variable.type) + "()";
}

void SourceWriter::declaration(const Stmt& stmt) {
  const sema::Variable& variable = *stmt.variable;
  if (variable.storage == sema::Storage::Shared) {
    const std::string name = introduce(variable);
    return line(stmt, fmt::format("{} = brk::shared<{}>({});",
                                  declarator(variable.type, variable.type.isArray() ? "(&" + name + ")" : "&" + name),
                                  declarator(variable.type, ""), body_->sharedCount++));
  }
  const std::string value = initializer(variable);
  if (!names_.contains(&variable))
    return line(stmt, fmt::format("{} = {};", declarator(variable.type, introduce(variable)), value));
  line(stmt, fmt::format("{{ {} = {}; memcpy(static_cast<void*>(&{}), &__value, sizeof __value); }}",
                         declarator(variable.type, "__value"), value, names_[&variable]));
}

void SourceWriter::loop(const Stmt& stmt) {
  const std::string test = stmt.expr != nullptr ? expression(*stmt.expr) : "";
  if (stmt.testsAfter) {
    block(stmt, "do ", *stmt.children[0]);
    return line({.range = stmt.expr->range}, fmt::format("while ({});", test));
  }
  const bool isWhile = stmt.step == nullptr && stmt.expr != nullptr;
  block(stmt,
        isWhile ? fmt::format("while ({}) ", test)
                : fmt::format("for (; {}; {}) ", test, stmt.step != nullptr ? effect(*stmt.step) : ""),
        *stmt.children[0]);
}

/// C++ cannot jump over a declaration, so those of the switch's own scope go before it.
void SourceWriter::switchStatement(const Stmt& stmt) {
  const std::string selector = expression(*stmt.expr);
  Stmt contents;
  for (const Stmt* child : stmt.children) {
    const sema::Variable* variable = child->variable;
    if (variable == nullptr || variable->storage != sema::Storage::Shared) contents.children.push_back(child);
    if (variable == nullptr) continue;
    if (variable->storage == sema::Storage::Shared) {
      declaration(*child);
    } else {
      line(stmt, fmt::format("{} = {};", declarator(variable->type, introduce(*variable)),
                             initializer({.type = variable->type})));
    }
  }
  block(stmt, fmt::format("switch ({}) ", selector), contents);
}

}  // namespace brcc::stub
