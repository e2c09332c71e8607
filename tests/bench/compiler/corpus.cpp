#include "bench/compiler/corpus.h"

#include <fcntl.h>
#include <fmt/format.h>
#include <spawn.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <chrono>
#include <fstream>
#include <sstream>

namespace brcc::bench {

namespace fs = std::filesystem;

Cost spawn(Command command) {
  std::vector<char*> arguments;
  for (std::string& word : command) arguments.push_back(word.data());
  arguments.push_back(nullptr);
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_addopen(&actions, STDERR_FILENO, "/dev/null", O_WRONLY, 0);

  const auto start = std::chrono::steady_clock::now();
  pid_t child = 0;
  int status = -1;
  rusage usage{};
  if (posix_spawn(&child, arguments[0], &actions, nullptr, arguments.data(), environ) == 0)
    wait4(child, &status, 0, &usage);
  const std::chrono::duration<double> elapsed = std::chrono::steady_clock::now() - start;
  posix_spawn_file_actions_destroy(&actions);
  if (status != 0) throw std::runtime_error(fmt::format("{} failed on {}", command.front(), command.back()));
  return {elapsed.count(), static_cast<double>(usage.ru_maxrss) / 1024};
}

std::vector<fs::path> sourcesUnder(const fs::path& corpus) {
  std::vector<fs::path> sources;
  for (const fs::directory_entry& entry : fs::recursive_directory_iterator(corpus)) {
    if (entry.path().extension() == ".br") sources.push_back(entry.path());
  }
  if (sources.empty()) throw std::invalid_argument("the corpus has no .br file");
  std::ranges::sort(sources);
  return sources;
}

Command commandFor(const std::string& compiler, const fs::path& file, const fs::path& prefix, const Command& extra) {
  Command command{compiler};
  command.insert(command.end(), extra.begin(), extra.end());
  std::ifstream makefile(file.parent_path() / "Makefile");
  for (std::string line; std::getline(makefile, line);) {
    std::istringstream words(line.starts_with("BRCCFLAGS") ? line.substr(line.find('=') + 1) : "");
    for (std::string word; words >> word;) command.push_back(word);
  }
  command.insert(command.end(), {"-o", prefix.string(), file.string()});
  return command;
}

WorkFolder::WorkFolder() : path_(fs::temp_directory_path() / fmt::format("brcc_corpus.{}", getpid())) {
  fs::create_directory(path_);
}

WorkFolder::~WorkFolder() {
  std::error_code ignored;
  fs::remove_all(path_, ignored);
}

}  // namespace brcc::bench
