// What the reader and the validator say about IL.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace brcc::il {

enum class Severity : std::uint8_t { Warning, Error };

struct Diagnostic {
  Severity severity = Severity::Error;
  std::uint32_t line = 0;    ///< From 1; 0 if there is no text.
  std::uint32_t column = 0;  ///< From 1; 0 for the line as a whole.
  std::string message;
};

/// Keeps the first few diagnostics of each severity, since bad input can have any number of faults.
class Diagnostics {
public:
  void add(Diagnostic diagnostic);
  bool hasErrors() const { return errors_ != 0; }
  /// Whether further errors would be dropped.
  bool isFull() const { return errors_ == capacity; }
  const std::vector<Diagnostic>& all() const { return diagnostics_; }
  /// A line "line 3: reason" for each error, without a final newline.
  std::string errorText() const;

private:
  static constexpr unsigned capacity = 20;

  std::vector<Diagnostic> diagnostics_;
  unsigned errors_ = 0;
  unsigned warnings_ = 0;
};

}  // namespace brcc::il
