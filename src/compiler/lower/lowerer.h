// The state that the files lower_*.cpp share. Not for use outside this folder.
#pragma once

#include <llvm/ADT/DenseMap.h>
#include <llvm/ADT/DenseSet.h>

#include "compiler/lower/places.h"

namespace brcc::lower {

class Lowerer {
public:
  Lowerer(const sema::Function& kernel, VectorBuilder& builder, Environment& environment, MathLibrary& library,
          Diagnostics& diagnostics)
      : kernel_(kernel),
        b_(builder),
        environment_(environment),
        library_(library),
        diagnostics_(diagnostics),
        places_(builder, environment, kernel) {}

  void run(std::span<Values> arguments);

private:
  using Label = ir::Builder::Label;

  /// One inlined call.
  struct Frame {
    Place result;
    std::optional<Label> exit;
    std::vector<Label> breaks;
    /// Leaving a region goes on to the loop's step or test; otherwise the loop is repeated.
    struct Continuation {
      Label label;
      bool isRegion;
    };
    std::vector<Continuation> continues;
  };

  /// Counts a node against the limits while it is being lowered.
  class Visit {
  public:
    explicit Visit(Lowerer& lowerer, bool opensBlock = false);
    ~Visit();

  private:
    Lowerer& lowerer_;
    bool opensBlock_;
  };

  // lower_statements.cpp
  Values inlineBody(const sema::Function& function);
  void bind(const sema::Variable& variable, const Values& values);
  void declare(const sema::Variable& variable);
  void declareGlobals(const sema::Function& function, llvm::DenseSet<const sema::Function*>& seen);
  void declareGlobals(std::span<const sema::Variable* const> globals);
  void statement(const sema::Stmt& stmt);
  void loop(const sema::Stmt& stmt);
  void switchStatement(const sema::Stmt& stmt);
  void locate(Range range);

  // lower_expressions.cpp
  Values value(const sema::Expr& expr);
  Place place(const sema::Expr& expr);
  Values swizzle(const sema::Expr& expr);
  Values construct(const sema::Expr& expr);
  Values binary(const sema::Expr& expr);
  Values conditional(const sema::Expr& expr);
  Values assign(const sema::Expr& expr);
  Values call(const sema::Expr& expr);
  Values builtin(const sema::Expr& expr);
  Values positionInGroup();
  void print(const sema::Expr& expr);
  void assertion(const sema::Expr& expr);
  Values callRoutine(std::string_view name, std::span<const Values> arguments);

  // lower_atomics.cpp
  Values atomic(const sema::Expr& expr);
  /// These two work on one component, and give its old bits.
  ir::Value updateInOneStep(const sema::Expr& expr, const Place& target, ir::Value operand, ir::Value expected);
  ir::Value updateByExchanging(const sema::Expr& expr, const Place& target, ir::Value operand);
  Values combine(const sema::Expr& atomic, const Values& old, const Values& operand);

  const sema::Function& kernel_;
  VectorBuilder& b_;
  Environment& environment_;
  MathLibrary& library_;
  Diagnostics& diagnostics_;
  Places places_;
  llvm::DenseMap<const sema::Variable*, Place> bindings_;
  Frame* frame_ = nullptr;
  Values current_;  ///< The old value of the target of the innermost compound assignment.
  const Place* target_ = nullptr;
  Range origin_;
  bool isInLibrary_ = false;
  std::size_t depth_ = 0, blockDepth_ = 0, steps_ = 0;
};

}  // namespace brcc::lower
