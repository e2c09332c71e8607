#include <vector>

#include "../verdict.h"
#include "matmul.h"

int main() {
  const unsigned rows = 96, inner = 64, columns = 128;
  std::vector<float> a(rows * inner), b(inner * columns), c(rows * columns);
  // Small whole numbers, so that the products are exact.
  for (unsigned i = 0; i < a.size(); ++i) a[i] = static_cast<float>(i * 7 % 11) - 5;
  for (unsigned i = 0; i < b.size(); ++i) b[i] = static_cast<float>(i * 5 % 13) - 6;

  // A stream's size is {width, height}, the reverse of how a kernel indexes it.
  const unsigned aSize[] = {inner, rows}, bSize[] = {columns, inner}, cSize[] = {columns, rows};
  const brook::Stream<float> aStream(2, aSize), bStream(2, bSize), cStream(2, cSize);
  aStream.read(a.data());
  bStream.read(b.data());
  multiply(inner, aStream, bStream, cStream);
  cStream.write(c.data());

  bool isRight = true;
  for (unsigned y = 0; y < rows; ++y) {
    for (unsigned x = 0; x < columns; ++x) {
      float sum = 0;
      for (unsigned k = 0; k < inner; ++k) sum += a[y * inner + k] * b[k * columns + x];
      isRight &= c[y * columns + x] == sum;
    }
  }
  std::printf("Multiplied %u x %u by %u x %u.\n", rows, inner, inner, columns);
  return verdict(cStream, isRight);
}
