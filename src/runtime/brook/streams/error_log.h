// How failures reach the user.
#pragma once

#include <fmt/format.h>

#include <atomic>
#include <memory>
#include <stdexcept>
#include <string>
#include <vector>

#include "brook/ErrorCodes.h"
#include "runtime/device/fork.h"

namespace brcc::runtime {

/// Thrown inside the runtime for a failure that has a code of its own.
class Failure : public std::runtime_error {
public:
  template <class... Arguments>
  Failure(brook::BRerror code, fmt::format_string<Arguments...> format, Arguments&&... arguments)
      : runtime_error(fmt::format(format, std::forward<Arguments>(arguments)...)), code_(code) {}

  brook::BRerror code() const { return code_; }

private:
  brook::BRerror code_;
};

/// One failure, shared by every stream that it reaches. If the program never asks any of them for its error, the
/// message goes to stderr in the end, so that no failure is silent. A warning is not a failure, and stays silent.
class Report {
public:
  /// `code` applies unless `cause` is a `Failure`.
  Report(brook::BRerror code, std::string_view operation, const std::exception& cause);
  ~Report();

  brook::BRerror code() const { return code_; }
  const std::string& message() const { return message_; }
  /// The message without its newline, for a report that takes the place of this one.
  std::string_view take() {
    markSeen();
    return std::string_view(message_).substr(0, message_.size() - 1);
  }
  void markSeen() { isSeen_ = true; }

private:
  brook::BRerror code_;
  std::string message_;
  std::atomic<bool> isSeen_ = false;
};

using Reports = std::vector<std::shared_ptr<Report>>;

/// A stream's errors. The code and the text are cleared apart, each by the call that returns it. A warning neither
/// hides an error nor counts as one.
class ErrorLog {
public:
  void add(brook::BRerror code, const std::shared_ptr<Report>& report);
  bool hasError() const { return code_ != brook::BR_NO_ERROR && code_ != brook::BR_ERROR_WARNING; }
  /// What has been added since the code was last taken.
  Reports pending() const;

  brook::BRerror takeCode();
  const char* takeText();

private:
  mutable device::ForkSafeMutex mutex_;
  std::atomic<brook::BRerror> code_ = brook::BR_NO_ERROR;
  Reports pending_;
  Reports untold_;
  std::string text_;
};

}  // namespace brcc::runtime
