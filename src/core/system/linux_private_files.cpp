// Files that hold code, or that lie in a shared folder, and that no other user may therefore have a hand in.
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cstdio>

#include "core/system/system.h"

namespace brcc::system {
namespace {

namespace fs = std::filesystem;
using File = std::unique_ptr<std::FILE, decltype([](std::FILE* file) { std::fclose(file); })>;

bool isPrivate(const struct stat& status) {
  return (status.st_uid == geteuid() || status.st_uid == 0) && (status.st_mode & (S_IWGRP | S_IWOTH)) == 0;
}

/// It is checked once it is open, so that it cannot be replaced in between. Opening a pipe must not wait.
File openPrivate(const fs::path& path, int flags, const char* mode, struct stat& status) {
  const int descriptor = open(path.c_str(), flags | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC, S_IRUSR | S_IWUSR);
  if (descriptor < 0) return nullptr;
  const bool isTrusted = fstat(descriptor, &status) == 0 && S_ISREG(status.st_mode) && isPrivate(status);
  File file(isTrusted ? fdopen(descriptor, mode) : nullptr);
  if (!file) close(descriptor);
  return file;
}

}  // namespace

void createPrivateFolders(const fs::path& path) {
  fs::path folder;
  for (const fs::path& name : path) mkdir((folder /= name).c_str(), S_IRWXU);
}

bool isWritableByOthers(const fs::path& path) {
  struct stat status{};
  return stat(path.c_str(), &status) == 0 && !isPrivate(status);
}

std::optional<std::string> readPrivateFile(const fs::path& path) {
  struct stat status{};
  const File file = openPrivate(path, O_RDONLY, "r", status);
  if (!file) return std::nullopt;
  std::string contents(status.st_size, '\0');
  contents.resize(std::fread(contents.data(), 1, contents.size(), file.get()));
  return contents;
}

void appendToPrivateFile(const fs::path& path, std::string_view text) {
  struct stat status{};
  const File file = openPrivate(path, O_WRONLY | O_APPEND | O_CREAT, "a", status);
  if (file && status.st_nlink == 1) std::fwrite(text.data(), 1, text.size(), file.get());
}

}  // namespace brcc::system
