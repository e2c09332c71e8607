#include "core/il/diagnostic.h"

#include <fmt/format.h>

namespace brcc::il {

void Diagnostics::add(Diagnostic diagnostic) {
  unsigned& count = diagnostic.severity == Severity::Error ? errors_ : warnings_;
  if (count == capacity) return;
  ++count;
  diagnostics_.push_back(std::move(diagnostic));
}

std::string Diagnostics::errorText() const {
  std::string text;
  for (const Diagnostic& diagnostic : diagnostics_) {
    if (diagnostic.severity != Severity::Error) continue;
    if (!text.empty()) text += '\n';
    if (diagnostic.line != 0) text += fmt::format("line {}: ", diagnostic.line);
    text += diagnostic.message;
  }
  return text;
}

}  // namespace brcc::il
