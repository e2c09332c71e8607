// Finds the kernels among host code of any dialect, without parsing it.
//
// The tokens are cut into file-scope items by their brackets alone. An item that is not a kernel is parsed only when
// kernel code uses one of its names, so host code that we cannot read does no harm.
#pragma once

#include <optional>
#include <unordered_map>

#include "compiler/syntax/ast.h"
#include "compiler/syntax/preprocessor.h"

namespace brcc::syntax {

enum class ItemKind : std::uint8_t { Kernel, Function, Type, Variable };

struct Item {
  ItemKind kind;
  Tokens tokens;
  std::vector<std::string_view> names;  ///< What it seems to declare, tags and enumerators included.
  bool hasBody = false;                 ///< Of a kernel or function.
  bool isLibrary = false;  ///< It is in a header of library.h. Kernels alone see it, and the program's own names win.

  /// Of the `#pragma pack` that it is under, if any.
  unsigned packing() const { return tokens.back().packing; }
  Range range() const { return join(tokens.front().range, tokens.back().range); }
};

class Outline {
public:
  Outline(const Preprocessed& source, SourceManager& sources);

  const Preprocessed& source() const { return source_; }
  const SourceManager& sources() const { return sources_; }
  std::span<const Item> items() const { return items_; }
  /// These are no items, and are known only so that a kernel's use of one can be refused.
  std::span<const Item> templates() const { return templates_; }
  /// In source order.
  std::span<const Item* const> declaring(std::string_view name) const;
  /// Where a struct, class or enum of that name is defined in a form that gives no item; or null.
  const Token* unreadTag(std::string_view name) const;

  TopLevel parse(const Item& item, Diagnostics& diagnostics);

private:
  /// Gives its end.
  const Token* addTemplate(const Token* first);
  void markLibraryItems();

  const Preprocessed& source_;
  SourceManager& sources_;
  std::vector<Item> items_, templates_;
  std::unordered_map<std::string_view, std::vector<const Item*>> byName_;
  TypeNames typeNames_;
};

}  // namespace brcc::syntax
