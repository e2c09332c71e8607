// Resolves names and types: from the AST to the tree. Its parts are the files of this folder, and nothing else
// uses it.
#pragma once

#include <llvm/ADT/SmallVector.h>

#include <unordered_map>
#include <variant>

#include "compiler/sema/check.h"
#include "core/signature/format.h"

namespace brcc::sema {

/// What a name means. A monostate is something whose declaration was faulty.
struct Symbol {
  std::variant<std::monostate, Variable*, Function*, Type, std::int32_t> meaning;
  Range range;
  ItemUse* owner = nullptr;  ///< At file scope.
  std::size_t scope = 0;     ///< In a function.
};

class Checker {
public:
  Checker(syntax::Outline& outline, const Options& options, Diagnostics& diagnostics)
      : outline_(outline), options_(options), diagnostics_(&diagnostics) {}

  Module run(std::span<const syntax::Item* const> hostItems) &&;

private:
  enum class Space : std::uint8_t { Ordinary, Tag };
  using Table = std::unordered_map<std::string_view, Symbol>;

  struct Breakable {
    Stmt* stmt;
    bool hasBreak = false;
  };

  /// The file-scope item being checked. Items are checked on first use, so these nest.
  struct Context {
    ItemUse* use = nullptr;
    const syntax::TopLevel* source = nullptr;
    Function* function = nullptr;
    std::array<Table, 2> locals;
    std::vector<std::tuple<Space, std::string_view, std::optional<Symbol>>> hidden;
    std::size_t scope = 0;
    std::vector<Breakable> breakables;
    std::vector<const Variable*> globals;
  };

  /// Counts a level of recursion against the limit.
  class Nesting {
  public:
    Nesting(Checker& checker, Range range);
    ~Nesting() { --depth_; }

  private:
    std::size_t& depth_;
  };

  class Scope {
  public:
    explicit Scope(Context& context) : context_(context), mark_(context.hidden.size()) { ++context.scope; }
    ~Scope();

  private:
    Context& context_;
    std::size_t mark_;
  };

  template <Diag id, class... Args>
  Diagnostic& report(Range range, const Args&... args) {
    return diagnostics_->report<id>(range, args...);
  }

  bool isInLibrary() const { return context_->use->item != nullptr && context_->use->item->isLibrary; }
  /// The item being checked has something that a C++ compiler would refuse.
  void noteBrook(bool isSo = true) { context_->use->isBrook |= isSo; }
  void noteNeverCpp(bool isSo) {
    noteBrook(isSo);
    context_->use->isNeverCpp |= isSo;
  }

  // names.cpp
  ItemUse& checkItem(const syntax::Item& item);
  const Symbol* find(const syntax::Name& name, Space space = Space::Ordinary);
  const Symbol* findAtFileScope(const syntax::Name& name, Space space);
  void dependOn(const ItemUse& needed, bool isDeclaredLater);
  void checkDeclaringItems(const syntax::Name& name);
  void declare(const syntax::Name& name, Symbol symbol, Space space = Space::Ordinary);
  /// Those of the program or those of the library, as the item being checked sees them. The library's functions are
  /// only ever overloads.
  llvm::SmallVector<const syntax::Item*> visibleItems(std::string_view name) const;
  /// Says whether the item names a template with its arguments, which cannot be parsed.
  bool refuseTemplates(const syntax::Item& item);
  bool refuseTemplate(const syntax::Name& name);
  void reportUnknown(const syntax::Name& name, bool isType);

