#include "compiler/syntax/outline.h"

#include <algorithm>

#include "compiler/syntax/parse_state.h"
#include "compiler/syntax/words.h"

namespace brcc::syntax {
namespace {

/// `kernel` and `reduce` are not reserved, so they count only among the words before a function's name.
bool beginsKernel(const Token* token) {
  if (token[0].is("Attribute") && token[1].is('[')) return token[2].isIdentifier() && token[3].is('(');
  constexpr int mostWords = 8;  // As in `static inline kernel const unsigned short int f(`.
  bool isMarked = false;
  for (int i = 0; i < mostWords && (token[i].isIdentifier() || (isMarked && token[i].is('*'))); ++i) {
    if (isMarked && (token[i + 1].is('(') || token[i].is("void") || token[i].is("operator"))) return true;
    isMarked |= token[i].is("kernel") || token[i].is("reduce");
  }
  return false;
}

/// The end of the item that starts at `first`. A kernel at the start of a line ends even an unbalanced one.
const Token* endOfItem(const Token* first, bool isKernel) {
  int depth = 0, parentheses = 0;
  bool inBody = false, hasInitializer = false;
  bool isPastName = !isKernel;
  for (const Token* token = first; token->kind != TokenKind::End; ++token) {
    if (token != first && isPastName && token->startsLine && beginsKernel(token)) return token;
    parentheses += token->is('(') - token->is(')');
    hasInitializer |= depth == 0 && parentheses == 0 && token->is('=') && token != first && !token[-1].is("operator") &&
                      !first->is("template");
    if (token->is('{')) {
      if (depth++ == 0)
        inBody = isKernel || (token != first && !hasInitializer && (token[-1].is(')') || token[-1].is("const")));
      isPastName = true;
    } else if (token->is('}')) {
      if (--depth < 0 || (depth == 0 && inBody)) return token + 1;
    } else if (token->is(';') && depth == 0) {
      return token + 1;
    }
  }
  while (first->kind != TokenKind::End) ++first;
  return first;
}

void addEnumerators(Item& item, std::size_t brace) {
  int depth = 0;
  for (std::size_t i = brace; i + 1 < item.tokens.size() && (depth += item.tokens[i].nesting()) > 0; ++i) {
    const bool nameFollows = depth == 1 && (i == brace || item.tokens[i].is(',')) && item.tokens[i + 1].isIdentifier();
    if (nameFollows) item.names.push_back(item.tokens[i + 1].text);
  }
}

void findNames(Item& item, TypeNames& typeNames) {
  const Tokens tokens = item.tokens;
  int depth = 0;
  bool isTypedef = false;
  bool inInitializer = false;
  for (std::size_t i = 0; i + 1 < tokens.size(); ++i) {
    const Token& token = tokens[i];
    const Token& next = tokens[i + 1];
    if (depth == 0 && (token.is('=') || token.is(','))) inInitializer = token.is('=');
    depth += token.nesting();
    if (depth != 0 || inInitializer || !token.isIdentifier()) continue;
    isTypedef |= token.is("typedef");
    const bool isTag = i > 0 && (tokens[i - 1].is("struct") || tokens[i - 1].is("union") || tokens[i - 1].is("enum"));
    if (next.is('{') && (token.is("enum") || (isTag && tokens[i - 1].is("enum")))) addEnumerators(item, i + 1);
    if (next.is('{') && (isTag || token.is("enum")) && item.kind != ItemKind::Kernel) item.kind = ItemKind::Type;

    const std::string_view overloaded = token.is("operator") ? operatorName(next.text) : "";
    if ((next.is('(') || !overloaded.empty()) && !isTypedef) {
      if (i == 0 || tokens[i - 1].is("::")) return;
      item.names = {overloaded.empty() ? token.text : overloaded};
      if (item.kind != ItemKind::Kernel) item.kind = ItemKind::Function;
      item.hasBody = !tokens.back().is(';');
      return;
    }
    const bool isDeclared = isTag ? next.is('{') : next.is(';') || next.is(',') || next.is('[') || next.is('=');
    if (!isDeclared || token.is("Attribute")) continue;
    item.names.push_back(token.text);
    if (isTag || isTypedef) {
      typeNames.insert(token.text);
      if (item.kind != ItemKind::Kernel) item.kind = ItemKind::Type;
    }
  }
}

}  // namespace

Outline::Outline(const Preprocessed& source, SourceManager& sources) : source_(source), sources_(sources) {
  for (const Token* token = source.tokens.data(); token->kind != TokenKind::End;) {
    if (token[0].is("extern") && token[1].kind == TokenKind::String) {
      token += token[2].is('{') ? 3 : 2;
      continue;
    }
    if (token[0].is("namespace") && token[1].is('{')) {
      token += 2;
      continue;
    }
    if (token[0].is("template") && token[1].is('<')) {
      token = addTemplate(token);
      continue;
    }
    const bool isKernel = beginsKernel(token);
    const Token* end = endOfItem(token, isKernel);
    Item item{isKernel ? ItemKind::Kernel : ItemKind::Variable, {token, end}};
    if (!token->is("template") && !token->is("namespace")) findNames(item, typeNames_);
    if (isKernel || !item.names.empty()) items_.push_back(std::move(item));
    token = end;
  }
  markLibraryItems();
  for (const Item& item : items_) {
    for (const std::string_view name : item.names) {
      std::vector<const Item*>& items = byName_[name];
      if (items.empty() || items.back() != &item) items.push_back(&item);
    }
  }
}

const Token* Outline::addTemplate(const Token* first) {
  const Token* rest = first + 2;
  for (int depth = 1; depth > 0 && rest->kind != TokenKind::End && !rest->is('{') && !rest->is(';'); ++rest)
    depth += rest->is('<') - rest->is('>') - 2 * rest->is(">>");
  const bool isKernel = beginsKernel(rest);
  Item item{isKernel ? ItemKind::Kernel : ItemKind::Variable, {rest, endOfItem(rest, isKernel)}};
  TypeNames ignored;
  findNames(item, ignored);
  item.tokens = {first, std::to_address(item.tokens.end())};
  return std::to_address(templates_.emplace_back(std::move(item)).tokens.end());
}

void Outline::markLibraryItems() {
  for (const Inclusion& inclusion : source_.inclusions) {
    if (!inclusion.isLibrary) continue;
    for (Item& item : items_)
      item.isLibrary |= &sources_.fileOf(sources_.inFile(item.tokens[0].range).begin) == inclusion.file;
  }
}

std::span<const Item* const> Outline::declaring(std::string_view name) const {
  const auto found = byName_.find(name);
  return found == byName_.end() ? std::span<const Item* const>() : found->second;
}

const Token* Outline::unreadTag(std::string_view name) const {
  bool isInHead = false;
  for (const Token* token = source_.tokens.data(); token->kind != TokenKind::End; ++token) {
    const bool hasAttribute = isInHead && (token[-1].is(')') || token[-1].is(']')) && token[1].is('{');
    if (isInHead && token->is(name) && (hasAttribute || token[1].is(':'))) return token;
    isInHead = token->is("struct") || token->is("class") || token->is("enum") ||
               (isInHead && !token->is('{') && !token->is(';'));
  }
  return nullptr;
}

TopLevel Outline::parse(const Item& item, Diagnostics& diagnostics) {
  return syntax::parse(item.tokens, typeNames_, sources_, diagnostics);
}

}  // namespace brcc::syntax
