// Which file-scope names the host code uses, judged by its tokens as written: that covers the groups that only the C++
// compiler takes.
#pragma once

#include "compiler/syntax/outline.h"

namespace brcc::syntax {

class HostNames {
public:
  /// Its code counts only if one of its names is used. These come first.
  void addHelper(const Item& item, bool isBrook);
  /// Code that is compiled. The body of a macro in it counts only if the macro is used.
  void addCode(Tokens code);

  bool isUsed(std::string_view name) const;

private:
  struct Name {
    bool isUsed = false;
    bool isBrook = false;
    /// The host has a variable or a field of this name. Keeping a helper that is no C++ for its sake would only fail.
    bool isRedeclared = false;
    std::vector<Tokens> definitions;  ///< That have not counted yet.
  };

  void define(std::string_view name, Tokens code);
  void noteMention(Tokens code, std::size_t at);

  std::unordered_map<std::string_view, Name> names_;
  std::vector<Tokens> pending_;
};

}  // namespace brcc::syntax