  // declarations.cpp
  Type baseType(const syntax::Specifiers& specifiers);
  Type namedType(const syntax::Name& name, Space space);
  /// Gives the type back.
  Type noteOptional(const Type& type, const syntax::Name& name);
  Type defineStruct(const syntax::Specifiers& specifiers);
  Type defineEnum(const syntax::Specifiers& specifiers);
  Type declaredType(Type base, const syntax::Declarator& declarator, bool isParameter);
  bool checkObjectType(const Type& type, const syntax::Declarator& declarator, std::string_view what);
  void allowQualifiers(const syntax::Specifiers& specifiers, std::initializer_list<std::string_view> allowed,
                       std::string_view what);
  std::optional<std::int64_t> integerConstant(const syntax::Expr& source, std::string_view what);
  void declaration(const syntax::Declaration& source, std::vector<const Stmt*>& statements);
  Variable* variable(const syntax::Specifiers& specifiers, const Type& base, const syntax::Declarator& declarator);
  void checkShared(Variable& variable, const syntax::Declarator& declarator);
  Expr* initializer(const syntax::Expr& source, Type& type);
  struct ListCursor;
  Expr* fillFrom(ListCursor& list, Type& type);

  // functions.cpp
  void function(const syntax::Function& source);
  void signature(const syntax::Function& source, Function& function);
  void attribute(const syntax::Expr& source, Function& function);
  void checkPrototype(const syntax::Item& item);
  void checkReduction(Function& kernel);
  void checkOperator(const Function& function);

  // parameters.cpp
  void parameter(const syntax::Declaration& source, Function& function);
  void addVout(const syntax::Declaration& source, Variable& element, Function& function);
  Storage storageOf(const syntax::Declaration& source, const Variable& parameter, const Function& function);
  Storage arrayStorage(const syntax::Declaration& source, const Type& type, const Function& function);
  void checkParameterQualifiers(const syntax::Specifiers& specifiers, const Variable& parameter);

  // statements.cpp
  const Stmt* statement(const syntax::Stmt& source);
  void fillBlock(const syntax::Stmt& source, Stmt& block);
  const Stmt* inOwnScope(const syntax::Stmt& source);
  const Stmt* loop(const syntax::Stmt& source, Stmt& stmt);
  void switchStatement(const syntax::Stmt& source, Stmt& stmt);
  /// An expression whose value is not used.
  Expr* effect(const syntax::Expr& source);
  bool isDiscard(const syntax::Expr& source);
  void jump(const syntax::Stmt& source, Stmt& stmt);
  void returnStatement(const syntax::Stmt& source, Stmt& stmt);
  Expr* condition(const syntax::Expr& source);

  // expressions.cpp
  Expr* expression(const syntax::Expr& source);
  /// An expression that is read.
  Expr* value(const syntax::Expr& source) { return asValue(expression(source)); }
  Expr* asValue(Expr* expr);
  Expr* name(const syntax::Expr& source);
  Expr* literal(const syntax::Expr& source);
  Expr* member(const syntax::Expr& source);
  Expr* swizzle(Expr* base, const syntax::Expr& source);
  Expr* index(const syntax::Expr& source);
  Expr* component(Expr* vector, Expr* index, Range range);
  Type measuredType(const syntax::Expr& source);
  Expr* sizeOf(const syntax::Expr& source);
  Expr* cast(const syntax::Expr& source);
  Expr* construct(const syntax::Expr& source, const Type& type);
  void markWritten(const Expr& place);

  // operators.cpp
  Expr* prefix(const syntax::Expr& source);
  Expr* binary(Operator op, const syntax::Name& word, Expr* left, Expr* right, Range range);
  Expr* binaryExpression(const syntax::Expr& source);
  Expr* conditional(const syntax::Expr& source);
  Expr* assignment(const syntax::Expr& source);
  Expr* assign(Expr* target, Expr* value, Range range);

  // calls.cpp
  Expr* call(const syntax::Expr& source);
  std::vector<Expr*> argumentsOf(const syntax::Expr& call);
  Expr* callFunction(const syntax::Expr& source, Function& callee, std::span<Expr* const> arguments);
  void inheritUses(const Function& callee, Range where);
  Expr* argument(Expr* given, const Variable& parameter, const Function& callee);
  Expr* placeArgument(Expr* place, const Variable& parameter, const Function& callee);
  void notePositionUse(const Expr* use, bool isOfGroup, Range where);

