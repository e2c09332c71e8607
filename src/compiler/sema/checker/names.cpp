// Scopes, and checking file-scope items when their names are first used.
#include <llvm/ADT/StringRef.h>

#include <algorithm>
#include <utility>

#include "compiler/sema/c_library.h"
#include "compiler/sema/checker/checker.h"
#include "compiler/syntax/words.h"
#include "core/support/limits.h"

namespace brcc::sema {

using syntax::Item;
using syntax::ItemKind;

namespace {

constexpr std::string_view templateAdvice = "templates are not supported in kernel code, so use overloads or a macro";

bool hasWord(const Item& item, std::string_view word) {
  return std::ranges::any_of(item.tokens, [&](const syntax::Token& token) { return token.is(word); });
}

bool isCallable(const Item& item) { return item.kind == ItemKind::Kernel || item.kind == ItemKind::Function; }

/// That they differ is checked once both have their parameters.
bool isOverload(const Symbol& a, const Symbol& b) {
  return std::holds_alternative<Function*>(a.meaning) && std::holds_alternative<Function*>(b.meaning) &&
         (a.owner->item->kind == b.owner->item->kind || syntax::isOperatorName(std::get<Function*>(b.meaning)->name));
}

}  // namespace

Module Checker::run(std::span<const Item* const> hostItems) && {
  for (const Item& item : outline_.templates()) {
    if (item.kind == ItemKind::Kernel) report<Diag::Unsupported>(item.tokens[0].range, "a template", templateAdvice);
  }
  for (const Item& item : outline_.items()) {
    if (item.kind == ItemKind::Kernel && (item.hasBody || item.names.empty())) checkItem(item);
  }
  for (const Item& item : outline_.items()) {
    if (item.kind == ItemKind::Kernel && !item.hasBody && !item.names.empty()) checkPrototype(item);
  }
  for (ItemUse& use : module_.items) use.isForKernels = true;

  isCheckingHostItems_ = true;
  for (const Item* item : hostItems) {
    Diagnostics ignored;
    diagnostics_ = &ignored;
    try {
      checkItem(*item);
    } catch (const CompileAborted&) {
      checked_[item]->isValid = false;
      context_ = nullptr;
      callStack_.clear();
    }
  }
  return std::move(module_);
}

Checker::Nesting::Nesting(Checker& checker, Range range) : depth_(checker.depth_) {
  if (depth_ >= limits::nesting) {
    checker.diagnostics_->exceed(range, "the nesting of expressions, statements and calls", limits::nesting);
  }
  ++depth_;
}

Checker::Scope::~Scope() {
  for (; context_.hidden.size() > mark_; context_.hidden.pop_back()) {
    const auto& [space, name, outer] = context_.hidden.back();
    Table& table = context_.locals[static_cast<std::size_t>(space)];
    if (outer) {
      table[name] = *outer;
    } else {
      table.erase(name);
    }
  }
  --context_.scope;
}

ItemUse& Checker::checkItem(const Item& item) {
  ItemUse*& known = checked_[&item];
  if (known != nullptr) return *known;
  ItemUse& use =
      *(known = &module_.items.emplace_back(ItemUse{.item = &item, .isBrook = item.kind == ItemKind::Kernel}));

  const Nesting nesting(*this, item.range());
  const std::size_t errors = diagnostics_->errorCount();
  const syntax::TopLevel source = refuseTemplates(item) ? syntax::TopLevel() : outline_.parse(item, *diagnostics_);
  Context context{.use = &use, .source = &source};
  Context* const outer = std::exchange(context_, &context);
  if (std::vector<const Stmt*> unused; source.declaration != nullptr) declaration(*source.declaration, unused);
  if (source.function != nullptr && source.function->body != nullptr) function(*source.function);
  context_ = outer;

  use.isValid &= !source.hasErrors && errors == diagnostics_->errorCount();
  if (!use.isValid) {
    for (const std::string_view name : item.names) fileScope_[0].try_emplace(name, Symbol{.owner = &use});
  }
  return use;
}

bool Checker::refuseTemplates(const Item& item) {
  const syntax::Tokens tokens = item.tokens;
  for (std::size_t i = 0; i + 3 < tokens.size() && !outline_.templates().empty(); ++i) {
    const bool hasArguments =
        tokens[i + 1].is('<') && (syntax::isBuiltinTypeWord(tokens[i + 2].text) || tokens[i + 3].is('>'));
    if (hasArguments && refuseTemplate({tokens[i].text, tokens[i].range})) return true;
  }
  return false;
}

bool Checker::refuseTemplate(const syntax::Name& name) {
  const auto found = std::ranges::find_if(
      outline_.templates(), [&](const Item& item) { return std::ranges::count(item.names, name.text) != 0; });
  if (found == outline_.templates().end()) return false;
  report<Diag::Unsupported>(name.range, fmt::format("the template '{}'", name.text), templateAdvice)
      .note(found->tokens[0].range, "it is declared here");
  return true;
}

llvm::SmallVector<const Item*> Checker::visibleItems(std::string_view name) const {
  llvm::SmallVector<const Item*> items;
  for (const Item* item : outline_.declaring(name))
    if (item->isLibrary ? item->kind == ItemKind::Type : !isInLibrary()) items.push_back(item);
  return items;
}

void Checker::checkDeclaringItems(const syntax::Name& name) {
  const auto items = visibleItems(name.text);
  const bool hasKernel =
      std::ranges::any_of(items, [](const Item* i) { return i->kind == ItemKind::Kernel && i->hasBody; });
  for (const Item* item : items) {
    const bool isDefinition =
        isCallable(*item) ? item->hasBody
                          : item->kind == ItemKind::Type || ((hasWord(*item, "const") || hasWord(*item, "constexpr")) &&
                                                             !(hasWord(*item, "extern") && !hasWord(*item, "=")));
    if (isDefinition && (!hasKernel || item->kind == ItemKind::Kernel)) checkItem(*item);
  }
}

const Symbol* Checker::findAtFileScope(const syntax::Name& name, Space space) {
  const Table& table = fileScope_[static_cast<std::size_t>(space)];
  if (!table.contains(name.text)) checkDeclaringItems(name);
  const auto found = table.find(name.text);
  if (found == table.end()) return nullptr;
  const auto declarations = outline_.declaring(name.text);
  const Item* user = context_->use->item;
  dependOn(*found->second.owner, !declarations.empty() && user != nullptr && declarations[0] > user);
  return &found->second;
}

void Checker::dependOn(const ItemUse& needed, bool isDeclaredLater) {
  ItemUse& user = *context_->use;
  if (&needed != &user && (user.needs.empty() || user.needs.back() != &needed)) user.needs.push_back(&needed);
  // C++ wants a declaration first.
  user.isBrook |= needed.isBrook || isDeclaredLater;
  user.isValid &= needed.isValid;
}

const Symbol* Checker::find(const syntax::Name& name, Space space) {
  const Table& locals = context_->locals[static_cast<std::size_t>(space)];
  const auto local = locals.find(name.text);
  return local != locals.end() ? &local->second : findAtFileScope(name, space);
}

void Checker::declare(const syntax::Name& name, Symbol symbol, Space space) {
  if (name.empty()) return;
  const bool isLocal = context_->scope != 0;
  const bool isType = std::holds_alternative<Type>(symbol.meaning);
  noteBrook(syntax::isTakenInCpp(name.text) || (!isLocal && !isType && isLibraryName(name.text)));
  symbol.range = name.range;
  symbol.scope = context_->scope;
  symbol.owner = context_->use;
  Table& table = (isLocal ? context_->locals : fileScope_)[static_cast<std::size_t>(space)];
  const auto [entry, isNew] = table.try_emplace(name.text, symbol);
  if (!isNew && entry->second.scope == symbol.scope) {
    const bool repeatsTypedef = isType && symbol.meaning == entry->second.meaning;
    if (!repeatsTypedef && !isOverload(symbol, entry->second) && entry->second.range.begin != 0) {
      report<Diag::Redefinition>(name.range, name.text).note(entry->second.range, "the other definition is here");
    }
    return;
  }
  if (isLocal) context_->hidden.emplace_back(space, name.text, isNew ? std::nullopt : std::optional(entry->second));
  entry->second = symbol;
}

std::string suggest(std::string_view name, std::span<const std::string_view> candidates) {
  // The distance takes quadratic time, and nobody mistypes a longer name.
  constexpr std::size_t longestName = 100;
  if (name.size() > longestName) return {};
  const unsigned mostEdits = (name.size() + 1) / 3;
  std::string_view best;
  unsigned bestDistance = mostEdits + 1;
  for (const std::string_view candidate : candidates) {
    const unsigned distance = std::ranges::is_permutation(name, candidate)
                                  ? 1
                                  : llvm::StringRef(name).edit_distance_insensitive(candidate, true, bestDistance);
    if (candidate != name &&
        (distance < bestDistance || (distance == bestDistance && !best.empty() && candidate < best))) {
      best = candidate;
      bestDistance = distance;
    }
  }
  return best.empty() ? "" : fmt::format("; did you mean '{}'?", best);
}

void Checker::reportUnknown(const syntax::Name& name, bool isType) {
  const auto& damaged = context_->source->damagedNames;
  if (std::ranges::find(damaged, name.text) != damaged.end() || refuseTemplate(name)) return;
  const auto items = outline_.declaring(name.text);
  if (!isType && !items.empty() && isCallable(*items[0]) && !items[0]->hasBody) {
    report<Diag::UndefinedFunction>(name.range, name.text).note(items[0]->range(), "it is declared here");
  } else if (!isType && !items.empty() && items[0]->kind == ItemKind::Variable && !checked_.contains(items[0])) {
    report<Diag::HostVariable>(name.range, name.text).note(items[0]->range(), "it is declared here");
  } else {
    std::vector<std::string_view> candidates = {"float",  "float2",  "float3", "float4", "int",   "int2",
                                                "int3",   "int4",    "uint",   "uint2",  "uint3", "uint4",
                                                "double", "double2", "short",  "char"};
    for (const auto& [local, symbol] : context_->locals[0]) {
      if (std::holds_alternative<Type>(symbol.meaning) == isType) candidates.push_back(local);
    }
    for (const Item& item : outline_.items()) {
      if (!isType || item.kind == ItemKind::Type)
        candidates.insert(candidates.end(), item.names.begin(), item.names.end());
    }
    for (const BuiltinInfo& builtin : builtinTable) {
      if (!isType && builtin.source != BuiltinInfo::Source::Hidden) candidates.push_back(builtin.name);
    }
    const std::string hint = suggest(name.text, candidates);
    Diagnostic& diagnostic = isType ? report<Diag::UnknownType>(name.range, name.text, hint)
                                    : report<Diag::Undeclared>(name.range, name.text, hint);
    if (const syntax::Token* tag = isType ? outline_.unreadTag(name.text) : nullptr)
      diagnostic.note(tag->range, "kernels cannot use a type that has an attribute, a base or an underlying type");
    for (const syntax::Include& include : outline_.source().includes) {
      if (include.isQuoted && include.isMissing()) {
        diagnostic.note(include.directive,
                        fmt::format("'{}' was not found; if kernels need it, name its folder with -I", include.name));
      }
    }
  }
  // Once is enough for each name in a function.
  if (context_->scope != 0) context_->locals[0].try_emplace(name.text);
}

}  // namespace brcc::sema
