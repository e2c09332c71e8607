#include "compiler/syntax/host_streams.h"

#include <algorithm>
#include <utility>

#include "compiler/syntax/words.h"

namespace brcc::syntax {
namespace {

/// No stream declaration is longer; looking no further keeps the search linear.
constexpr std::ptrdiff_t longestDeclarator = 512;
constexpr std::size_t maxRank = 4;

bool isQualifier(const Token& token) {
  return token.is("static") || token.is("const") || token.is("extern") || token.is("iter") || token.is("out") ||
         token.is("reduce");
}

bool isUnsignedVector(const Token* token) {
  return token->is("unsigned") && isBuiltinTypeWord(token[1].text) && token[1].text.back() <= '4';
}

const Token* afterSubscripts(const Token* token) {
  const Token* const first = token;
  for (int depth = 0; (depth > 0 || token->is('[')) && token->kind != TokenKind::End; ++token) {
    if (token - first == longestDeclarator) break;
    depth += token->nesting();
  }
  return token;
}

/// Whether the brace follows something like `struct Name : public Base`.
bool opensClass(const Token* brace, const Token* first) {
  for (const Token* token = brace; token != first && brace - token < longestDeclarator;) {
    --token;
    if (token->is("struct") || token->is("class")) return true;
    if (token->is(';') || token->is('=') || token->nesting() != 0) break;
  }
  return false;
}

class StreamFinder {
public:
  StreamFinder(const Outline& outline, Dialect dialect, Diagnostics& diagnostics, HostStreams& found)
      : outline_(outline), dialect_(dialect), diagnostics_(diagnostics), found_(found) {}

  void run(Tokens tokens) {
    const Token* macroBody = nullptr;
    bool inDirective = false;
    for (const Token& token : tokens) {
      const Token* at = &token;
      const bool followsDirective = token.startsLine && std::exchange(inDirective, token.startsDirective());
      if (token.startsDirective() && at[1].is("define") && at[2].isIdentifier()) macroBody = bodyOf(at + 2);
      if (token.is('{')) bracesAreClasses_.push_back(opensClass(at, tokens.data()));
      if (token.is('}') && !bracesAreClasses_.empty()) bracesAreClasses_.pop_back();
      if (!token.isIdentifier()) continue;
      if (at == tokens.data() || at == macroBody || followsDirective || at[-1].is(';') || at[-1].is('{') ||
          at[-1].is('}') || at[-1].is(':') || (token.startsLine && at[-1].is(')'))) {
        declaration(at);
      } else if (at[-1].is('(') || at[-1].is(',')) {
        parameter(at);
      }
      if (isUnsignedVector(at)) replace(token, at[1], spellForCpp({at, 2}));
    }
  }

private:
  struct Prefix {
    Tokens qualifiers, type;
    bool isIterator = false;
  };
  struct Declarator {
    const Token* name;
    std::vector<Tokens> extents;  ///< Empty unless it is a stream.
    const Token* close = nullptr;
    Tokens indirection;  ///< What stands in the parentheses of `(*s)<>`.

    std::string inCpp() const { return spell(indirection.empty() ? Tokens(name, 1) : indirection); }
  };

  static const Token* bodyOf(const Token* name) {
    const Token* token = name + 1;
    if (!token->is('(') || token->followsSpace) return token;
    while (!token->startsLine && !token->is(')')) ++token;
    return token + 1;
  }

  /// Errors are for code that is known to be compiled.
  bool isActive(const Token& token) const {
    if (activeLocations_.empty()) {
      for (const Token& active : outline_.source().tokens) activeLocations_.push_back(active.range.begin);
      std::ranges::sort(activeLocations_);
    }
    return std::ranges::binary_search(activeLocations_, token.range.begin);
  }

  static std::optional<Prefix> readPrefix(const Token* first) {
    const Token* type = first;
    while (isQualifier(*type)) ++type;
    const Token* end = type + type->is("struct");
    if (!end->isIdentifier() || (isCppKeyword(end->text) && !isBuiltinTypeWord(end->text))) return std::nullopt;
    while (isBuiltinTypeWord(end->text) && isBuiltinTypeWord(end[1].text)) ++end;
    ++end;
    return Prefix{
        {first, type}, {type, end}, std::any_of(first, type, [](const Token& word) { return word.is("iter"); })};
  }

  static Declarator readDeclarator(const Token* name, const Token* open) {
    if (!name->isIdentifier() || !open->is('<') || name->is("operator")) return {name};
    std::vector<Tokens> extents;
    const Token* start = open + 1;
    int depth = 0;
    for (const Token* token = start; token - name < longestDeclarator; ++token) {
      depth += token->nesting();
      if (depth < 0 || token->is(';') || token->kind == TokenKind::End || (depth == 0 && token->is('<'))) break;
      if (depth != 0 || (!token->is(',') && !token->is('>'))) continue;
      extents.emplace_back(start, token);
      start = token + 1;
      if (token->is('>')) return {name, std::move(extents), token};
    }
    return {name};
  }

