// Collects errors and warnings. `render.h` turns them into text.
#pragma once

#include <fmt/format.h>

#include <array>
#include <exception>
#include <string>
#include <vector>

#include "core/support/source.h"

namespace brcc {

enum class Diag : std::uint8_t {
#define DIAGNOSTIC(id, ...) id,
#include "core/support/diagnostics.def"
#undef DIAGNOSTIC
};

enum class Severity : std::uint8_t { Conversion, Warning, Error, Fatal };

struct DiagInfo {
  std::string_view name;
  Severity severity;
  std::string_view format;
};

inline constexpr std::array diagTable = {
#define DIAGNOSTIC(id, name, severity, format) DiagInfo{name, Severity::severity, format},
#include "core/support/diagnostics.def"
#undef DIAGNOSTIC
};

constexpr const DiagInfo& info(Diag id) { return diagTable[static_cast<std::size_t>(id)]; }

struct Diagnostic {
  struct Note {
    Range range;
    std::string message;
  };

  Diag id;
  bool isError;
  Range range;
  std::string message;
  std::vector<Note> notes;

  Diagnostic& note(Range where, std::string text) {
    notes.push_back({where, std::move(text)});
    return *this;
  }
};

struct WarningOptions {
  bool enabled = true;
  bool conversions = true;
  bool areErrors = false;
};

/// Thrown once a fatal error, or one error too many, has been recorded.
class CompileAborted : public std::exception {};

class Diagnostics {
public:
  explicit Diagnostics(WarningOptions options = {}) : options_(options) {}

  /// The arguments are checked against the message at compile time. The result is valid until the next report.
  template <Diag id, class... Args>
  Diagnostic& report(Range range, const Args&... args) {
    return add(id, range, fmt::format(info(id).format, args...));
  }

  [[noreturn]] void exceed(Range range, std::string_view what, std::size_t limit);

  std::size_t errorCount() const { return errorCount_; }
  const std::vector<Diagnostic>& all() const { return diagnostics_; }

private:
  Diagnostic& add(Diag id, Range range, std::string message);

  WarningOptions options_;
  std::vector<Diagnostic> diagnostics_;
  Diagnostic discarded_{};
  std::size_t errorCount_ = 0;
};

}  // namespace brcc
