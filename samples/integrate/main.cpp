#include <cmath>

#include "../verdict.h"
#include "integrate.h"

int main() {
  const unsigned strips = 10000;
  const double reach = 8;  // Beyond it, exp(-x * x) is far below a double's precision.
  const brook::Stream<double> areas(1, &strips);
  strip_area(-reach, 2 * reach / strips, areas);
  double integral = 0;
  add_up(areas, integral);

  const double pi = integral * integral;
  std::printf("pi = %.14f\n", pi);
  return verdict(areas, std::abs(pi - std::acos(-1.0)) < 1e-13);
}
