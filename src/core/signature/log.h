// The words of the buffer in which a kernel's threads leave what `printf` and `assert` report. A thread's number is its
// place in the domain, x fastest.
//
// Threads append in any order, and there may be no end to what they print. So the log has a part for each bit width of
// thread numbers: what the first threads print is then never crowded out by later ones.
#pragma once

#include <cstdint>
#include <map>
#include <string>

namespace brcc::signature {

struct Message {
  std::string text;  ///< The format of a `printf`, or what an `assert` says when it fails.
  bool isAssertion = false;
};

/// Those of a kernel, by their numbers in its file.
using Messages = std::map<std::uint32_t, Message>;

}  // namespace brcc::signature

namespace brcc::signature::log {

/// The first words count those that each part has been offered.
inline constexpr std::uint32_t parts = 32;
/// Then comes a word for each message: the complement of the lowest thread in which that assertion failed, or 0.
inline std::uint32_t headerWords(const Messages& messages) { return parts + messages.rbegin()->first + 1; }

/// A record is the thread's number, that of the message, and the words of the arguments.
inline constexpr std::uint32_t recordHead = 2;
inline constexpr std::uint32_t mostArguments = 32;
/// A record is stored if it starts within this many words of its part.
inline constexpr std::uint32_t capacity = 1 << 18;
inline constexpr std::uint32_t partWords = capacity + recordHead + 2 * mostArguments;
/// A count is kept from wrapping by being brought back to this.
inline constexpr std::uint32_t full = 1U << 30;

}  // namespace brcc::signature::log
