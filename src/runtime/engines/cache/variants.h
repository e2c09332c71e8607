// The compiled forms of one program, kept while it lives.
#pragma once

#include <atomic>
#include <map>
#include <memory>
#include <string>

#include "runtime/device/fork.h"

namespace brcc::cache {

/// Safe to use from several threads. Asking again for the latest variant takes no lock.
template <class Variant>
class Variants {
public:
  /// `compile()` gives a `std::unique_ptr<Variant>`, and runs once for each key unless it throws.
  template <class Compile>
  Variant& get(const std::string& key, Compile compile) {
    if (const Entry* latest = latest_.load(std::memory_order_acquire); latest != nullptr && latest->first == key) {
      return *latest->second;
    }
    const std::scoped_lock lock(mutex_);
    auto entry = variants_.find(key);
    if (entry == variants_.end()) entry = variants_.emplace(key, compile()).first;
    latest_.store(&*entry, std::memory_order_release);
    return *entry->second;
  }

private:
  using Entry = std::pair<const std::string, std::unique_ptr<Variant>>;

  device::ForkSafeMutex mutex_;
  std::map<std::string, std::unique_ptr<Variant>> variants_;
  std::atomic<const Entry*> latest_ = nullptr;
};

}  // namespace brcc::cache
