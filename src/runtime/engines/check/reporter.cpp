#include "runtime/engines/check/reporter.h"

#include <utility>

namespace brcc::check {

bool History::isWorse(const Key& key, unsigned degree) {
  const std::lock_guard lock(mutex_);
  unsigned& worst = degrees_[key];
  return std::exchange(worst, std::max(worst, degree)) < degree;
}

std::string Reporter::nameThread(std::uint32_t thread) const {
  if (program_.stage == il::Stage::Compute)
    return fmt::format("thread {} of group {}", thread % program_.threadsPerGroup, thread / program_.threadsPerGroup);
  const Box& pixels = launch_.threads;
  return fmt::format("thread ({}, {})", pixels.offset[0] + thread % pixels.size[0],
                     pixels.offset[1] + thread / pixels.size[0]);
}

/// Digits that end a name stay.
std::string Reporter::withoutNumbers(std::string_view message) {
  std::string words;
  for (const char c : message) {
    const bool isNumber = c == '-' || (c >= '0' && c <= '9');
    if (!isNumber || std::string_view(" [(").find(words.empty() ? ' ' : words.back()) == std::string_view::npos)
      words += c;
  }
  return words;
}

void Reporter::reportIfWorse(Finding finding, const Access& access, const std::string& array, unsigned degree,
                             const std::string& message) {
  const il::Instruction& instruction = access.instruction;
  const bool hasSource = instruction.sourceLine != 0;
  const std::string& origin = hasSource ? program_.sourceFiles[instruction.sourceFile] : shaderKey_;
  const std::uint32_t line = hasSource ? instruction.sourceLine : instruction.line;
  if (!history_.isWorse({origin, line, finding, array}, degree)) return;
  const std::string place = hasSource ? fmt::format("{}:{}", origin, line) : fmt::format("IL line {}", line);
  const char* severity = finding == Finding::ClampedGather ? "note" : "warning";
  observer_.report(fmt::format("{}: {}: {}: {}\n", place, severity, nameThread(access.thread), message));
}

}  // namespace brcc::check
