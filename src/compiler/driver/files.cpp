#include "compiler/driver/files.h"

#include <fcntl.h>
#include <llvm/ADT/ScopeExit.h>
#include <llvm/Support/FileSystem.h>
#include <llvm/Support/MemoryBuffer.h>
#include <llvm/Support/Process.h>
#include <llvm/Support/raw_ostream.h>

#include <cstdio>
#include <set>

#include "core/support/limits.h"

namespace brcc::driver {
namespace {

namespace fs = llvm::sys::fs;

void check(std::error_code error, std::string_view verb, std::string_view path) {
  if (error) throw Failure(fmt::format("cannot {} '{}': {}", verb, path, error.message()));
}

std::string identityOf(const fs::file_status& status) {
  return fmt::format("{}:{}", status.getUniqueID().getDevice(), status.getUniqueID().getFile());
}

void write(llvm::raw_fd_ostream& stream, const OutputFile& file) {
  stream << file.contents;
  stream.close();
  const std::error_code error = stream.error();
  stream.clear_error();
  check(error, "write", file.path);
}

}  // namespace

syntax::FileContents readInput(const std::string& path) {
  fs::file_status status;
  check(fs::status(path, status), "read", path);
  if (!fs::is_regular_file(status)) throw Failure(fmt::format("cannot read '{}': it is not a regular file", path));
  // One byte over the limit is enough for the preprocessor to report it.
  const auto buffer = llvm::MemoryBuffer::getFileSlice(
      path, std::min<std::uint64_t>(status.getSize(), limits::sourceBytes + 1), 0, true);
  check(buffer.getError(), "read", path);
  return {(*buffer)->getBuffer().str(), identityOf(status)};
}

std::optional<syntax::FileContents> readInclude(const std::string& path) {
  if (!fs::is_regular_file(path)) return std::nullopt;
  syntax::FileContents contents = readInput(path);
  constexpr std::size_t firstLines = 200;
  const std::string_view start = std::string_view(contents.text).substr(0, firstLines);
  const bool isGenerated =
      start.starts_with(stub::banner) || start.find("_AUTO_GENERATED_H_") != std::string_view::npos;
  return isGenerated ? std::nullopt : std::optional(std::move(contents));
}

void writeOutputs(const Compilation& compilation) {
  std::set<std::string_view> paths;
  std::vector<std::pair<std::string, const OutputFile*>> staged;
  const auto cleanUp = llvm::make_scope_exit([&] {
    for (const auto& [temporary, file] : staged) std::ignore = fs::remove(temporary);
  });

  for (const OutputFile& file : compilation.files) {
    if (!paths.insert(file.path).second) throw Failure(fmt::format("two outputs would both be '{}'", file.path));
    fs::file_status status;
    const bool exists = !fs::status(file.path, status);
    const auto& inputs = compilation.source.inclusions;
    if (exists && std::ranges::find(inputs, identityOf(status), &syntax::Inclusion::identity) != inputs.end()) {
      throw Failure(fmt::format("the output '{}' is also an input; choose another prefix with -o", file.path));
    }
    // A device such as /dev/stdout must not be renamed over.
    const bool isDevice = exists && !fs::is_regular_file(status);
    const std::string path =
        isDevice ? file.path : fmt::format("{}.{}.tmp", file.path, llvm::sys::Process::getProcessId());
    std::error_code error;
    llvm::raw_fd_ostream stream(path, error);
    check(error, "write", file.path);
    if (!isDevice) staged.emplace_back(path, &file);
    write(stream, file);
  }
  for (const auto& [temporary, file] : staged) {
    // Renaming over a file makes ext4 write the new one to disk first, which takes longer than the compile did.
    if (renameat2(AT_FDCWD, temporary.c_str(), AT_FDCWD, file->path.c_str(), RENAME_EXCHANGE) == 0) continue;
    check(fs::rename(temporary, file->path), "write", file->path);
  }
}

}  // namespace brcc::driver
