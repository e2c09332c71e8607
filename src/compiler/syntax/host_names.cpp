#include "compiler/syntax/host_names.h"

#include <utility>

namespace brcc::syntax {

void HostNames::addHelper(const Item& item, bool isBrook) {
  for (const std::string_view name : item.names) {
    names_[name].isBrook |= isBrook;
    define(name, item.tokens);
  }
}

void HostNames::define(std::string_view name, Tokens code) {
  Name& known = names_[name];
  (known.isUsed ? pending_ : known.definitions).push_back(code);
}

void HostNames::addCode(Tokens code) {
  for (std::size_t at = 0; at < code.size(); ++at) {
    if (!code[at].startsDirective()) {
      noteMention(code, at);
      continue;
    }
    const Tokens line = restOfLine(&code[at]);
    if (line.size() > 2 && line[1].is("define")) define(line[2].text, line.subspan(3));
    at += line.size() - 1;
  }
  while (!pending_.empty()) {
    const Tokens definition = pending_.back();
    pending_.pop_back();
    for (std::size_t at = 0; at < definition.size(); ++at) noteMention(definition, at);
  }
}

void HostNames::noteMention(Tokens code, std::size_t at) {
  if (!code[at].isIdentifier()) return;
  const Token none;
  const Token& before = at > 0 ? code[at - 1] : none;
  if (before.is('.') || before.is("->")) return;

  Name& name = names_[code[at].text];
  const bool isCall = at + 1 < code.size() && code[at + 1].is('(');
  const bool followsType = before.isIdentifier() && !before.is("return") && !before.is("else") && !before.is("case");
  name.isRedeclared |= followsType && !isCall;
  if (name.isBrook && name.isRedeclared && !isCall) return;
  name.isUsed = true;
  for (const Tokens definition : std::exchange(name.definitions, {})) pending_.push_back(definition);
}

bool HostNames::isUsed(std::string_view name) const {
  const auto found = names_.find(name);
  return found != names_.end() && found->second.isUsed;
}

}  // namespace brcc::syntax
