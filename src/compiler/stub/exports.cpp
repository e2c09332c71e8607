// Decides where each file-scope item goes: to the header, to the host code, or nowhere.
#include <llvm/ADT/StringRef.h>

#include <algorithm>
#include <set>

#include "compiler/stub/parts.h"

namespace brcc::stub {
namespace {

using sema::ItemUse;
using syntax::Item;
using syntax::ItemKind;

/// Items lie in one array, so this is source order.
struct BySource {
  bool operator()(const ItemUse* a, const ItemUse* b) const { return a->item < b->item; }
};
using Uses = std::set<const ItemUse*, BySource>;

void addWithNeeds(const ItemUse* use, Uses& uses) {
  if (!uses.insert(use).second) return;
  for (const ItemUse* need : use->needs) addWithNeeds(need, uses);
}

bool mayDifferForCpp(const syntax::Token& token) {
  return token.isUnderDirective || SourceManager::isInMacro(token.range.begin);
}

/// After macro expansion, one field to a line.
std::string definitionOf(const Item& item) {
  std::string text;
  std::size_t depth = 0;
  for (syntax::Tokens rest = item.tokens; !rest.empty();) {
    const auto last =
        std::ranges::find_if(rest, [](const syntax::Token& token) { return token.is(';') || token.is('{'); });
    const syntax::Tokens line = rest.first(std::min<std::size_t>(last - rest.begin() + 1, rest.size()));
    depth -= std::min<std::size_t>(depth, std::ranges::count(line, "}", &syntax::Token::text));
    text += std::string(2 * depth, ' ') + spellForCpp(line) + '\n';
    depth += line.back().is('{');
    rest = rest.subspan(line.size());
  }
  return item.packing() == 0 ? text
                             : fmt::format("#pragma pack(push, {})\n{}#pragma pack(pop)\n", item.packing(), text);
}

std::string streamTraits(const sema::Record& record) {
  const std::optional<signature::Element> element = streamElementOf(record);
  if (!element) return {};
  const std::vector<signature::Leaf>& leaves = element->leaves;
  std::string formats, offsets;
  for (std::size_t i = 0; i < leaves.size(); ++i) {
    const std::string component = llvm::StringRef(leaves[i].type.componentName()).upper();
    formats += fmt::format("  formats[{}] = BR_FORMAT_{}_{};\n", i, component, leaves[i].type.width);
    offsets += fmt::format("\n      static_cast<unsigned int>(reinterpret_cast<const char*>(&element{}) - start),",
                           leaves[i].path);
  }
  // Two headers may have the struct from one file, and be used together.
  return fmt::format(R"(#ifndef BROOK_STREAM_TYPE_{0}
#define BROOK_STREAM_TYPE_{0}
namespace brook {{
template <>
inline BRformat* getStreamType(::{0}*, unsigned int& count)
{{
  count = {1};
  BRformat* formats = new BRformat[count];
{2}  return formats;
}}
#ifdef BROOK_EXTENSIONS
template <>
inline const unsigned int* getFieldOffsets(::{0}*)
{{
  static ::{0} element;
  const char* const start = reinterpret_cast<const char*>(&element);
  static const unsigned int offsets[] = {{{3}
  }};
  return offsets;
}}
#endif
}}
#endif
)",
                     record.name, leaves.size(), formats, offsets);
}

Uses chooseExports(const sema::Module& module, const syntax::HostCode& host) {
  const auto isPassed = [&](const sema::Record* record) { return isPassedToKernel(*record, module); };
  Uses exports;
  for (const ItemUse& use : module.items) {
    if (use.item->kind != ItemKind::Type || !use.isValid) continue;
    const bool isNeeded =
        std::ranges::any_of(use.records, isPassed) || (!use.records.empty() && isStreamElement(*use.item, host));
    // As with brcc 1.4.1, hosts find the file's typedefs in the header; and here the enums that kernels use. Those that
    // cannot move safely stay.
    const bool isOffered = use.item->tokens[0].is("typedef") || (use.isForKernels && use.item->tokens[0].is("enum"));
    if (!isNeeded && (!isOffered || !host.isOwned(*use.item))) continue;
    Uses closure;
    addWithNeeds(&use, closure);
    const auto canMove = [&](const ItemUse* part) {
      return host.isOwned(*part->item) && !part->definesVariable &&
             (part->isForKernels || (!part->hasWideTypes && std::ranges::none_of(part->item->tokens, mayDifferForCpp)));
    };
    if (isNeeded || std::ranges::all_of(closure, canMove)) exports.merge(closure);
  }
  return exports;
}

}  // namespace

bool isStreamElement(const Item& item, const syntax::HostCode& host) {
  return std::ranges::find_first_of(item.names, host.streams().elementTypes) != item.names.end();
}

bool isPassedToKernel(const sema::Record& record, const sema::Module& module) {
  const auto hasRecord = [&](const sema::Variable* parameter) { return parameter->type.innermost().record == &record; };
  return std::ranges::any_of(module.launchable, [&](const sema::Launchable& each) {
    return std::ranges::any_of(each.kernel->parameters, hasRecord);
  });
}

std::optional<signature::Element> streamElementOf(const sema::Record& record) {
  constexpr std::size_t mostFields = 128;
  if (record.name.empty() || record.leafCount > mostFields) return std::nullopt;
  signature::Element element = sema::elementOf({.kind = sema::Type::Kind::Struct, .record = &record});
  const auto isBool = [](const signature::Leaf& leaf) { return leaf.type.scalar == sema::Scalar::Bool; };
  return std::ranges::any_of(element.leaves, isBool) ? std::nullopt : std::optional(std::move(element));
}

std::vector<const Item*> hostItems(const syntax::Outline& outline, const syntax::HostCode& host, Dialect dialect) {
  std::vector<const Item*> items;
  for (const Item& item : outline.items()) {
    const bool isOffered =
        (item.tokens[0].is("typedef") || dialect == Dialect::Stanford) && host.isOwned(item) && !item.isLibrary;
    const bool isHostType = item.kind == ItemKind::Type && (isOffered || isStreamElement(item, host));
    if (isHostType || mayBeSpareHelper(item)) items.push_back(&item);
  }
  return items;
}

std::string exportTypes(const Unit& unit) {
  std::string definitions, traits;
  std::set<std::string> includes;
  for (const ItemUse* use : chooseExports(unit.module, unit.host)) {
    const std::string include = unit.host.moveToHeader(*use->item);
    if (include.empty()) {
      if (use->definesVariable) {
        unit.diagnostics.report<Diag::Unsupported>(use->item->range(),
                                                   "a variable in the definition of a struct that the host passes",
                                                   "declare it on its own");
      }
      // The headers of several files may have the library's types.
      definitions += use->item->isLibrary ? fmt::format("\n#ifndef BROOK_TYPE_{0}\n#define BROOK_TYPE_{0}\n{1}#endif\n",
                                                        use->item->names[0], definitionOf(*use->item))
                                          : '\n' + definitionOf(*use->item);
    } else if (includes.insert(include).second) {
      definitions += fmt::format("\n{}\n", include);
    }
    for (const sema::Record* record : use->records) traits += '\n' + streamTraits(*record);
  }
  return definitions.empty() ? "" : "#include <stdint.h>\n#include \"brook/brook.h\"\n" + definitions + traits;
}

}  // namespace brcc::stub
