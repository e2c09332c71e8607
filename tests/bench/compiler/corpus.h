// Runs compilers, as whole processes, over a folder of programs.
#pragma once

#include <cmath>
#include <filesystem>
#include <string>
#include <vector>

namespace brcc::bench {

using Command = std::vector<std::string>;

struct Cost {
  double seconds = HUGE_VAL;
  double megabytes = 0;

  void keepFaster(const Cost& other) { *this = other.seconds < seconds ? other : *this; }
};

/// Throws if the command fails. Its standard error is dropped.
Cost spawn(Command command);

/// The .br files, in order. Throws if there are none.
std::vector<std::filesystem::path> sourcesUnder(const std::filesystem::path& corpus);

/// With the BRCCFLAGS of a Makefile beside the file.
Command commandFor(const std::string& compiler, const std::filesystem::path& file, const std::filesystem::path& prefix,
                   const Command& extra = {});

/// A temporary folder, which goes with all that it holds.
class WorkFolder {
public:
  WorkFolder();
  ~WorkFolder();
  const std::filesystem::path& path() const { return path_; }

private:
  std::filesystem::path path_;
};

}  // namespace brcc::bench
