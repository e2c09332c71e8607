#include "compiler/sema/builtins.h"

#include <algorithm>

namespace brcc::sema {

std::optional<Builtin> findBuiltin(std::string_view name) {
  const auto find = [](std::string_view wanted) -> std::optional<Builtin> {
    if (wanted == "fabs" || wanted == "fmin" || wanted == "fmax") wanted.remove_prefix(1);
    const auto* found = std::ranges::find(builtinTable, wanted, &BuiltinInfo::name);
    if (found == builtinTable.end() || found->source == BuiltinInfo::Source::Hidden) return std::nullopt;
    return static_cast<Builtin>(found - builtinTable.begin());
  };
  if (const auto builtin = find(name)) return builtin;
  const auto stem = name.ends_with('f') ? find(name.substr(0, name.size() - 1)) : std::nullopt;
  const bool isInC = stem && (name.starts_with('f') || info(*stem).source == BuiltinInfo::Source::C ||
                              info(*stem).source == BuiltinInfo::Source::AmdAndC);
  return isInC ? stem : std::nullopt;
}

}  // namespace brcc::sema
