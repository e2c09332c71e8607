// What the `printf` and `assert` of a call report, by way of the log of core/signature/log.h.
#pragma once

#include "runtime/brook/calls/call.h"

namespace brcc::runtime {

/// It may outlive its call, and the kernel too.
class KernelLog {
public:
  static std::uint32_t wordsFor(const signature::Messages& messages);
  static brook::StreamData emptyLog(BaseDevice& device, const signature::Messages& messages);

  /// Adds the log, which is empty, to the call's arguments.
  KernelLog(Call& call, const brook::StreamData& log);

  /// Waits for the call. Prints to stdout, thread by thread, and makes errors of the assertions that failed.
  void report(Call& call, const Box& domain) const;
  /// Only prints, given the first words of the log.
  void print(std::span<const std::uint32_t, signature::log::parts> counts) const;
  void note(std::string_view text) const;

  /// Null if the kernel has no log.
  static Argument* argumentOf(Call& call);

private:
  using Words = std::vector<std::uint32_t>;

  Words download(std::uint32_t first, std::uint32_t count) const;
  void reportFailures(Call& call, const Words& header, const Box& domain) const;

  std::string kernelName_;
  signature::Messages messages_;
  std::shared_ptr<std::atomic<bool>> wasSilent_;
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
