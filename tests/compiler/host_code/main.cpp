#include "built/own.h"
#include "own.h"

float sumOfHelpers(float value);
float forHostToo(float x);
float amplified(float value);
int ownOffset();
int sumsOfComments();

#define EXPECT(condition) \
  if (!(condition)) return printf("FAIL: %s\n", #condition)

int main() {
  EXPECT(sumOfHelpers(2) == 21 * 2);
  EXPECT(forHostToo(5) == 5);
  EXPECT(amplified(2) == 26);
  EXPECT(ownOffset() == 100);
  EXPECT(sumsOfComments() == 2 * 654321);

  EXPECT(sizeof(Packed) == 5);
  Packed packed[] = {{1, 20}, {3, 40}};
  Result results[2];
  unsigned count = 2;
  brook::Stream<Packed> in(1, &count);
  brook::Stream<Result> out(1, &count);
  in.read(packed);
  unpack(in, out);
  out.write(results);
  EXPECT(results[0].sum == 121 && results[1].sum == 143);
}
