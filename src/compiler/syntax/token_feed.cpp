#include "compiler/syntax/token_feed.h"

#include <fmt/format.h>

#include <algorithm>

#include "compiler/syntax/words.h"

namespace brcc::syntax {
namespace {

using Kind = Grammar::token_kind_type;
using enum Grammar::token::token_kind_type;

struct Spelling {
  std::string_view text;
  Kind kind;
};

Kind kindOf(std::string_view text, std::span<const Spelling> spellings, Kind otherwise) {
  const auto matches = [&](const Spelling& spelling) {
    return text.starts_with(spelling.text[0]) && spelling.text == text;
  };
  const auto found = std::ranges::find_if(spellings, matches);
  return found != spellings.end() ? found->kind : otherwise;
}

Kind punctuatorKind(std::string_view text) {
  static constexpr Spelling spellings[] = {{";", T_SEMICOLON},
                                           {",", T_COMMA},
                                           {"(", T_LPAREN},
                                           {")", T_RPAREN},
                                           {"=", T_EQUALS},
                                           {".", T_DOT},
                                           {"+", T_SIGN},
                                           {"-", T_SIGN},
                                           {"*", T_STAR},
                                           {"[", T_LBRACKET},
                                           {"]", T_RBRACKET},
                                           {"{", T_LBRACE},
                                           {"}", T_RBRACE},
                                           {":", T_COLON},
                                           {"?", T_QUESTION},
                                           {"->", T_ARROW},
                                           {"+=", T_COMPOUND_ASSIGN},
                                           {"-=", T_COMPOUND_ASSIGN},
                                           {"*=", T_COMPOUND_ASSIGN},
                                           {"/=", T_COMPOUND_ASSIGN},
                                           {"%=", T_COMPOUND_ASSIGN},
                                           {"&=", T_COMPOUND_ASSIGN},
                                           {"|=", T_COMPOUND_ASSIGN},
                                           {"^=", T_COMPOUND_ASSIGN},
                                           {"<<=", T_COMPOUND_ASSIGN},
                                           {">>=", T_COMPOUND_ASSIGN},
                                           {"||", T_OR},
                                           {"&&", T_AND},
                                           {"|", T_PIPE},
                                           {"^", T_CARET},
                                           {"&", T_AMPERSAND},
                                           {"==", T_EQUALITY},
                                           {"!=", T_EQUALITY},
                                           {"<", T_RELATION},
                                           {">", T_RELATION},
                                           {"<=", T_RELATION},
                                           {">=", T_RELATION},
                                           {"<<", T_SHIFT},
                                           {">>", T_SHIFT},
                                           {"/", T_DIVIDE},
                                           {"%", T_DIVIDE},
                                           {"!", T_NEGATION},
                                           {"~", T_NEGATION},
                                           {"++", T_STEP},
                                           {"--", T_STEP}};
  return kindOf(text, spellings, T_INVALID);
}

Kind keywordKind(std::string_view word) {
  static constexpr Spelling spellings[] = {{"const", T_QUALIFIER},
                                           {"static", T_QUALIFIER},
                                           {"extern", T_QUALIFIER},
                                           {"inline", T_QUALIFIER},
                                           {"typedef", T_QUALIFIER},
                                           {"register", T_QUALIFIER},
                                           {"auto", T_QUALIFIER},
                                           {"volatile", T_QUALIFIER},
                                           {"__inline", T_QUALIFIER},
                                           {"__inline__", T_QUALIFIER},
                                           {"__forceinline", T_QUALIFIER},
                                           {"struct", T_STRUCT},
                                           {"union", T_STRUCT},
                                           {"enum", T_ENUM},
                                           {"if", T_IF},
                                           {"else", T_ELSE},
                                           {"while", T_WHILE},
                                           {"do", T_DO},
                                           {"for", T_FOR},
                                           {"switch", T_SWITCH},
                                           {"case", T_CASE},
                                           {"default", T_DEFAULT},
                                           {"break", T_BREAK},
                                           {"continue", T_CONTINUE},
                                           {"return", T_RETURN},
                                           {"goto", T_GOTO},
                                           {"sizeof", T_SIZEOF},
                                           {"indexof", T_INDEXOF}};
  return kindOf(word, spellings, T_IDENTIFIER);
}

bool isContextualQualifier(std::string_view word) {
  static constexpr std::string_view words[] = {"kernel", "reduce", "out",  "inout",    "in",
                                               "iter",   "shared", "vout", "restrict", "uniform"};
  return std::ranges::count(words, word) != 0;
}

/// `PRIu64` and its like, of a header that we do not read.
bool isFormatMacro(std::string_view word) {
  return word.size() == 6 && word.starts_with("PRI") && (word.ends_with("32") || word.ends_with("64"));
}

class Classifier {
public:
  Classifier(Tokens tokens, const TypeNames& typeNames, SourceManager& sources)
      : tokens_(tokens), typeNames_(typeNames), sources_(sources) {}

