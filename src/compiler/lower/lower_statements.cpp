#include <utility>

#include "compiler/lower/arithmetic.h"
#include "compiler/lower/lowerer.h"
#include "core/support/limits.h"

namespace brcc::lower {

using ir::Op;
using sema::StmtKind;

void lowerKernel(const sema::Function& kernel, std::span<Values> arguments, VectorBuilder& builder,
                 Environment& environment, MathLibrary& library, Diagnostics& diagnostics) {
  Lowerer(kernel, builder, environment, library, diagnostics).run(arguments);
}

Lowerer::Visit::Visit(Lowerer& lowerer, bool opensBlock) : lowerer_(lowerer), opensBlock_(opensBlock) {
  const ir::Function& function = lowerer.b_.function();
  if (std::max({++lowerer.steps_ / 2, function.insts.size(), function.variables.size()}) > limits::instructions) {
    lowerer.diagnostics_.exceed(lowerer.kernel_.range, "the size of this kernel after inlining", limits::instructions);
  }
  if (++lowerer.depth_ > limits::nesting) {
    lowerer.diagnostics_.exceed(lowerer.origin_, "the nesting of expressions, statements and calls", limits::nesting);
  }
  lowerer.blockDepth_ += opensBlock;
  if (lowerer.blockDepth_ > limits::blockNesting) {
    lowerer.diagnostics_.exceed(lowerer.origin_, "the nesting of conditions and loops", limits::blockNesting);
  }
}

Lowerer::Visit::~Visit() {
  --lowerer_.depth_;
  lowerer_.blockDepth_ -= opensBlock_;
}

void Lowerer::run(std::span<Values> arguments) {
  locate(kernel_.range);
  llvm::DenseSet<const sema::Function*> seen;
  declareGlobals(kernel_, seen);
  for (std::size_t i = 0; i < arguments.size(); ++i) {
    const sema::Variable& parameter = *kernel_.parameters[i];
    if (parameter.extent != nullptr) bind(*parameter.extent, environment_.extentOf(parameter));
    if (parameter.type.isArray()) {
      bindings_[&parameter] = places_.external(parameter);
      continue;
    }
    Values values = arguments[i].empty() ? places_.zeros(parameter.type) : Values();
    Places::forEachLeaf(parameter.type, true, 0, [&](const sema::Type& leaf, std::uint32_t word) {
      if (arguments[i].empty()) return;
      const ir::Value* first = &arguments[i][word];
      values.append(fromWords(b_, Values(first, first + leaf.wordCount()), leaf.scalar));
    });
    bind(parameter, values);
    if (parameter.position != nullptr) bind(*parameter.position, environment_.positionIn(parameter));
  }

  inlineBody(kernel_);

  locate({kernel_.body->range.end - !SourceManager::isInMacro(kernel_.body->range.end), kernel_.body->range.end});
  for (std::size_t i = 0; i < arguments.size(); ++i) {
    const sema::Variable& parameter = *kernel_.parameters[i];
    if (!isCopiedBack(parameter.storage)) continue;
    const Values values = places_.load(bindings_[&parameter]);
    const ir::Value* next = values.begin();
    arguments[i].clear();
    Places::forEachLeaf(parameter.type, true, 0, [&](const sema::Type& leaf, std::uint32_t) {
      arguments[i].append(toWords(b_, Values(next, next + leaf.width)));
      next += leaf.width;
    });
  }
}

void Lowerer::locate(Range range) {
  if (isInLibrary_) return;
  origin_ = range;
  b_.setOrigin(range.begin);
}

Values Lowerer::inlineBody(const sema::Function& function) {
  Frame frame{places_.allocate(function.result)};
  Frame* const caller = std::exchange(frame_, &frame);
  const Range origin = origin_;
  const auto& statements = function.body->children;
  const bool endsInReturn = !statements.empty() && statements.back()->kind == StmtKind::Return;
  const bool returnsEarly = function.returns > (endsInReturn ? 1 : 0);
  const Visit visit(*this, returnsEarly);
  if (returnsEarly || !endsInReturn) places_.store(frame.result, places_.zeros(function.result));
  if (returnsEarly) frame.exit = b_.beginRegion();
  statement(*function.body);
  if (returnsEarly) b_.endRegion();
  frame_ = caller;
  locate(origin);
  return places_.load(frame.result);
}

void Lowerer::bind(const sema::Variable& variable, const Values& values) {
  places_.store(bindings_[&variable] = places_.allocate(variable.type, variable.name), values);
}

void Lowerer::declare(const sema::Variable& variable) {
  if (variable.storage == sema::Storage::Shared) {
    bindings_[&variable] = places_.external(variable);
  } else if (variable.initializer != nullptr) {
    bind(variable, value(*variable.initializer));
  } else if (variable.type.containsArray() && !variable.isVout) {
    bindings_[&variable] = places_.allocate(variable.type, variable.name);
  } else {
    // Costs nothing if it is assigned before use, and keeps it from seeming live around an enclosing loop.
    bind(variable, places_.zeros(variable.type));
  }
}

/// File-scope constants are set up once, at the start of the shader.
void Lowerer::declareGlobals(const sema::Function& function, llvm::DenseSet<const sema::Function*>& seen) {
  if (!seen.insert(&function).second) return;
  const Visit visit(*this);
  declareGlobals(function.globals);
  for (const sema::Function* callee : function.callees) declareGlobals(*callee, seen);
}

void Lowerer::declareGlobals(std::span<const sema::Variable* const> globals) {
  const Visit visit(*this);
  for (const sema::Variable* global : globals) {
    if (bindings_.contains(global)) continue;
    declareGlobals(global->globals);
    declare(*global);
  }
}

void Lowerer::statement(const sema::Stmt& stmt) {
  const Visit visit(*this, stmt.kind == StmtKind::If || stmt.kind == StmtKind::Loop || stmt.kind == StmtKind::Switch);
  if (stmt.kind != StmtKind::Block) locate(stmt.range);
  switch (stmt.kind) {
    case StmtKind::Block:
      for (const sema::Stmt* child : stmt.children) statement(*child);
      break;
    case StmtKind::Declare: declare(*stmt.variable); break;
    case StmtKind::Evaluate: value(*stmt.expr); break;
    case StmtKind::If:
      b_.beginIf(value(*stmt.expr)[0]);
      statement(*stmt.children[0]);
      b_.beginElse();
      if (stmt.children.size() > 1) statement(*stmt.children[1]);
      b_.endIf();
      break;
    case StmtKind::Loop: loop(stmt); break;
    case StmtKind::Switch: switchStatement(stmt); break;
    case StmtKind::Case: break;
    case StmtKind::Discard: b_.op(Op::Discard); break;
    case StmtKind::Break: b_.leave(frame_->breaks.back()); break;
    case StmtKind::Continue: {
      const auto [label, isRegion] = frame_->continues.back();
      return isRegion ? b_.leave(label) : b_.repeat(label);
    }
    case StmtKind::Return:
      if (stmt.expr != nullptr) places_.store(frame_->result, value(*stmt.expr));
      if (frame_->exit) b_.leave(*frame_->exit);
      break;
  }
}

void Lowerer::loop(const sema::Stmt& stmt) {
  const Label label = b_.beginLoop();
  const auto test = [&] {
    if (stmt.expr == nullptr) return;
    locate(stmt.expr->range);
    b_.breakIf(b_.op(Op::Not, value(*stmt.expr)[0]), label);
  };
  if (!stmt.testsAfter) test();

  const bool needsRegion = stmt.hasContinue && (stmt.testsAfter || stmt.step != nullptr);
  frame_->breaks.push_back(label);
  frame_->continues.push_back({needsRegion ? b_.beginRegion() : label, needsRegion});
  statement(*stmt.children[0]);
  if (needsRegion) b_.endRegion();
  frame_->continues.pop_back();
  frame_->breaks.pop_back();

  if (stmt.step != nullptr) {
    locate(stmt.step->range);
    value(*stmt.step);
  }
  if (stmt.testsAfter) test();
  b_.endLoop();
}

/// Each run of statements goes under an `if` that holds when one of its labels matches, or when the run above fell
/// through.
void Lowerer::switchStatement(const sema::Stmt& stmt) {
  const ir::Value selector = value(*stmt.expr)[0];
  const auto matches = [&](const sema::Stmt& label) {
    return apply(b_, sema::Operator::Equal, stmt.expr->type.scalar, {selector}, value(*label.expr))[0];
  };
  const auto matchesNone = [&] {
    ir::Value any = b_.boolean(false);
    for (const sema::Stmt* other : stmt.children) {
      if (other->kind == StmtKind::Case && other->expr != nullptr) any = b_.op(Op::Or, any, matches(*other));
    }
    return b_.op(Op::Not, any);
  };

  frame_->breaks.push_back(b_.beginRegion());
  ir::Value isEntered = b_.boolean(false);
  bool isOpen = false;
  for (const sema::Stmt* child : stmt.children) {
    if (child->kind != StmtKind::Case) {
      if (!std::exchange(isOpen, true)) b_.beginIf(isEntered);
      statement(*child);
      continue;
    }
    if (std::exchange(isOpen, false)) b_.endIf();
    locate(child->range);
    const ir::Value isMatch = child->expr != nullptr ? matches(*child) : matchesNone();
    isEntered = child->fallsThrough ? b_.op(Op::Or, isEntered, isMatch) : isMatch;
  }
  if (isOpen) b_.endIf();
  b_.endRegion();
  frame_->breaks.pop_back();
}

}  // namespace brcc::lower
