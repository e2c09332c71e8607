#include "brook/Device.h"
#include "brook/brook.h"
#include "negate.h"

namespace {

unsigned count = 1;
Stream<float4> early(1, &count);

}  // namespace

int main() {
  float4 value(1, 2, 3, 4);
  streamRead(early, &value);
  negate_all(early, early);
  streamWrite(early, &value);
  printf("%g %s\n", value[3], early.errorLog());
  return value.w == -4 && static_cast<int>(fabs(value.x)) < INT_MAX ? EXIT_SUCCESS : EXIT_FAILURE;
}