  std::vector<Terminal> run() && {
    terminals_.reserve(tokens_.size() + 1);
    for (; position_ < tokens_.size(); ++position_) {
      Token token = tokens_[position_];
      const Kind kind = kindOf(token);
      braces_ += (kind == T_LBRACE) - (kind == T_RBRACE);
      parentheses_ += (kind == T_LPAREN) - (kind == T_RPAREN);
      if (token.is("typedef")) typedefDepth_ = braces_;
      if (kind == T_SEMICOLON && braces_ == typedefDepth_) typedefDepth_ = -1;
      if (kind == T_IDENTIFIER && (braces_ == typedefDepth_ || previous() == T_STRUCT)) localTypes_.insert(token.text);
      terminals_.push_back({kind, token});
    }
    terminals_.push_back({T_YYEOF, {.range = tokens_.back().range}});
    return std::move(terminals_);
  }

private:
  const Token& peek(std::size_t ahead) const {
    return position_ + ahead < tokens_.size() ? tokens_[position_ + ahead] : end_;
  }
  Kind previous(std::size_t back = 1) const {
    return terminals_.size() < back ? T_SEMICOLON : terminals_[terminals_.size() - back].kind;
  }
  bool inParameters() const { return braces_ == 0 && parentheses_ == 1; }

  /// Extends `token` over what follows, up to the first `closer`, if that comes before the parameter list ends.
  bool swallow(Token& token, char closer) {
    constexpr std::size_t longest = 64;  // No list of sizes is longer, and a bound keeps the search linear.
    for (std::size_t ahead = 1; ahead < longest && !peek(ahead).is('{') && !peek(ahead).is('<'); ++ahead) {
      if (!peek(ahead).is(closer)) continue;
      token.range.end = peek(ahead).range.end;
      position_ += ahead;
      return true;
    }
    return false;
  }

  Kind kindOf(Token& token) {
    switch (token.kind) {
      case TokenKind::Identifier: return wordKind(token);
      case TokenKind::Number:
      case TokenKind::Character: return T_LITERAL;
      case TokenKind::String: return T_STRING;
      default: break;
    }
    const bool mayBeStream = token.is('<') && (inParameters() || peek(1).is('>') || previous(2) == T_TYPE);
    const bool hasSizes = !peek(1).is('>') && !peek(1).is(',');
    if (!mayBeStream || !swallow(token, '>')) return punctuatorKind(token.text);
    token.text = hasSizes ? "<...>" : "<>";
    return T_STREAM;
  }

