#include "runtime/engines/check/reporter.h"

#include <cstdio>

namespace brcc::check {

bool History::isNew(const std::string& origin, std::uint32_t line, Finding finding) {
  const std::lock_guard lock(mutex_);
  return seen_.emplace(origin, line, finding).second;
}

std::string Reporter::nameThread(std::uint32_t thread) const {
  if (program_.stage == il::Stage::Compute)
    return fmt::format("thread {} of group {}", thread % program_.threadsPerGroup, thread / program_.threadsPerGroup);
  return fmt::format("thread ({}, {})", pixels_.x + thread % pixels_.width, pixels_.y + thread / pixels_.width);
}

bool Reporter::isNew(Finding finding, const il::Instruction& instruction) {
  if (!seenInLaunch_.insert({&instruction, finding}).second) return false;
  if (instruction.sourceLine == 0) return history_.isNew(shaderKey_, instruction.line, finding);
  return history_.isNew(program_.sourceFiles[instruction.sourceFile], instruction.sourceLine, finding);
}

void Reporter::print(Finding finding, const il::Instruction& instruction, std::uint32_t thread,
                     const std::string& message) {
  const std::string place =
      instruction.sourceLine == 0
          ? fmt::format("IL line {}", instruction.line)
          : fmt::format("{}:{}", program_.sourceFiles[instruction.sourceFile], instruction.sourceLine);
  const char* severity = finding == Finding::ClampedGather ? "note" : "warning";
  std::fputs(fmt::format("{}: {}: {}: {}\n", place, severity, nameThread(thread), message).c_str(), stderr);
}

}  // namespace brcc::check
