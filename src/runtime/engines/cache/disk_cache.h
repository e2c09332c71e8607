// Compiled kernels, kept between runs in the user's cache folder.
#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <string_view>

namespace brcc::cache {

/// Ends the making of a kernel that was wanted only if the cache has it.
struct NotCached : std::exception {};

/// Never fails: an entry that is missing, damaged or cannot be written is only compiled again. Any number of threads
/// and processes may share a folder.
class DiskCache {
public:
  static constexpr std::uintmax_t defaultMaxBytes = 256 << 20;

  /// An empty `folder` keeps nothing, nor does one that other users can write to, since entries are code that is run.
  /// Entries of another `producer` are never found.
  DiskCache(std::filesystem::path folder, std::string producer, std::uintmax_t maxBytes = defaultMaxBytes);

  /// The cache of this build of `engine`, in `$BRT_CACHE_DIR`, `$XDG_CACHE_HOME/brook` or `~/.cache/brook`.
  static DiskCache forEngine(std::string_view engine);

  bool isEnabled() const { return !folder_.empty() && !isRefused_; }
  /// Says on stderr why kernels will be compiled in each run, if that is for the folder's rights.
  void tellIfRefused() const;
  std::optional<std::string> find(std::string_view key) const;
  void store(std::string_view key, std::string_view value) const;

  /// Removes the entries that were written longest ago, until the rest fit.
  void trim() const;

private:
  std::string headerOf(std::string_view key, std::string_view value) const;
  std::size_t hashOf(std::string_view key) const;
  std::filesystem::path pathOf(std::string_view key) const;

  std::filesystem::path folder_;
  std::string producer_;
  std::uintmax_t maxBytes_;
  bool isRefused_;
};

}  // namespace brcc::cache
