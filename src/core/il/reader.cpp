#include "core/il/reader.h"

#include <algorithm>
#include <bit>
#include <charconv>
#include <map>
#include <utility>

#include "core/il/declaration_reader.h"
#include "core/il/instruction_reader.h"
#include "core/il/spelling.h"
#include "core/il/validator.h"

namespace brcc::il {
namespace {

std::string_view trimmed(std::string_view text) {
  constexpr std::string_view space = " \t\r";
  text.remove_prefix(std::min(text.find_first_not_of(space), text.size()));
  return text.substr(0, text.find_last_not_of(space) + 1);
}

std::string unescaped(std::string_view text) {
  std::string result;
  while (!text.empty()) {
    char c = text[0];
    std::size_t length = 1;
    if (c == '\\' && text.size() > 1) {
      const std::string_view digits = text.substr(1, 3);
      unsigned code = static_cast<unsigned char>(digits[0]);
      const char* end = std::from_chars(digits.data(), digits.data() + digits.size(), code, 8).ptr;
      c = static_cast<char>(code);
      length += std::max<std::size_t>(end - digits.data(), 1);
    }
    result += c;
    text.remove_prefix(length);
  }
  return result;
}

/// Editors can save text in forms whose errors would otherwise make no sense.
std::string_view faultInEncoding(std::string_view text) {
  const bool hasWideMark = text.starts_with("\xFF\xFE") || text.starts_with("\xFE\xFF");
  if (hasWideMark || text.substr(0, 2).find('\0') != std::string_view::npos)
    return "this file is in UTF-16 or UTF-32; save it as UTF-8";
  const std::string_view body = text.substr(0, text.find_last_not_of("\r\n"));
  if (body.find('\n') == std::string_view::npos && body.find('\r') != std::string_view::npos)
    return "the lines of this file end in CR alone; save it with LF or CRLF";
  return {};
}

using TexelOffsets = std::map<std::size_t, std::array<float, 2>>;

/// Turns the offset of a fetch into an addition before it, so that engines need not know of offsets.
void addTexelOffsets(Program& program, const TexelOffsets& offsets) {
  Register sum = Register::of(File::Temp);
  for (const Instruction& instruction : program.instructions) {
    const Register& written = instruction.destination.reg;
    if (written.file == File::Temp) sum.number = std::max(sum.number, written.number + 1);
  }
  Register literal = Register::of(File::Literal);
  for (const Literal& declared : program.literals) literal.number = std::max(literal.number, declared.number);

  std::vector<Instruction> expanded;
  for (std::size_t i = 0; i < program.instructions.size(); ++i) {
    Instruction instruction = program.instructions[i];
    if (const auto offset = offsets.find(i); offset != offsets.end()) {
      const bool isFloat = instruction.opcode == Opcode::Sample;
      auto bits = [isFloat](float texels) {
        return isFloat ? std::bit_cast<std::uint32_t>(texels) : static_cast<std::uint32_t>(static_cast<int>(texels));
      };
      program.literals.push_back(
          {++literal.number, {bits(offset->second[0]), bits(offset->second[1])}, instruction.line});
      Instruction add = instruction;
      add.opcode = isFloat ? Opcode::Add : Opcode::IAdd;
      add.destination = {.reg = sum};
      add.sources[1] = {.reg = literal};
      expanded.push_back(add);
      instruction.sources[0] = {.reg = sum};
    }
    expanded.push_back(instruction);
  }
  program.instructions = std::move(expanded);
}

class Reader {
public:
  explicit Reader(Diagnostics& diagnostics) : diagnostics_(diagnostics) {}

  std::optional<Program> run(std::string_view text) {
    if (const std::string_view fault = faultInEncoding(text); !fault.empty()) {
      diagnostics_.add({Severity::Error, 1, 0, std::string(fault)});
      return std::nullopt;
    }
    if (text.starts_with("\xEF\xBB\xBF")) text.remove_prefix(3);
    while (!text.empty() && place_ != Place::AfterEnd && !diagnostics_.isFull()) {
      const std::size_t length = std::min(text.find('\n'), text.size());
      ++line_;
      try {
        readLine(text.substr(0, length));
      } catch (SyntaxError& error) {
        diagnostics_.add({Severity::Error, line_, error.column, std::move(error.message)});
        if (place_ == Place::BeforeVersion) return std::nullopt;
      }
      text.remove_prefix(std::min(length + 1, text.size()));
    }
    if (place_ != Place::AfterEnd)
      diagnostics_.add({Severity::Error, std::max(line_, 1U), 0,
                        place_ == Place::BeforeVersion ? "there is no shader here" : "the shader has no 'end'"});
    if (diagnostics_.hasErrors()) return std::nullopt;
    if (!texelOffsets_.empty()) addTexelOffsets(program_, texelOffsets_);
    validate(program_, diagnostics_);
    if (diagnostics_.hasErrors()) return std::nullopt;
    return std::move(program_);
  }

private:
  enum class Place : std::uint8_t { BeforeVersion, InMain, BetweenFunctions, InFunction, AfterEnd };

