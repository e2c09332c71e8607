// Adds declarations and instructions to a program, and expands macros and composites in place.
#pragma once

#include <map>

#include "core/il/composites.h"
#include "core/il/diagnostic.h"
#include "core/il/private_registers.h"

namespace brcc::il {

/// Where a statement comes from; see `Instruction`.
struct Origin {
  std::uint32_t line = 0;
  std::uint32_t sourceFile = 0, sourceLine = 0;
  bool isGatherIndex = false;
  bool isFromEvergreen = false;
};

/// Its text is read at each call, so a library of macros may hold what is not supported.
struct Macro {
  struct Line {
    std::string text;
    std::uint32_t number;  ///< 0 in a composite.
  };

  std::uint32_t outputs = 0, inputs = 0;
  std::vector<Line> body;
  bool isCalled = false;
};

class CodeReader {
public:
  CodeReader(Program& program, Syntax syntax, Diagnostics& diagnostics)
      : program_(program), syntax_(syntax), diagnostics_(diagnostics), private_(program) {}

  /// Reads an `mdef`. The caller adds the body.
  Macro& define(Scanner& scanner);
  /// Reads one statement outside any macro.
  void read(Scanner& scanner, const Origin& origin);
  /// Call it after the last statement.
  void finish();

private:
  /// One expansion, or the code outside all.
  struct Scope {
    const void* owner = nullptr;  ///< The macro or composite; null outside.
    Origin origin;
    unsigned depth = 0;
    std::map<std::uint32_t, Register> literals;
  };
  struct Arguments {
    std::vector<Destination> outputs;
    std::vector<Source> inputs;
    Data data = Data::Float;  ///< What the inputs' modifiers mean.
  };

  void read(Scanner& scanner, Scope& scope);
  void readLiteralOrOther(Scanner& scanner, Scope& scope);
  void readPlain(Scanner& scanner, const Scope& scope);
  void readCall(Scanner& scanner, const Scope& scope);
  void readComposite(Scanner& scanner, const Composite& composite, const Scope& scope);

  void expand(const Macro& macro, const Arguments& arguments, Scope inner);
  void readBody(const Macro& macro, Scope& scope);
  void readUncalledMacros();
  void declareOutputs();
  void offsetFetch(Instruction& fetch, std::array<float, 2> texels, const Scope& scope);
  void rename(Register& reg, const Scope& scope);
  void add(Instruction instruction, const Origin& origin);

  Program& program_;
  Syntax syntax_;
  Diagnostics& diagnostics_;
  PrivateRegisters private_;
  std::map<std::uint32_t, Macro> macros_;
  std::uint32_t statementsExpanded_ = 0;
};

}  // namespace brcc::il
