#include <algorithm>
#include <vector>

#include "../verdict.h"
#include "histogram.h"

int main() {
  const int width = 320, height = 200;
  std::vector<uchar> pixels(width * height), equalized(pixels.size());
  for (size_t i = 0; i < pixels.size(); ++i) pixels[i] = static_cast<uchar>(60 + i % width * (i / width) % 90);

  const auto image = brook::Stream<uchar>::wrap(pixels.data(), {width, height});
  const auto result = brook::Stream<uchar>::wrap(equalized.data(), {width, height});
  const brook::Stream<uint> bins(256);
  histogram(image, bins);
  total.scan(bins, bins);
  equalize(image, bins, result);

  std::vector<uchar> sorted = pixels;
  std::sort(sorted.begin(), sorted.end());
  bool isRight = true;
  for (size_t i = 0; i < pixels.size(); ++i) {
    const size_t darker = std::upper_bound(sorted.begin(), sorted.end(), pixels[i]) - sorted.begin();
    isRight &= equalized[i] == 255 * darker / pixels.size();
  }
  std::printf("Levels from %d to %d now reach %d.\n", sorted.front(), sorted.back(),
              *std::max_element(equalized.begin(), equalized.end()));
  return verdict(result, isRight);
}
