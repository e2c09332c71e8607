#include <numeric>
#include <vector>

#include "../verdict.h"
#include "scan.h"

namespace {

const unsigned groupSize = 64;

/// Scans each group, then the groups' totals in the same way, and adds those back.
brook::Stream<int> scan(const brook::Stream<int>& values, unsigned count) {
  brook::Stream<int> sums(1, &count);
  scan_groups(values, sums);
  if (count <= groupSize) return sums;

  const unsigned groups = (count - 1) / groupSize;  // The last group's total is not needed.
  const brook::Stream<int> totals(1, &groups);
  group_totals(sums, totals);
  add_earlier_groups(sums, scan(totals, groups), sums);
  return sums;
}

}  // namespace

int main() {
  const unsigned count = 20000;
  std::vector<int> values(count), sums(count);
  for (unsigned i = 0; i < count; ++i) values[i] = static_cast<int>(i * 31 % 100);

  const brook::Stream<int> stream(1, &count);
  stream.read(values.data());
  const brook::Stream<int> result = scan(stream, count);
  result.write(sums.data());

  std::printf("The last of %u running sums is %d.\n", count, sums.back());
  std::partial_sum(values.begin(), values.end(), values.begin());
  return verdict(result, sums == values);
}
