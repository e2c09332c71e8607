// Remembers what was worked out for a call or a launch, since a program's loop soon repeats it.
#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cstdint>
#include <cstring>
#include <memory>
#include <mutex>
#include <span>
#include <vector>

namespace brcc::cache {

/// All that a result depends on. Making one allocates nothing.
class MemoKey {
public:
  static constexpr std::size_t mostWords = 256;

  /// Its bytes, of which none may be padding.
  template <class T>
  void add(const T& value) {
    static_assert(std::has_unique_object_representations_v<T> && sizeof(T) % wordBytes == 0);
    const std::size_t start = size_;
    size_ += sizeof(T) / wordBytes;
    if (isValid()) std::memcpy(&words_[start], &value, sizeof(T));
  }
  void add(std::uint32_t low, std::uint32_t high) { add(std::uint64_t{high} << 32 | low); }

  /// Nothing is found or kept under one that has grown too long.
  bool isValid() const { return size_ <= words_.size(); }
  std::span<const std::uint64_t> words() const { return {words_.data(), size_}; }

  std::uint8_t hash() const {
    constexpr std::uint64_t goldenRatio = 0x9E3779B97F4A7C15;
    std::uint64_t mixed = 0;
    for (const std::uint64_t word : words()) mixed = std::rotl(mixed, 7) + word;
    return (mixed ^ mixed >> 32) * goldenRatio >> 56;
  }

private:
  static constexpr std::size_t wordBytes = 8;

  std::array<std::uint64_t, mostWords> words_;
  std::size_t size_ = 0;
};

/// A result replaces any other whose key has the same hash. Any thread may use it, and none waits: while one does, the
/// others find nothing and keep nothing.
template <class Result>
class Memo {
public:
  Memo() = default;
  /// Results may point into the memo's owner, so a copy starts empty.
  Memo(const Memo& /*other*/) {}
  Memo& operator=(const Memo& /*other*/) {  // NOLINT(*-self-assignment): that only forgets.
    entries_.clear();
    return *this;
  }

  /// Gives what `visit` says of the key's result, or false if there is none.
  bool use(const MemoKey& key, auto visit) {
    const std::unique_lock lock(mutex_, std::try_to_lock);
    if (!lock || !key.isValid() || entries_.empty()) return false;
    Entry* entry = entries_[key.hash()].get();
    const std::span words = key.words();
    return entry != nullptr &&
           std::equal(words.data(), words.data() + words.size(), entry->key.cbegin(), entry->key.cend()) &&
           visit(entry->result);
  }

  void keep(const MemoKey& key, Result result) {
    const std::unique_lock lock(mutex_, std::try_to_lock);
    if (!lock || !key.isValid()) return;
    entries_.resize(UINT8_MAX + 1);
    entries_[key.hash()] =
        std::make_unique<Entry>(std::vector(key.words().begin(), key.words().end()), std::move(result));
  }

private:
  struct Entry {
    std::vector<std::uint64_t> key;
    Result result;
  };

  std::mutex mutex_;
  std::vector<std::unique_ptr<Entry>> entries_;
};

}  // namespace brcc::cache
