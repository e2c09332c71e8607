#include "python/native/lease.h"

#include <algorithm>
#include <thread>
#include <vector>

#include "core/system/system.h"
#include "python/native/gil.h"

namespace brcc::python {
namespace {

constexpr std::chrono::microseconds pollInterval{100};

struct Entry {
  const Lease* lease;
  std::thread::id thread;
  Lease::Need need;
  bool isGranted;
};

/// The GIL guards them. A forked child keeps only those of its one thread.
std::vector<Entry>& entries = []() -> std::vector<Entry>& {
  static auto* const all = new std::vector<Entry>;
  system::onFork(nullptr, nullptr, [] {
    std::erase_if(*all, [](const Entry& entry) { return entry.thread != std::this_thread::get_id(); });
  });
  return *all;
}();

void release(const Lease* lease) {
  std::erase_if(entries, [lease](const Entry& entry) { return entry.lease == lease; });
}

bool canGrant(const Lease::Needs& needs) {
  const std::thread::id self = std::this_thread::get_id();
  // A thread that waits for a stream to itself goes before new sharers, or they could keep it waiting for ever.
  const bool goesFirst = std::ranges::any_of(needs, &Lease::Need::isExclusive) ||
                         std::ranges::find(entries, self, &Entry::thread) != entries.end();
  return std::ranges::none_of(entries, [&](const Entry& other) {
    if (other.thread == self || (!other.isGranted && goesFirst)) return false;
    return std::ranges::any_of(needs, [&](const Lease::Need& own) {
      return own.elements == other.need.elements && (own.isExclusive || other.need.isExclusive);
    });
  });
}

}  // namespace

Lease::Lease(llvm::function_ref<Needs()> needs) {
  while (true) {
    const Needs current = needs();
    if (current.empty()) return;
    const bool isGranted = canGrant(current);
    entries.reserve(entries.size() + current.size());
    for (const Need& need : current) entries.push_back({this, std::this_thread::get_id(), need, isGranted});
    if (isGranted) return;
    {
      const ReleasedGil released;
      std::this_thread::sleep_for(pollInterval);
    }
    release(this);
    if (PyErr_CheckSignals() != 0) throw nb::python_error();
  }
}

Lease::~Lease() { release(this); }

}  // namespace brcc::python
