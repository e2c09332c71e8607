// Invariants. They are checked in every build: a wrong kernel is worse than a failed call.
#pragma once

#include <stdexcept>
#include <string>

namespace brcc {

/// brcc prints it and fails; the runtime makes it the error of a stream.
[[noreturn, gnu::cold]] inline void failInvariant(const char* condition, const char* file, int line) {
  throw std::logic_error(std::string("internal error: ") + file + ":" + std::to_string(line) + ": expected " +
                         condition);
}

}  // namespace brcc

#define BRCC_ASSERT(...) ((__VA_ARGS__) ? void() : ::brcc::failInvariant(#__VA_ARGS__, __FILE_NAME__, __LINE__))
/// `rule` says why control cannot get here.
#define BRCC_UNREACHABLE(rule) ::brcc::failInvariant(rule, __FILE_NAME__, __LINE__)