  Kind wordKind(Token& token) {
    if (previous() == T_DOT || previous() == T_STRUCT || previous() == T_ENUM) return T_IDENTIFIER;
    if (previous() == T_STRING && isFormatMacro(token.text)) return formatOfMacro(token);
    if (token.is("union") && !peek(1).is('{') && !peek(1).isIdentifier()) return T_IDENTIFIER;
    if (token.is("constexpr") && peek(1).isIdentifier()) token.text = "const";
    if (token.is("operator") && braces_ == 0 && peek(2).is('(') && !operatorName(peek(1).text).empty()) {
      token.text = operatorName(peek(1).text);
      token.range.end = tokens_[++position_].range.end;
      return T_IDENTIFIER;
    }
    if (const Kind keyword = keywordKind(token.text); keyword != T_IDENTIFIER) return keyword;
    if (isBuiltinTypeWord(token.text)) return builtinType(token);
    if (token.is("Attribute") && braces_ == 0 && parentheses_ == 0 && peek(1).is('[')) return T_ATTRIBUTE;
    if (token.is("vout") && inParameters() && previous() != T_TYPE && peek(1).is('[') && swallow(token, ']'))
      return T_QUALIFIER;

    const bool precedesWord = peek(1).isIdentifier();
    if (precedesWord && isContextualQualifier(token.text) &&
        (previous() == T_TYPE ? !peek(1).startsLine || braces_ == 0 : canBeginType())) {
      return T_QUALIFIER;
    }
    // Two names in a row can only be a declaration, even if the first is misspelt.
    if (precedesWord && canBeginType()) return T_TYPE;
    if (!typeNames_.contains(token.text) && !localTypes_.contains(token.text) && !namesUnreservedType(token))
      return T_IDENTIFIER;
    if (canBeginType() && (inParameters() || peek(1).is('*'))) return T_TYPE;
    return isCast() || (previous(2) == T_SIZEOF && peek(1).is('[')) ? T_TYPE : T_IDENTIFIER;
  }

  Kind formatOfMacro(Token& token) {
    token.text = sources_.save(fmt::format("\"{}{}\"", token.text.ends_with("64") ? "ll" : "", token.text[3]));
    return T_STRING;
  }

  /// `half` and its like may be the program's own variables, so `(half) - 1` is no cast.
  bool namesUnreservedType(const Token& word) const {
    if (isExactWidthType(word.text)) return true;
    if (!isReducedPrecisionType(word.text) && !isLongVectorType(word.text)) return false;
    return inParameters() || (peek(1).is(')') && (peek(2).kind != TokenKind::Punctuator || peek(2).is('(')));
  }

  bool canBeginType() const {
    std::size_t back = 1;
    constexpr std::size_t mostQualifiers = 8;  // No declaration has more, and a bound keeps the search linear.
    while (previous(back) == T_QUALIFIER && back < mostQualifiers) ++back;
    switch (previous(back)) {
      case T_SEMICOLON:
      case T_LBRACE:
      case T_RBRACE:
      case T_COLON: return true;
      case T_LPAREN: return inParameters() || previous(back + 1) == T_FOR || back > 1;
      case T_COMMA: return inParameters();
      case T_RBRACKET: return braces_ == 0;
      default: return false;
    }
  }

  bool isCast() const {
    const Kind before = previous(2);
    const bool isArgument =
        before == T_IDENTIFIER || before == T_CONSTRUCTOR || before == T_IF || before == T_WHILE || before == T_SWITCH;
    const Token& after = peek(2);
    const bool operandFollows = after.kind != TokenKind::Punctuator || after.is('(') || after.is('{') ||
                                after.is('-') || after.is('+') || after.is('~') || after.is('!') || after.is("++") ||
                                after.is("--");
    return previous() == T_LPAREN && !isArgument && peek(1).is(')') && operandFollows;
  }

  Kind builtinType(Token& token) {
    const auto isModifier = [](const Token& word) {
      return word.is("unsigned") || word.is("signed") || word.is("short") || word.is("long");
    };
    const auto goesOn = [&] {
      if (isModifier(peek(0))) return isBuiltinTypeWord(peek(1).text);
      return (peek(0).is("int") || peek(0).is("char")) && isModifier(peek(1));
    };
    for (int words = 1; words < 4 && goesOn(); ++words, ++position_) {
      token.text = sources_.save(std::string(token.text) + ' ' += peek(1).text);
      token.range.end = peek(1).range.end;
    }
    return peek(1).is('(') ? T_CONSTRUCTOR : T_TYPE;
  }

  Tokens tokens_;
  const TypeNames& typeNames_;
  SourceManager& sources_;
  TypeNames localTypes_;
  std::vector<Terminal> terminals_;
  const Token end_;
  std::size_t position_ = 0;
  int braces_ = 0;
  int parentheses_ = 0;
  int typedefDepth_ = -1;
};

}  // namespace

std::vector<Terminal> classify(Tokens tokens, const TypeNames& typeNames, SourceManager& sources) {
  return Classifier(tokens, typeNames, sources).run();
}

}  // namespace brcc::syntax
