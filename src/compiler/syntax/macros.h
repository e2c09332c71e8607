// Macro definitions and their expansion, as C99 has them.
#pragma once

#include <memory>
#include <unordered_map>

#include "compiler/syntax/token.h"
#include "core/support/diagnostics.h"

namespace brcc::syntax {

/// Where the tokens to expand come from. Gives End tokens once it is exhausted.
class TokenSource {
public:
  virtual ~TokenSource() = default;
  virtual Token next() = 0;
};

class Macros {
public:
  Macros(SourceManager& sources, Diagnostics& diagnostics) : sources_(sources), diagnostics_(diagnostics) {}

  /// `line` is a `#define` from the macro's name on; it must outlive this object.
  void define(Tokens line);
  void undefine(std::string_view name) { macros_.erase(name); }
  bool isDefined(std::string_view name) const;

  /// Appends the fully expanded tokens of `source`, without its End.
  void expand(TokenSource& source, std::vector<Token>& output);
  std::vector<Token> expand(Tokens tokens);

private:
  struct Macro {
    Token name;
    bool isFunction = false;
    bool isVariadic = false;
    std::vector<std::string_view> parameters;
    Tokens body;
    bool isActive = false;

    int parameterIndex(const Token& token) const;
  };
  using Arguments = std::vector<std::vector<Token>>;
  class Rescanner;

  bool readParameters(Macro& macro, Tokens& rest);
  bool checkBody(const Macro& macro);
  bool readArguments(const Macro& macro, Rescanner& input, Range& use, Arguments& arguments);
  std::vector<Token> substitute(const Macro& macro, const Arguments& arguments, Range use);
  void paste(std::vector<Token>& output, std::size_t right);
  Token stringify(Tokens tokens, Token hash);
  Token expandBuiltin(Token token);
  void spend(std::size_t tokens, Range where);

  SourceManager& sources_;
  Diagnostics& diagnostics_;
  std::unordered_map<std::string_view, std::shared_ptr<Macro>> macros_;
  std::size_t depth_ = 0;
  std::size_t spent_ = 0;
};

}  // namespace brcc::syntax