  /// Leaves the statement in `statement_`, with block comments blanked, and returns what follows a semicolon.
  std::optional<std::string_view> splitComment(std::string_view line) {
    statement_.clear();
    for (std::size_t i = 0; i < line.size(); ++i) {
      if (line[i] == ';' && !inBlockComment_) return line.substr(i + 1);
      if (line.substr(i).starts_with(inBlockComment_ ? "*/" : "/*")) {
        inBlockComment_ = !inBlockComment_;
        statement_ += "  ";
        ++i;
      } else {
        statement_ += inBlockComment_ ? ' ' : line[i];
      }
    }
    return std::nullopt;
  }

  void readLine(std::string_view line) {
    const std::optional<std::string_view> comment = splitComment(line);
    Scanner scanner(statement_);
    if (scanner.atEnd()) {
      if (comment) readComment(*comment);
      return;
    }
    if (place_ == Place::BeforeVersion) {
      readVersion(scanner);
    } else if (scanner.startsWith("dcl")) {
      readDeclaration(scanner, line_, program_);
    } else if (!acceptEnding(scanner)) {
      readCode(scanner, comment && trimmed(*comment) == spelling::gatherMark);
    }
    if (!scanner.atEnd()) scanner.failExpecting("the end of the line");
  }

  void readComment(std::string_view comment) {
    if (place_ == Place::BeforeVersion) {
      if (comment.starts_with(' ')) comment.remove_prefix(1);
      if (comment.ends_with('\r')) comment.remove_suffix(1);
      program_.comments.emplace_back(comment);
      return;
    }
    Scanner scanner(trimmed(comment));
    if (!scanner.accept("line ")) return;
    const std::string_view digits = scanner.rest();
    std::uint32_t number = 0;
    const auto [end, error] = std::from_chars(digits.data(), digits.data() + digits.size(), number);
    if (error != std::errc()) return;
    scanner.skip(end - digits.data());
    if (scanner.accept(" of \"") && scanner.rest().ends_with('"')) {
      selectSourceFile(unescaped(scanner.rest().substr(0, scanner.rest().size() - 1)));
    } else if (end != digits.data() + digits.size() || program_.sourceFiles.empty()) {
      return;
    }
    sourceLine_ = number;
  }

  void selectSourceFile(const std::string& name) {
    const auto [entry, isNew] = sourceFiles_.try_emplace(name, program_.sourceFiles.size());
    if (isNew) program_.sourceFiles.push_back(name);
    sourceFile_ = entry->second;
  }

  void readVersion(Scanner& scanner) {
    if (scanner.accept("il_cs")) {
      program_.stage = Stage::Compute;
    } else if (!scanner.accept("il_ps")) {
      scanner.failExpecting("il_ps_2_0 or il_cs_2_0");
    }
    for (int part = 0; part < 2 && scanner.accept("_"); ++part) scanner.takeUnsigned();
    place_ = Place::InMain;
  }

  bool acceptEnding(Scanner& scanner) {
    const std::string_view word = scanner.peekWord();
    if (equalsIgnoringCase(word, "end")) {
      place_ = Place::AfterEnd;
    } else if (equalsIgnoringCase(word, "endmain")) {
      if (place_ != Place::InMain) scanner.fail("the main code has already ended");
      place_ = Place::BetweenFunctions;
    } else if (equalsIgnoringCase(word, "endfunc")) {
      if (place_ == Place::InMain) scanner.fail("'endfunc' has no 'func'");
      place_ = Place::BetweenFunctions;
    } else {
      return false;
    }
    scanner.skip(word.size());
    return true;
  }

  void readCode(Scanner& scanner, bool isMarked) {
    const Scanner start = scanner;
    auto [instruction, texelOffset] = readInstruction(scanner);
    if (instruction.opcode == Opcode::Func) {
      if (std::exchange(place_, Place::InFunction) == Place::InMain) start.fail("'endmain' must come before functions");
    } else if (place_ == Place::BetweenFunctions) {
      start.fail("this instruction is outside the main code and every function");
    }
    instruction.isGatherIndex = isMarked && instruction.opcode == Opcode::IMin;
    instruction.sourceFile = sourceFile_;
    instruction.sourceLine = sourceLine_;
    instruction.line = line_;
    if (texelOffset != std::array<float, 2>{}) {
      const auto resource = std::ranges::find(program_.resources, instruction.number, &Resource::number);
      if (instruction.opcode == Opcode::Sample && (resource == program_.resources.end() || resource->isNormalized))
        start.fail("a texel offset needs a resource that is already declared 'unnorm'");
      texelOffsets_[program_.instructions.size()] = texelOffset;
    }
    program_.instructions.push_back(instruction);
  }

  Diagnostics& diagnostics_;
  Program program_;
  Place place_ = Place::BeforeVersion;
  std::uint32_t line_ = 0;
  std::string statement_;
  bool inBlockComment_ = false;
  std::map<std::string, std::uint32_t> sourceFiles_;
  std::uint32_t sourceFile_ = 0;
  std::uint32_t sourceLine_ = 0;
  TexelOffsets texelOffsets_;
};

}  // namespace

std::optional<Program> read(std::string_view text, Diagnostics& diagnostics) { return Reader(diagnostics).run(text); }

}  // namespace brcc::il
