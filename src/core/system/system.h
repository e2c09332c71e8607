// All that is asked of the operating system beyond the standard library and LLVM. Each system has one file of it.
#pragma once

#include <cstddef>
#include <cstdint>
#include <cstdio>
#include <filesystem>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace brcc::system {

// The process and its threads

/// In UTF-8, and without the program's name.
std::vector<std::string> argumentsOf(int argc, char** argv);
std::uint64_t processId();
std::uint64_t threadId();
bool isMainThread();
/// Windows kills the other threads and detaches drivers before it destroys a library's statics.
bool isBeingTornDown();
/// Any may be null. They are never called on a system that does not fork.
void onFork(void (*before)(), void (*inParent)(), void (*inChild)());
void atThreadEnd(void (*destroy)(void*), void* object);

// The machine

/// Those that the process may run on, but no more than its container's quota of CPU time keeps busy.
unsigned usableCores();
/// That quota in cores, rounded up, by the `proc` and `sys` under `root`; nothing if there is none.
std::optional<unsigned> cpuQuota(const std::filesystem::path& root = "/");
std::uint64_t physicalMemoryBytes();
/// 0 if it is not known.
std::size_t lastLevelCacheBytes();
/// Likewise, of the largest that a core has to itself.
std::size_t coreCacheBytes();

// Memory

/// For a process that lives a millisecond or two.
void tuneHeapForShortRun();
/// Zeroed, or null.
void* mapPages(std::size_t bytes);
void preferHugePages(void* start, std::size_t bytes);
void unmapPages(void* start, std::size_t bytes);
/// False if a security policy forbids running code that the process has written.
bool canMakeMemoryExecutable();
/// As `realloc`. Except on Windows, `free` takes these blocks too.
void* reallocateAligned(void* block, std::size_t bytes, std::size_t alignment);
void freeAligned(void* block);

// Files

/// The text is UTF-8 on Windows, where a path made of plain chars would take the C locale's encoding.
inline std::filesystem::path pathOf(std::string_view text) { return std::u8string(text.begin(), text.end()); }
/// Atomically. False if either is missing, or the system cannot.
bool exchangeFiles(const std::string& first, const std::string& second);
/// For writing. Null, with `errno` set, if it cannot be created or is there already.
std::FILE* createNewFile(const std::filesystem::path& path);
/// Creates it and its parents, if they are missing, for this user alone.
void createPrivateFolders(const std::filesystem::path& path);
/// Whether it exists, and another ordinary user can change it. Windows has not been asked, and gives false.
bool isWritableByOthers(const std::filesystem::path& path);
/// Nothing unless it is a plain file that no other ordinary user can change.
std::optional<std::string> readPrivateFile(const std::filesystem::path& path);
/// Creates the file if it is missing. Does nothing through a link, or to a file that is not this user's alone.
void appendToPrivateFile(const std::filesystem::path& path, std::string_view text);
/// Empty if the user has none.
std::filesystem::path userCacheFolder();
/// Nothing if the variable is not set.
std::optional<std::filesystem::path> pathInVariable(const char* name);

// Modules

/// The program or library that the caller is linked into, with links followed.
std::filesystem::path ownFile();
/// In a library that the caller's module uses; null if none has it.
void* findFunction(const char* name);

/// A function on a stack of its own, which takes turns with the thread that resumes it.
class Fibre {
public:
  Fibre(void (*body)(), std::size_t stackBytes);
  ~Fibre();

  /// Returns when the body yields or ends.
  void resume();
  void yield();

private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace brcc::system
