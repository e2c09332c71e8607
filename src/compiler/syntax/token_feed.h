// Gives the grammar its terminals. C needs context to tell types from names, and Brook's words are not reserved.
#pragma once

#include "compiler/syntax/grammar.h"
#include "compiler/syntax/token.h"

namespace brcc::syntax {

struct Terminal {
  Grammar::token_kind_type kind;
  Token token;  ///< Several source tokens may make one, as in `unsigned int` and `<>`.
};

/// Ends with the end-of-input terminal. `typeNames` are the typedefs and tags at file scope.
std::vector<Terminal> classify(Tokens tokens, const TypeNames& typeNames, SourceManager& sources);

}  // namespace brcc::syntax
