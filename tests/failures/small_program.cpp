#include "failures/small_program.h"

#include <algorithm>
#include <cstdio>
#include <new>
#include <numeric>
#include <vector>

#include "kernels.h"

namespace brcc::failures {
namespace {

using Ints = std::vector<int>;
using Stream = brook::Stream<int>;

constexpr unsigned length = 300;
/// Enough for a transfer to go to the background.
constexpr unsigned largeLength = 1 << 18;

Ints tabulate(unsigned count, auto valueAt) {
  Ints values(count);
  for (int i = 0; i < static_cast<int>(count); ++i) values[i] = valueAt(i);
  return values;
}

Stream streamOf(const std::vector<unsigned>& shape) { return Stream(shape.size(), shape.data()); }

class SmallProgram {
public:
  Verdict run() {
    const Ints counting = tabulate(largeLength, [](int i) { return i; });
    const int factors[] = {2, 3};
    const auto scaled = [&](int i) { return i * factors[i & 1]; };

    const Stream large = streamOf({largeLength}), copied = streamOf({largeLength});
    const Stream a = streamOf({length}), b = streamOf({length}), c = streamOf({length}), sum = streamOf({1});
    large.read(counting.data(), "async");
    a.read(counting.data());
    scale(factors, a, b);
    reverse(length - 1, b, c);
    total(c, sum);
    copied.assign(large);
    scale(factors, a.domain(0, 2), a.domain(1, 5));

    const Stream plane = streamOf({3, 3}), corner = streamOf({2, 2}), untouched = streamOf({length});
    plane.domain(int2(1, 1), int2(3, 3)).read(&counting[1]);
    corner.assign(plane.domain(int2(0, 1), int2(2, 3)));

    const Ints expected = tabulate(length, scaled);
    judge("untouched", untouched, Ints(length));
    judge("sum", sum, {std::accumulate(expected.begin(), expected.end(), 0)});
    judge("c", c, {expected.rbegin(), expected.rend()});
    judge("b", b, expected);
    judge("a", a.domain(0, 6), {0, 0, 0, 2, 3, 5});
    judge("copied", copied, counting);
    judge("corner", corner, {0, 1, 0, 3});
    judge("plane", plane.domain(int2(0, 0), int2(2, 2)), {0, 0, 0, 1});
    for (const Stream& stream : {large, a, plane})
      if (stream.error() != brook::BR_NO_ERROR) worsen(Verdict::Reported);
    return verdict_;
  }

  Verdict worsen(Verdict verdict) { return verdict_ = std::max(verdict_, verdict); }

private:
  void judge(const char* name, const Stream& stream, const Ints& expected) {
    Ints actual(expected.size(), -1);
    stream.write(actual.data());
    if (stream.error() != brook::BR_NO_ERROR) {
      worsen(Verdict::Reported);
    } else if (actual != expected) {
      std::fprintf(stderr, "'%s' is wrong, and has no error\n", name);
      worsen(Verdict::SilentlyWrong);
    }
  }

  Verdict verdict_ = Verdict::Right;
};

}  // namespace

Verdict runSmallProgram() {
  SmallProgram program;
  try {
    return program.run();
  } catch (const std::bad_alloc&) {
    return program.worsen(Verdict::Reported);
  }
}

}  // namespace brcc::failures
