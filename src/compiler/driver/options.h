// What the command line asks for.
#pragma once

#include <span>
#include <stdexcept>

#include "compiler/sema/check.h"
#include "compiler/stub/stub.h"
#include "core/support/render.h"

namespace brcc::driver {

/// A failure that is not about the source: a bad flag, or a file that cannot be read or written. One line.
class Failure : public std::runtime_error {
public:
  using std::runtime_error::runtime_error;
};

enum class Action : std::uint8_t { Compile, ShowTokens, ShowAst, ShowIr, ShowIl, ShowHelp, ShowVersion };

struct Options {
  Action action = Action::Compile;
  std::string input;
  std::string prefix;
  std::string depfile;  ///< Empty for none.
  std::string depfileTarget;
  std::vector<std::string> includeFolders;
  WarningOptions warnings;
  sema::Options language;
  stub::Options stubs;
  std::optional<bool> colour;
  PositionForm positions = PositionForm::Gnu;
  bool replacesAnyFile = false;
  bool writesStubs = true;  ///< False for a caller that binds the kernels by their signatures.
  bool keepsIl = false;
  bool translates = true;
  bool optimizes = true;
  bool verifiesIr = false;
  bool isVerbose = false;
  bool tracesTokens = false;
  bool tracesAst = false;
};

/// `arguments` excludes the program's name.
Options parseCommandLine(std::span<const std::string_view> arguments);

extern const std::string_view helpText;

}  // namespace brcc::driver
