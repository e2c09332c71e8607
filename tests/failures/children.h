// Runs a part of a test in a child process.
#pragma once

#include <gtest/gtest.h>
#include <sys/wait.h>
#include <unistd.h>

namespace brcc::failures {

inline constexpr unsigned secondsUntilHung = 240;

/// Ends the process, with 0 if `body` says so.
[[noreturn]] void exitAfter(auto body) {
  alarm(secondsUntilHung);
  std::exit(body() ? 0 : 1);
}

#define EXPECT_IN_CHILD(body, message) EXPECT_EXIT(exitAfter(body), testing::ExitedWithCode(0), message)

/// The exit code of a child that returns one, or -1.
int inChild(auto body) {
  const pid_t child = fork();
  if (child == 0) {
    alarm(secondsUntilHung);
    std::exit(static_cast<int>(body()));
  }
  int status = 0;
  waitpid(child, &status, 0);
  return WIFEXITED(status) ? WEXITSTATUS(status) : -1;
}

}  // namespace brcc::failures
