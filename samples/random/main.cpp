#include <vector>

#include "../verdict.h"
#include "random.h"

namespace {

const unsigned groupSize = 64, threads = 4 * groupSize, rounds = 16;

/// Four numbers for each thread.
std::vector<unsigned> nextOnHost(std::vector<unsigned> states) {
  for (unsigned& x : states) {
    x ^= x << 13;
    x ^= x >> 17;
    x ^= x << 5;
  }
  std::vector<unsigned> next = states;
  for (unsigned thread = 0; thread < threads; ++thread) {
    const unsigned other = thread / groupSize * groupSize + (thread + 17) % groupSize;
    for (unsigned lane = 0; lane < 4; ++lane) next[4 * thread + lane] += states[4 * other + (lane + 1) % 4];
  }
  return next;
}

}  // namespace

int main() {
  std::vector<unsigned> states(4 * threads), numbers(4 * threads * rounds), expected;
  for (unsigned i = 0; i < states.size(); ++i) states[i] = 2654435761U * (i + 1);

  const unsigned count = threads * rounds;
  const brook::Stream<uint4> seeds(1, &threads), result(1, &count);
  seeds.read(states.data());
  // By default a kernel has a thread for each element of its output; here each thread writes several.
  make_numbers.domainSize(uint4(threads, 1, 1, 1));
  make_numbers(rounds, threads, seeds, result);
  result.write(numbers.data());

  for (unsigned round = 0; round < rounds; ++round) {
    states = nextOnHost(states);
    expected.insert(expected.end(), states.begin(), states.end());
  }
  std::printf("Made %zu numbers: %08x %08x %08x ...\n", numbers.size(), numbers[0], numbers[1], numbers[2]);
  return verdict(result, numbers == expected);
}