  // overloads.cpp
  /// The definitions that a call of the name chooses among, if it has several.
  std::vector<const syntax::Item*> overloadsOf(std::string_view name) const;
  Expr* callOverloaded(const syntax::Expr& source, std::span<const syntax::Item* const> overloads,
                       std::span<Expr* const> arguments);
  /// Null unless an operand is a struct and the operator has overloads.
  Expr* callOperator(std::string_view spelling, Range range, std::span<Expr* const> operands);
  /// Checks nothing but the signature, since the body may call the function that is being checked. Null if it is
  /// faulty.
  const Function* signatureOf(const syntax::Item& item);

  // atomics.cpp
  Expr* atomic(const syntax::Expr& source, Builtin builtin);
  bool checkAtomicTarget(const syntax::Expr& source, Builtin builtin, const Expr& place);
  /// Says whether the variable can take atomics.
  bool markAtomic(const Expr& place, std::string_view user);

  // messages.cpp
  Expr* print(const syntax::Expr& source);
  /// Gives the conversion as the runtime takes it, and adds its argument to the call.
  std::string printedArgument(const signature::FormatPiece& piece, const syntax::Expr& argument, Expr& call);
  Expr* assertion(const syntax::Expr& source);
  Expr* withMessage(Expr expr, std::string text);

  // intrinsics.cpp
  Expr* callBuiltin(const syntax::Expr& source, Builtin builtin);
  /// The result of one of C's functions whose value is that integer.
  Expr* realOfInts(Expr* integer);
  Expr* callSplitting(const syntax::Expr& source, std::optional<Builtin> result,
                      std::initializer_list<Builtin> outputs);
  Expr* push(const syntax::Expr& source);
  /// Null after an error.
  const Vout* voutNamedBy(const Expr& named, std::string_view user);
  std::optional<Type> operandType(const syntax::Expr& source, const BuiltinInfo& row, std::span<Expr* const> arguments);
  Expr* indexof(const syntax::Expr& source);
  Expr* positionOf(const Expr& stream, Range range);

  // extents.cpp
  Expr* extent(const syntax::Expr& source);
  Expr* extentOf(const Expr& measured, Range range);
  Expr* extentOfParameter(Variable& parameter, Range range);

  // conversions.cpp
  Expr* make(Expr expr);
  Expr* error(Range range) { return make({.range = range}); }
  Expr* constant(Number value, Scalar scalar, Range range);
  Expr* reference(Variable& variable, Range range);
  Expr* convert(Expr* expr, const Type& to, bool isExplicit = false);
  Expr* convertScalar(Expr* expr, Scalar to);
  Expr* resize(Expr* expr, unsigned width);
  Type commonType(std::span<Expr* const> operands) const;
  Expr* arithmetic(Expr expr);

  syntax::Outline& outline_;
  const Options& options_;
  Diagnostics* diagnostics_;
  Module module_;
  Context* context_ = nullptr;
  std::array<Table, 2> fileScope_;
  std::unordered_map<const syntax::Item*, ItemUse*> checked_;

  std::unordered_map<const syntax::Item*, std::optional<Function>> signatures_;

  std::vector<Function*> callStack_;
  std::uint32_t messageCount_ = 0;
  std::size_t depth_ = 0;
  bool isCheckingHostItems_ = false;
};

inline constexpr std::string_view reinterpretingAdvice =
    "; asfloat, asint, asuint and asdouble give the same bits as another type";

inline bool isConst(const syntax::Specifiers& specifiers, const Type& base) {
  return specifiers.find("const") != nullptr || base.isConst;
}

bool haveSameParameters(const Function& a, const Function& b);

/// The message's ending that offers the closest of `candidates`; empty if none is close.
std::string suggest(std::string_view name, std::span<const std::string_view> candidates);

}  // namespace brcc::sema