  /// `(*s)<>`, `(**s)<>`, `(&s)<>` or `(*s[4])<>`.
  static Declarator readIndirect(const Token* open) {
    const Token* name = open + 1;
    while (name->is('*') || name->is('&')) ++name;
    if (name == open + 1 || !name->isIdentifier()) return {name};
    const Token* close = afterSubscripts(name + 1);
    if (!close->is(')')) return {name};
    Declarator declarator = readDeclarator(name, close + 1);
    declarator.indirection = {open + 1, close};
    return declarator;
  }

  /// The `,` or `;` that ends a declarator; null if this is no simple declaration.
  static const Token* endOfDeclarator(const Declarator& declarator) {
    if (declarator.close != nullptr) {
      const Token* after = declarator.close + 1;
      if (after->is(',') || after->is(';') || after->startsDirective()) return after;
      if (!after->is('=')) return nullptr;
    }
    int depth = 0;
    const Token* start = declarator.close != nullptr ? declarator.close + 1 : declarator.name;
    for (const Token* token = start; token - start < longestDeclarator && token->kind != TokenKind::End; ++token) {
      if (depth == 0 && (token->is(',') || token->is(';'))) return token;
      if (depth == 0 && (token->is('<') || token->is(':') || (token->is('{') && !token[-1].is('=')))) break;
      depth += token->nesting();
      if (depth < 0) break;
    }
    return nullptr;
  }

  /// Qualified, so that `using namespace std` does not make `fixed` ambiguous.
  static std::string elementType(const Prefix& prefix) {
    return (prefix.type[0].is("fixed") ? " ::" : "") + spellForCpp(prefix.type);
  }

  std::string streamType(const Prefix& prefix, bool isIterated = false) {
    found_.elementTypes.push_back(prefix.type.back().text);
    std::string text;
    for (const Token& qualifier : prefix.qualifiers) {
      if (!qualifier.is("iter") && !qualifier.is("out")) text += fmt::format("{} ", qualifier.text);
    }
    if (dialect_ == Dialect::Stanford) return text + (isIterated ? "::brook::iter" : "::brook::stream");
    return text + fmt::format("::brook::Stream<{} >", elementType(prefix));
  }

  void replace(const Token& first, const Token& last, std::string text) {
    found_.edits.push_back({join(first.range, last.range), std::move(text)});
  }

  /// `float s<>`, or `float (*s)<>`. Sizes are ignored, and only after a built-in type are they sure to be no
  /// template's.
  void parameter(const Token* first) {
    const auto prefix = readPrefix(first);
    if (!prefix) return;
    const Token* start = prefix->type.data() + prefix->type.size();
    const Declarator declarator = start->is('(') ? readIndirect(start) : readDeclarator(start, start + 1);
    if (declarator.close == nullptr || (!declarator.close[1].is(',') && !declarator.close[1].is(')'))) return;
    if (!isBuiltinTypeWord(prefix->type[0].text) && !std::ranges::all_of(declarator.extents, &Tokens::empty)) return;
    for (const Token& qualifier : prefix->qualifiers) {
      if ((qualifier.is("out") || qualifier.is("reduce")) && isActive(qualifier))
        diagnostics_.report<Diag::MissingKernel>(qualifier.range, qualifier.text);
    }
    replace(*first, *declarator.close, fmt::format("{} {}", streamType(*prefix), declarator.inCpp()));
  }

  /// `float s[3]<16>;`, `float s<16>[3];` and `typedef float S<16>;`, which C++ would only puzzle over.
  void rejectOddStream(const Token* name, bool isTypedef) {
    if (!name->isIdentifier()) return;
    const Token* open = afterSubscripts(name + 1);
    const Declarator declarator = readDeclarator(name, open);
    if (declarator.close == nullptr || !isActive(*name)) return;
    const Token* end = afterSubscripts(declarator.close + 1);
    if (!end->is(';') && !end->is(',')) return;
    if (isTypedef) {
      diagnostics_.report<Diag::StreamDeclaration>(name->range, name->text,
                                                   "cannot be a typedef; name the type of its elements instead");
    } else if (open != name + 1) {
      diagnostics_.report<Diag::StreamOfArrays>(name->range, name->text);
    } else if (end != declarator.close + 1) {
      diagnostics_.report<Diag::StreamDeclaration>(
          name->range, name->text, "cannot be an array of streams; declare each, or keep them in a std::vector");
    }
  }

  void declaration(const Token* first) {
    const bool isTypedef = first->is("typedef");
    const auto prefix = readPrefix(first + isTypedef);
    if (!prefix) return;
    const Token* token = prefix->type.data() + prefix->type.size();
    rejectOddStream(token, isTypedef);
    if (isTypedef) return;
    if (token->is('(')) return pointerDeclaration(first, *prefix, readIndirect(token));
    if (!token->isIdentifier() && !token->is('*')) return;
    std::vector<Declarator> declarators;
    for (bool hasMore = true; hasMore; hasMore = token++->is(',')) {
      token = endOfDeclarator(declarators.emplace_back(readDeclarator(token, token + 1)));
      if (token == nullptr) return;
    }

    bool wasStream = false;
    for (const Declarator& declarator : declarators) {
      const bool isStream = declarator.close != nullptr;
      if (&declarator == declarators.data()) {
        if (isStream) replace(*first, prefix->type.back(), streamType(*prefix, prefix->isIterator));
      } else if (isStream != wasStream) {
        const std::string type =
            isStream ? streamType(*prefix, prefix->isIterator) : spellForCpp({first, declarators[0].name});
        replace(declarator.name[-1], declarator.name[-1], fmt::format("; {} ", type));
      }
      if (isStream) stream(*prefix, declarator);
      wasStream = isStream;
    }
  }

