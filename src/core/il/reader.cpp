#include "core/il/reader.h"

#include <algorithm>
#include <charconv>
#include <map>
#include <utility>

#include "core/il/code_reader.h"
#include "core/il/operand_reader.h"
#include "core/il/spelling.h"
#include "core/il/validator.h"
#include "core/support/standard_arithmetic.h"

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

std::string_view takeLine(std::string_view& text) {
  const std::string_view line = text.substr(0, text.find('\n'));
  text.remove_prefix(std::min(line.size() + 1, text.size()));
  return line;
}

/// Whether the text goes on with an operand or with punctuation, which no statement starts with.
bool continuesStatement(std::string_view text) {
  Scanner scanner(text);
  if (scanner.atEnd()) return false;
  return scanner.atDigit() || std::string_view(",._[]()+-").find(scanner.peek()) != std::string_view::npos ||
         atRegister(scanner);
}

class Reader {
public:
  Reader(Syntax syntax, Diagnostics& diagnostics)
      : syntax_(syntax), diagnostics_(diagnostics), code_(program_, syntax, diagnostics) {}

  std::optional<Program> run(std::string_view text) {
    if (const std::string_view fault = faultInEncoding(text); !fault.empty()) {
      diagnostics_.add({Severity::Error, 1, 0, std::string(fault)});
      return std::nullopt;
    }
    if (text.starts_with("\xEF\xBB\xBF")) {
      refuseForAmd(1, "AMD's assembler does not take a byte order mark");
      text.remove_prefix(3);
    }
    // AMD's assembler reads on after `end`.
    while (!text.empty() && (place_ != Place::AfterEnd || syntax_ == Syntax::Amd) && !diagnostics_.isFull()) {
      const std::uint32_t firstLine = line_ + 1;
      try {
        readLines(text);
      } catch (SyntaxError& error) {
        diagnostics_.add(locate(Severity::Error, std::move(error), statement_, firstLine));
        if (place_ == Place::BeforeVersion) return std::nullopt;
      }
    }
    if (macro_ != nullptr)
      diagnostics_.add({Severity::Error, line_, 0, "the last macro has no 'mend'"});
    else if (place_ != Place::AfterEnd)
      diagnostics_.add({Severity::Error, std::max(line_, 1U), 0,
                        place_ == Place::BeforeVersion ? "there is no shader here" : "the shader has no 'end'"});
    if (!diagnostics_.hasErrors()) code_.finish();
    if (diagnostics_.hasErrors()) return std::nullopt;
    program_.needsLockstep =
        program_.stage == Stage::Compute &&
        (!hasNoLockstepMark_ || std::ranges::any_of(program_.instructions, exchangesWithNeighbors));
    validate(program_, diagnostics_);
    if (diagnostics_.hasErrors()) return std::nullopt;
    return std::move(program_);
  }

private:
  enum class Place : std::uint8_t { BeforeVersion, AfterVersion, InMain, BetweenFunctions, InFunction, AfterEnd };

  void refuseForAmd(std::uint32_t line, std::string message) {
    if (syntax_ == Syntax::Amd) diagnostics_.add({Severity::Error, line, 0, std::move(message)});
  }

  /// Adds a line to `statement_`, with block comments blanked, and returns what follows a semicolon.
  std::optional<std::string_view> appendLine(std::string_view line) {
    ++line_;
    for (std::size_t i = 0; i < line.size(); ++i) {
      if (line[i] == ';' && !inBlockComment_) return line.substr(i + 1);
      if (line.substr(i).starts_with(inBlockComment_ ? "*/" : "/*")) {
        if (!inBlockComment_) refuseForAmd(line_, "AMD's assembler does not take /* */ comments");
        inBlockComment_ = !inBlockComment_;
        statement_ += "  ";
        ++i;
      } else {
        statement_ += inBlockComment_ ? ' ' : line[i];
      }
    }
    return std::nullopt;
  }

  /// Takes one line from the text, and those that continue its statement.
  void readLines(std::string_view& text) {
    const std::uint32_t firstLine = line_ + 1;
    statement_.clear();
    std::optional<std::string_view> comment = appendLine(takeLine(text));
    if (Scanner(statement_, syntax_).atEnd()) {
      if (comment) readComment(*comment);
      return;
    }
    while (!comment && !inBlockComment_ && continuesStatement(text)) {
      statement_ += '\n';
      comment = appendLine(takeLine(text));
    }
    Scanner scanner(statement_, syntax_);
    scanner.skipSpace();
    if (place_ == Place::AfterEnd) scanner.noteExtension("text after 'end'");
    if (macro_ != nullptr && !scanner.startsWithWord("mend")) return macro_->body.push_back({statement_, firstLine});
    const Origin origin{firstLine, sourceFile_, sourceLine_, comment && trimmed(*comment) == spelling::gatherMark};
    do {
      readStatement(scanner, origin);
    } while (place_ != Place::AfterEnd && scanner.atAnotherStatement());
    if (const auto& warning = scanner.warning())
      diagnostics_.add(locate(Severity::Warning, *warning, statement_, firstLine));
    if (scanner.atEnd()) return;
    place_ == Place::AfterEnd ? scanner.noteExtension("text after 'end'")
                              : scanner.failExpecting("the end of the line");
  }

