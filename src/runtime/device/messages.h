// Text that kernels and engines have for the user.
#pragma once

#include <atomic>
#include <cstdint>
#include <cstdio>
#include <string_view>

namespace brcc::device {

enum class Message : std::uint8_t {
  Printed,  ///< By a kernel's `printf`.
  Report,   ///< A line about a mistake in the program.
};

/// It is called on the thread that made the kernel's call, or on one that waits for the device.
using MessageHandler = void (*)(Message kind, std::string_view text);

inline void writeToStandardFiles(Message kind, std::string_view text) {
  std::FILE* file = kind == Message::Printed ? stdout : stderr;
  std::fwrite(text.data(), 1, text.size(), file);
  std::fflush(file);
}

/// Each library has its own.
inline std::atomic<MessageHandler> messageHandler = writeToStandardFiles;

inline void say(Message kind, std::string_view text) { messageHandler.load()(kind, text); }

}  // namespace brcc::device
