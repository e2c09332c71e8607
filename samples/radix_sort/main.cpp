#include <algorithm>
#include <random>
#include <vector>

#include "../verdict.h"
#include "radix_sort.h"

int main() {
  const int length = 50000, blockLength = 256, blocks = (length - 1) / blockLength + 1;
  std::vector<uint> values(length), sorted(length);
  std::generate(values.begin(), values.end(), std::mt19937());

  brook::Stream<uint> keys(length), moved(length);
  const brook::Stream<uint> counts({blocks, 256}), places({blocks, 256});
  keys.read(values);
  for (int shift = 0; shift < 32; shift += 8) {
    counts.fill(0);
    count_digits(keys, shift, counts);
    total.exclusiveScan(counts, places);
    move_keys.domainSize(uint4(blocks, 1, 1, 1));
    move_keys(keys, length, shift, places, moved);
    std::swap(keys, moved);
  }
  keys.write(sorted);

  std::printf("The median of %d keys is %u.\n", length, sorted[length / 2]);
  std::sort(values.begin(), values.end());
  return verdict(keys, sorted == values);
}
