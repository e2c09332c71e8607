#include "runtime/engines/cache/disk_cache.h"

#include <fmt/format.h>

#include <algorithm>
#include <cstdio>
#include <fstream>
#include <random>
#include <vector>

#include "core/system/system.h"

namespace brcc::cache {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view extension = ".kernel";
/// One store in this many looks at the whole folder.
constexpr std::size_t trimInterval = 32;

fs::path userFolder() {
  if (const std::optional<fs::path> chosen = system::pathInVariable("BRT_CACHE_DIR")) return *chosen;
  const fs::path caches = system::userCacheFolder();
  return caches.empty() ? caches : caches / "brook";
}

/// Tells two builds of one version apart.
std::string moduleStamp() {
  const fs::path module = system::ownFile();
  std::error_code ignored;
  return fmt::format("{} {}", fs::file_size(module, ignored),
                     fs::last_write_time(module, ignored).time_since_epoch().count());
}

}  // namespace

DiskCache::DiskCache(fs::path folder, std::string producer, std::uintmax_t maxBytes)
    : folder_(std::move(folder)),
      producer_(std::move(producer)),
      maxBytes_(maxBytes),
      isRefused_(system::isWritableByOthers(folder_)) {}

DiskCache DiskCache::forEngine(std::string_view engine) {
  return {userFolder(), fmt::format("{} {} {}", engine, BROOK_VERSION, moduleStamp())};
}

void DiskCache::tellIfRefused() const {
  if (!isRefused_) return;
  const std::string note = fmt::format(
      "brook: note: other users can write to '{}', so compiled kernels are not kept there; run chmod 700 on it, or "
      "set BRT_CACHE_DIR\n",
      folder_.string());
  std::fputs(note.c_str(), stderr);
}

std::size_t DiskCache::hashOf(std::string_view key) const {
  return std::hash<std::string_view>()(key) ^ std::hash<std::string>()(producer_);
}

fs::path DiskCache::pathOf(std::string_view key) const {
  return folder_ / fmt::format("{:016x}{}", hashOf(key), extension);
}

/// It holds the whole key, so that equal hashes do no harm, and its length does not depend on the value.
std::string DiskCache::headerOf(std::string_view key, std::string_view value) const {
  return fmt::format("{}\n{:016x} {:016x} {}\n{}", producer_, std::hash<std::string_view>()(value), value.size(),
                     key.size(), key);
}

std::optional<std::string> DiskCache::find(std::string_view key) const {
  if (!isEnabled()) return std::nullopt;
  const std::string entry = system::readPrivateFile(pathOf(key)).value_or("");
  const std::string_view value = std::string_view(entry).substr(std::min(headerOf(key, {}).size(), entry.size()));
  if (!entry.starts_with(headerOf(key, value))) return std::nullopt;
  return std::string(value);
}

void DiskCache::store(std::string_view key, std::string_view value) const {
  if (!isEnabled()) return;
  system::createPrivateFolders(folder_);
  if (system::isWritableByOthers(folder_)) return;
  std::error_code error;
  const fs::path draft = folder_ / fmt::format("{:08x}{}", std::random_device()(), extension);
  std::ofstream file(draft, std::ios::binary);
  // It holds code, which no other user may change.
  fs::permissions(draft, fs::perms::owner_read | fs::perms::owner_write, error);
  file << headerOf(key, value) << value;
  file.close();
  const bool isWhole = file.good();
  if (isWhole) fs::rename(draft, pathOf(key), error);
  if (!isWhole || error) fs::remove(draft, error);
  if (hashOf(key) % trimInterval == 0) trim();
}

void DiskCache::trim() const {
  struct Entry {
    fs::file_time_type written;
    std::uintmax_t bytes;
    fs::path path;
  };
  std::vector<Entry> entries;
  std::error_code error;
  for (fs::directory_iterator file(folder_, error); file != fs::directory_iterator(); file.increment(error)) {
    Entry entry{file->last_write_time(error), file->file_size(error), file->path()};
    if (!error && entry.path.extension() == extension) entries.push_back(std::move(entry));
  }
  std::ranges::sort(entries, std::greater(), &Entry::written);
  std::uintmax_t total = 0;
  for (const Entry& entry : entries) {
    total += entry.bytes;
    if (total > maxBytes_) fs::remove(entry.path, error);
  }
}

}  // namespace brcc::cache
