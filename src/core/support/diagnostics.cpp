#include "core/support/diagnostics.h"

#include <algorithm>

#include "core/support/limits.h"

namespace brcc {

Diagnostic& Diagnostics::add(Diag id, Range range, std::string message) {
  if (errorCount_ >= limits::errors) throw CompileAborted();
  const Severity severity = info(id).severity;
  const bool isWarning = severity < Severity::Error;
  const bool isError = !isWarning || options_.areErrors;
  const bool isSilenced =
      isWarning && (!options_.enabled || (severity == Severity::Conversion && !options_.conversions) ||
                    (!isError && diagnostics_.size() - errorCount_ >= limits::warnings));
  // Inlining and the several shaders of a kernel can find one fault more than once.
  const auto isSame = [&](const Diagnostic& other) {
    return other.id == id && other.range.begin == range.begin && other.message == message;
  };
  if (isSilenced || std::ranges::any_of(diagnostics_, isSame)) return discarded_ = {};

  errorCount_ += isError;
  diagnostics_.push_back({id, isError, range, std::move(message)});
  if (severity == Severity::Fatal) throw CompileAborted();
  return diagnostics_.back();
}

void Diagnostics::exceed(Range range, std::string_view what, std::size_t limit) {
  report<Diag::LimitExceeded>(range, what, limit);
  throw CompileAborted();
}

}  // namespace brcc