  void pointerDeclaration(const Token* first, const Prefix& prefix, const Declarator& declarator) {
    if (declarator.close == nullptr || (!declarator.close[1].is(';') && !declarator.close[1].is('='))) return;
    replace(*first, *declarator.close, fmt::format("{} {}", streamType(prefix), declarator.inCpp()));
  }

  void stream(const Prefix& prefix, const Declarator& declarator) {
    const Token* after = declarator.close + 1;
    const bool isIterated = after[0].is('=') && after[1].is("iter") && after[2].is('(');
    const auto has = [&](std::string_view word) {
      return std::ranges::count(prefix.qualifiers, word, &Token::text) != 0;
    };
    const bool isMember = !bracesAreClasses_.empty() && bracesAreClasses_.back();
    const bool hasNoSizes = std::ranges::all_of(declarator.extents, &Tokens::empty);
    if (has("extern") || (isMember && hasNoSizes)) return replace(declarator.name[1], *declarator.close, "");
    const char* fault = std::ranges::any_of(declarator.extents, &Tokens::empty) ? "needs a size in each dimension"
                        : declarator.extents.size() > maxRank                   ? "has more than 4 dimensions"
                        : isMember && has("static") ? "is a static member, which gets its sizes where it is defined"
                        : prefix.isIterator && !isIterated ? "needs an initialiser of the form '= iter(first, end)'"
                        : after->is('=') && !isIterated    ? "cannot have an initialiser; fill it with streamRead"
                                                           : nullptr;
    if (fault != nullptr) {
      if (isActive(*declarator.name)) {
        diagnostics_.report<Diag::StreamDeclaration>(declarator.name->range, declarator.name->text, fault);
      }
      return;
    }
    found_.hasIterators |= isIterated;
    std::string construction = dialect_ == Dialect::Stanford ? inStanfordsApi(prefix, declarator, isIterated)
                                                             : inBrookPlus(prefix, declarator, isIterated);
    // A member's initialiser cannot stand in parentheses.
    if (isMember && construction.starts_with('('))
      construction.insert(0, " = " + streamType({.type = prefix.type}, isIterated));
    replace(declarator.name[1], isIterated ? after[2] : *declarator.close, construction);
  }

  /// What follows the stream's name; for an iterator, up to its first value.
  static std::string inBrookPlus(const Prefix& prefix, const Declarator& declarator, bool isIterated) {
    // The declaration puts x last, and the API first.
    std::string extents;
    for (const Tokens extent : declarator.extents) extents.insert(0, spell(extent) + (extents.empty() ? "" : ", "));
    const std::string shape = fmt::format("{}, {}({})", declarator.extents.size(), extentsHelper, extents);
    return isIterated ? fmt::format(" = ::brook::makeIterator<{} >({}, ", spell(prefix.type), shape)
                      : fmt::format("({})", shape);
  }

  static std::string inStanfordsApi(const Prefix& prefix, const Declarator& declarator, bool isIterated) {
    std::string extents;
    for (const Tokens extent : declarator.extents) extents += (extents.empty() ? "" : ", ") + spell(extent);
    const std::string element = fmt::format("static_cast<{}*>(0)", elementType(prefix));
    const std::string shape = fmt::format("::brook::stanford::Extents({})", extents);
    return isIterated ? fmt::format("({}, {}, ", element, shape)
                      : fmt::format("(::brook::getStreamType({}), {})", element, shape);
  }

  const Outline& outline_;
  Dialect dialect_;
  Diagnostics& diagnostics_;
  HostStreams& found_;
  std::vector<bool> bracesAreClasses_;  ///< For each one that is open.
  mutable std::vector<Location> activeLocations_;
};

}  // namespace

std::string spellForCpp(Tokens tokens) {
  std::string text;
  for (const Token& token : tokens) {
    const bool continuesType = &token != tokens.data() && isUnsignedVector(&token - 1);
    const bool needsSpace =
        token.followsSpace || (token.isIdentifier() && &token != tokens.data() && (&token - 1)->isIdentifier());
    if (needsSpace && !continuesType && !text.empty()) text += ' ';
    text += isUnsignedVector(&token) ? "u" : token.text;
  }
  return text;
}

void findHostStreams(Tokens tokens, const Outline& outline, Dialect dialect, Diagnostics& diagnostics,
                     HostStreams& found) {
  StreamFinder(outline, dialect, diagnostics, found).run(tokens);
}

}  // namespace brcc::syntax
