#include "brookgenfiles/kernels.h"
#include "first/kernels.h"
#include "second/kernels.h"

int main() {
  unsigned count = 1;
  int value = 7;
  brook::Stream<int> stream(1, &count);
  stream.read(&value);
  scale(stream, stream);
  shift(stream, stream);
  stream.write(&value);
  printf("%d%s\n", value, stream.errorLog());
}