  void readStatement(Scanner& scanner, const Origin& origin) {
    if (macro_ != nullptr && scanner.acceptKeyword("mend")) {
      macro_ = nullptr;
    } else if (scanner.startsWithWord("mdef")) {
      macro_ = &code_.define(scanner);
    } else if (place_ == Place::BeforeVersion) {
      readVersion(scanner);
    } else {
      if (place_ == Place::AfterVersion) place_ = Place::InMain;
      if (acceptEnding(scanner)) return;
      enter(scanner);
      code_.read(scanner, origin);
    }
  }

  void readComment(std::string_view comment) {
    if (place_ == Place::BeforeVersion && macro_ == nullptr && program_.comments.empty())
      refuseForAmd(line_, "the version must come before comments, or AMD's assembler makes a malformed shader");
    if (place_ <= Place::AfterVersion && trimmed(comment) == spelling::noLockstepMark) {
      hasNoLockstepMark_ = true;
    } else if (!readSourceLine(trimmed(comment)) && place_ <= Place::AfterVersion) {
      if (comment.starts_with(' ')) comment.remove_prefix(1);
      if (comment.ends_with('\r')) comment.remove_suffix(1);
      program_.comments.emplace_back(comment);
    }
  }

  /// Says whether the comment is a `; line` mark.
  bool readSourceLine(std::string_view comment) {
    Scanner scanner(comment);
    if (!scanner.accept("line ")) return false;
    const std::string_view digits = scanner.rest();
    std::uint32_t number = 0;
    const auto [end, error] = std::from_chars(digits.data(), digits.data() + digits.size(), number);
    if (error != std::errc()) return false;
    scanner.skip(end - digits.data());
    if (scanner.accept(" of \"") && scanner.rest().ends_with('"')) {
      selectSourceFile(unescaped(scanner.rest().substr(0, scanner.rest().size() - 1)));
    } else if (end != digits.data() + digits.size() || program_.sourceFiles.empty()) {
      return false;
    }
    sourceLine_ = number;
    return true;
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
      for (const std::string_view stage : {"il_vs", "il_gs", "il_hs", "il_ds"}) {
        if (scanner.startsWithWord(stage)) scanner.fail("graphics stages are not supported, only il_ps and il_cs");
      }
      scanner.failExpecting("il_ps_2_0 or il_cs_2_0");
    }
    int parts = 0;
    for (; parts < 2 && scanner.accept("_"); ++parts) scanner.takeUnsigned();
    if (parts == 1) scanner.noteExtension("a version without its minor number");
    place_ = Place::AfterVersion;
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
    return scanner.acceptKeyword("endmain") || scanner.acceptKeyword("endfunc") || scanner.acceptKeyword("end");
  }

  /// Makes sure that the next statement may stand here.
  void enter(const Scanner& statement) {
    if (statement.startsWithWord("func")) {
      if (std::exchange(place_, Place::InFunction) == Place::InMain)
        statement.fail("'endmain' must come before functions");
    } else if (place_ == Place::BetweenFunctions && !statement.startsWith("dcl")) {
      statement.fail("this instruction is outside the main code and every function");
    }
  }

  Syntax syntax_;
  Diagnostics& diagnostics_;
  Program program_;
  CodeReader code_;
  Macro* macro_ = nullptr;  ///< Whose body is being read.
  Place place_ = Place::BeforeVersion;
  std::uint32_t line_ = 0;
  std::string statement_;
  bool inBlockComment_ = false;
  bool hasNoLockstepMark_ = false;
  std::map<std::string, std::uint32_t> sourceFiles_;
  std::uint32_t sourceFile_ = 0;
  std::uint32_t sourceLine_ = 0;
};

}  // namespace

std::optional<Program> read(std::string_view text, Diagnostics& diagnostics, Syntax syntax) {
  const StandardArithmetic arithmetic;
  return Reader(syntax, diagnostics).run(text);
}

}  // namespace brcc::il
