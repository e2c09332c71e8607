#include <algorithm>
#include <utility>
#include <vector>

#include "../verdict.h"
#include "sort.h"

int main() {
  const unsigned count = 2048;  // A power of two.
  std::vector<Entry> entries(count), sorted(count);
  for (unsigned i = 0; i < count; ++i) entries[i] = {static_cast<float>(i * 7919 % 1000), static_cast<int>(i)};

  brook::Stream<Entry> current(1, &count), next(1, &count);
  current.read(entries.data());
  for (int run = 2; run <= static_cast<int>(count); run *= 2) {
    for (int distance = run / 2; distance > 0; distance /= 2) {
      exchange_partners(run, distance, current, next);
      std::swap(current, next);
    }
  }
  current.write(sorted.data());

  std::printf("Sorted %u entries, from %g to %g.\n", count, sorted.front().key, sorted.back().key);
  std::sort(entries.begin(), entries.end(),
            [](const Entry& a, const Entry& b) { return std::pair(a.key, a.id) < std::pair(b.key, b.id); });
  return verdict(current, std::equal(entries.begin(), entries.end(), sorted.begin(),
                                     [](const Entry& a, const Entry& b) { return a.key == b.key && a.id == b.id; }));
}
