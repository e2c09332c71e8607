#include <algorithm>
#include <map>
#include <utility>

#include "compiler/sema/checker/checker.h"

namespace brcc::sema {

using Source = syntax::StmtKind;

namespace {

/// There, a vector has a constructor.
bool initializesInCpp(const Stmt* stmt) {
  if (stmt->kind != StmtKind::Declare) return false;
  const auto isVector = [](const signature::Leaf& leaf) { return leaf.type.width > 1; };
  return stmt->variable->initializer != nullptr ||
         std::ranges::any_of(elementOf(stmt->variable->type).leaves, isVector);
}

}  // namespace

const Stmt* Checker::statement(const syntax::Stmt& source) {
  const Nesting nesting(*this, source.range);
  Stmt& stmt = module_.statements.emplace_back(Stmt{.range = source.range});
  switch (source.kind) {
    case Source::Block: {
      const Scope scope(*context_);
      fillBlock(source, stmt);
      break;
    }
    case Source::Declaration: declaration(*source.declaration, stmt.children); break;
    case Source::Expression:
      if (isDiscard(*source.expr)) {
        stmt.kind = StmtKind::Discard;
        stmt.fallsThrough = false;
        context_->function->discard = &stmt;
        noteBrook();
        break;
      }
      stmt.kind = StmtKind::Evaluate;
      stmt.expr = effect(*source.expr);
      break;
    case Source::If:
      stmt.kind = StmtKind::If;
      stmt.expr = condition(*source.expr);
      for (const syntax::Stmt* child : source.children) stmt.children.push_back(inOwnScope(*child));
      stmt.fallsThrough = stmt.children.size() == 1 || stmt.children[0]->fallsThrough || stmt.children[1]->fallsThrough;
      break;
    case Source::While:
    case Source::DoWhile:
    case Source::For: return loop(source, stmt);
    case Source::Switch: switchStatement(source, stmt); break;
    case Source::Case:
      report<Diag::MisplacedStatement>(source.range, source.expr != nullptr ? "case" : "default",
                                       "directly inside a switch");
      break;
    case Source::Break:
    case Source::Continue: jump(source, stmt); break;
    case Source::Return: returnStatement(source, stmt); break;
    case Source::Goto: report<Diag::NotInKernels>(source.range, "'goto'", ""); break;
  }
  return &stmt;
}

Expr* Checker::effect(const syntax::Expr& source) {
  Expr* expr = value(source);
  expr->isDropped = true;
  return expr;
}

/// The word is not reserved, but a host's variable of that name is not the kernel's to use.
bool Checker::isDiscard(const syntax::Expr& source) {
  return source.kind == syntax::ExprKind::Name && source.word.text == "discard" && find(source.word) == nullptr;
}

void Checker::fillBlock(const syntax::Stmt& source, Stmt& block) {
  for (const syntax::Stmt* child : source.children) {
    // Of a function that no kernel calls, all that matters is whether it is Brook+.
    if (isCheckingHostItems_ && !context_->use->isValid) return;
    if (child->kind == Source::Declaration) {
      declaration(*child->declaration, block.children);
    } else {
      block.fallsThrough &= block.children.emplace_back(statement(*child))->fallsThrough;
    }
  }
}

const Stmt* Checker::inOwnScope(const syntax::Stmt& source) {
  const Scope scope(*context_);
  return statement(source);
}

Expr* Checker::condition(const syntax::Expr& source) {
  Expr* expr = value(source);
  if (expr->type.isScalar()) return convertScalar(expr, Scalar::Bool);
  if (!expr->type.isError()) {
    report<Diag::InvalidCondition>(source.range, spell(expr->type),
                                   expr->type.isNumeric() ? "; use any(), all() or one component" : "");
  }
  return error(source.range);
}

const Stmt* Checker::loop(const syntax::Stmt& source, Stmt& stmt) {
  const Scope scope(*context_);
  Stmt& outer = module_.statements.emplace_back(Stmt{.range = source.range});
  if (source.kind == Source::For) {
    const syntax::Stmt start{.children = {source.children[1]}};
    fillBlock(start, outer);
  }
  stmt.kind = StmtKind::Loop;
  stmt.testsAfter = source.kind == Source::DoWhile;
  context_->breakables.push_back({&stmt});
  if (source.expr != nullptr && !stmt.testsAfter) stmt.expr = condition(*source.expr);
  stmt.children.push_back(inOwnScope(*source.children[0]));
  if (source.step != nullptr) stmt.step = effect(*source.step);
  if (stmt.testsAfter) stmt.expr = condition(*source.expr);
  const bool isEndless = stmt.expr == nullptr || stmt.expr->constant.value_or(0) != 0;
  outer.fallsThrough = stmt.fallsThrough = !isEndless || context_->breakables.back().hasBreak;
  context_->breakables.pop_back();
  outer.children.push_back(&stmt);
  return outer.children.size() == 1 ? &stmt : &outer;
}

void Checker::switchStatement(const syntax::Stmt& source, Stmt& stmt) {
  stmt.kind = StmtKind::Switch;
  Expr* selector = value(*source.expr);
  const bool isValid = selector->type.isScalar() && selector->type.isInteger();
  if (!isValid && !selector->type.isError())
    report<Diag::InvalidOperand>(selector->range, "switch", spell(selector->type), "");
  const Scalar scalar = isValid ? promoted(selector->type.scalar) : Scalar::Int;
  stmt.expr = isValid ? convertScalar(selector, scalar) : selector;

  const Scope scope(*context_);
  context_->breakables.push_back({&stmt});
  std::map<std::optional<Number>, Range> labels;
  bool hasInitialized = false;
  for (const syntax::Stmt* child : source.children[0]->children) {
    if (child->kind != Source::Case) {
      const std::size_t first = stmt.children.size();
      fillBlock({.children = {child}}, stmt);
      hasInitialized |= std::ranges::any_of(std::span(stmt.children).subspan(first), initializesInCpp);
      continue;
    }
    noteBrook(hasInitialized);  // C++ cannot jump over that.
    // A label says whether the statements before it can run on into it.
    Stmt& label = module_.statements.emplace_back(Stmt{.kind = StmtKind::Case, .range = child->range});
    label.fallsThrough = std::exchange(stmt.fallsThrough, true);
    stmt.children.push_back(&label);
    std::optional<Number> key;
    if (child->expr != nullptr) {
      const std::optional<std::int64_t> number = integerConstant(*child->expr, "a case label");
      if (!number) continue;
      label.expr = convertScalar(constant(*number, Scalar::LongLong, child->range), scalar);
      key = label.expr->constant;
    }
    if (const auto [other, isNew] = labels.try_emplace(key, child->range); !isNew) {
      report<Diag::DuplicateCase>(child->range, key ? "this case" : "a default")
          .note(other->second, "the other one is here");
    }
  }
  stmt.fallsThrough |= context_->breakables.back().hasBreak || !labels.contains(std::nullopt);
  context_->breakables.pop_back();
}

void Checker::jump(const syntax::Stmt& source, Stmt& stmt) {
  const bool isBreak = source.kind == Source::Break;
  stmt.kind = isBreak ? StmtKind::Break : StmtKind::Continue;
  stmt.fallsThrough = false;
  auto& open = context_->breakables;
  const auto target = std::find_if(open.rbegin(), open.rend(),
                                   [&](const Breakable& b) { return isBreak || b.stmt->kind == StmtKind::Loop; });
  if (target == open.rend()) {
    report<Diag::MisplacedStatement>(source.range, isBreak ? "break" : "continue",
                                     isBreak ? "inside a loop or a switch" : "inside a loop");
  } else {
    (isBreak ? target->hasBreak : target->stmt->hasContinue) = true;
  }
}

void Checker::returnStatement(const syntax::Stmt& source, Stmt& stmt) {
  Function& function = *context_->function;
  stmt.kind = StmtKind::Return;
  stmt.fallsThrough = false;
  ++function.returns;
  Expr* result = source.expr != nullptr ? value(*source.expr) : nullptr;
  const bool hasValue = result != nullptr && !result->type.isVoid();
  if (function.result.isError() || (result != nullptr && result->type.isError())) return;
  if (hasValue == function.result.isVoid()) {
    report<Diag::ReturnMismatch>(source.range, function.name,
                                 hasValue ? "returns void, so it cannot return a value" : "must return a value");
  } else {
    stmt.expr = hasValue ? convert(result, function.result) : result;
  }
}

}  // namespace brcc::sema
