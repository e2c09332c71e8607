// What the `printf` and `assert` of a call report, by way of the log of core/signature/log.h.
#pragma once

#include "runtime/brook/calls/call.h"

namespace brcc::runtime {

class KernelLog {
public:
  /// Adds an empty log to the call's arguments.
  explicit KernelLog(Call& call);

  /// Waits for the call. Prints to stdout, thread by thread, and makes errors of the assertions that failed.
  void report(const Box& domain);

  /// Null if the kernel has no log.
  static Argument* argumentOf(Call& call);

private:
  using Words = std::vector<std::uint32_t>;

  Words download(std::uint32_t first, std::uint32_t count) const;
  void print(const Words& header) const;
  void reportFailures(const Words& header, const Box& domain) const;

  Call& call_;
  const signature::Messages& messages_;
  brook::StreamData log_;
};

/// Writes to a log in the host's memory as a shader does, for the engine `source`.
class HostLog {
public:
  HostLog(std::uint32_t* words, const signature::Messages& messages) : words_(words), messages_(messages) {}

  void append(std::uint32_t thread, std::uint32_t message, std::span<const std::uint32_t> arguments) const;
  void noteFailure(std::uint32_t thread, std::uint32_t message) const;

private:
  std::uint32_t* words_;
  const signature::Messages& messages_;
};

}  // namespace brcc::runtime
