// A helper stays for other files to call, unless it is private to this one or C++ could not compile it.
#include <algorithm>
#include <set>

#include "compiler/stub/parts.h"
#include "compiler/syntax/words.h"

namespace brcc::stub {
namespace {

using sema::ItemUse;
using syntax::Item;
using syntax::ItemKind;

bool isPrivate(const Item& item) { return item.tokens[0].is("static") || item.tokens[0].is("constexpr"); }

bool isOperator(const Item& item) { return item.kind == ItemKind::Function && syntax::isOperatorName(item.names[0]); }

bool mayGo(const ItemUse& use) {
  const Item& item = *use.item;
  if (item.kind != ItemKind::Function && item.kind != ItemKind::Variable) return false;
  if (use.isForKernels) return use.isBrook || isPrivate(item);
  // What is Brook+ to us may be C++ to a host that has its own `max` or vector operators.
  const auto isGone = [](const ItemUse* need) { return need->isBrook && need->item->kind != ItemKind::Type; };
  const bool isUnreachable = isPrivate(item) || item.tokens[0].is("inline");
  return use.isValid && use.isBrook && (isUnreachable || use.isNeverCpp || std::ranges::any_of(use.needs, isGone));
}

/// C++ could not compile it, it has overloads, and kernels use one of them all.
bool isSpareOverload(const ItemUse& use, const sema::Module& module) {
  const auto isOtherForKernels = [&](const sema::Function& other) {
    return &other != use.function && other.name == use.function->name && other.use->item->kind == ItemKind::Function &&
           (other.use->isForKernels || use.isForKernels);
  };
  return use.item->kind == ItemKind::Function && use.function != nullptr && use.isValid && use.isBrook &&
         std::ranges::any_of(module.functions, isOtherForKernels);
}

/// Programs gave that back end the intrinsics that it lacked, written with its private types.
bool isForStanfordsCpuBackEnd(const Item& item) {
  return item.kind == ItemKind::Function && item.names[0].starts_with("__") && item.names[0].ends_with("_cpu_inner");
}

/// `out float x`, or `float x<>`.
bool hasBrookParameter(const Item& prototype) {
  const auto isQualified = [](const syntax::Token& word, const syntax::Token& next) {
    const bool isQualifier = word.is("out") || word.is("in") || word.is("inout") || word.is("uniform");
    return (isQualifier && next.isIdentifier()) || (word.is('<') && next.is('>'));
  };
  return std::ranges::adjacent_find(prototype.tokens, isQualified) != prototype.tokens.end();
}

}  // namespace

bool mayBeSpareHelper(const Item& item) {
  const auto isOnlyForHosts = [](const syntax::Token& token) {
    return token.kind == syntax::TokenKind::String || token.is("::") || token.is("->");
  };
  return item.kind == ItemKind::Function && item.hasBody && item.names[0] != "main" && !item.isLibrary &&
         std::ranges::none_of(item.tokens, isOnlyForHosts);
}

void removeHelpers(const sema::Module& module, const syntax::Outline& outline, syntax::HostCode& host) {
  std::set<std::size_t> filesWithHelpers;
  for (const ItemUse& use : module.items) {
    if (use.isForKernels && use.item->kind == ItemKind::Function)
      filesWithHelpers.insert(host.inclusionOf(use.item->range().begin));
  }
  std::vector<syntax::HostCode::Helper> helpers;
  const bool usesOperators =
      std::ranges::any_of(module.items, [](const ItemUse& use) { return use.isForKernels && isOperator(*use.item); });
  for (const ItemUse& use : module.items) {
    // Host code uses an operator without naming it, so only those go that C++ could not compile.
    if (isOperator(*use.item) && usesOperators && use.isValid && use.isBrook) helpers.push_back({use.item, true, true});
    if (isOperator(*use.item) || use.item->isLibrary) continue;
    if (isSpareOverload(use, module)) helpers.push_back({use.item, true, true});
    if (!mayGo(use)) continue;
    // A spare one is no reason to keep the C++ compiler from a header that kernels have no other helper in.
    const bool isAmongHelpers = filesWithHelpers.contains(host.inclusionOf(use.item->range().begin));
    helpers.push_back({use.item, use.isBrook && (use.isForKernels || isAmongHelpers)});
    if (use.item->kind != ItemKind::Function) continue;
    for (const Item* other : outline.declaring(use.item->names[0])) {
      if (other->kind == ItemKind::Function && !other->hasBody) helpers.push_back({other, hasBrookParameter(*other)});
    }
  }
  for (const Item& item : outline.items()) {
    if (isForStanfordsCpuBackEnd(item)) helpers.push_back({&item, true});
  }
  host.removeIfUnused(helpers);
}

}  // namespace brcc::stub
