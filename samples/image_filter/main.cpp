#include <algorithm>
#include <fstream>
#include <vector>

#include "../verdict.h"
#include "image_filter.h"

namespace {

const int width = 256, height = 192;
const int emboss[3][3] = {{-2, -1, 0}, {-1, 1, 1}, {0, 1, 2}};

std::vector<uchar3> drawRings() {
  std::vector<uchar3> image;
  for (int y = 0; y < height; ++y) {
    for (int x = 0; x < width; ++x) {
      const int dx = x - width / 2, dy = y - height / 2;
      const bool isRing = (dx * dx + dy * dy) / 700 % 2 == 0;
      image.emplace_back(x, y, isRing ? 220 : 60);
    }
  }
  return image;
}

int filtered(const std::vector<uchar3>& image, int x, int y, int channel) {
  int sum = 0;
  for (int dy = 0; dy < 3; ++dy) {
    for (int dx = 0; dx < 3; ++dx) {
      const int row = std::clamp(y + dy - 1, 0, height - 1), column = std::clamp(x + dx - 1, 0, width - 1);
      sum += emboss[dy][dx] * static_cast<const uchar*>(image[row * width + column])[channel];
    }
  }
  return std::clamp(sum, 0, 255);
}

}  // namespace

int main(int argc, char** argv) {
  const std::vector<uchar3> image = drawRings();
  std::vector<uchar3> result(image.size());
  const unsigned size[] = {width, height};
  const brook::Stream<uchar3> imageStream(2, size), resultStream(2, size);
  imageStream.read(image.data());
  convolve(emboss, 0, imageStream, resultStream);
  resultStream.write(result.data());

  const char* path = argc > 1 ? argv[1] : "embossed.ppm";
  std::ofstream file(path, std::ios::binary);
  file << "P6\n" << width << ' ' << height << "\n255\n";
  if (!file.write(reinterpret_cast<const char*>(result.data()), width * height * sizeof(uchar3)).flush()) {
    std::perror(path);
    return 1;
  }
  std::printf("Wrote %s.\n", path);

  bool isRight = true;
  for (int i = 0; i < width * height; ++i) {
    const int x = i % width, y = i / width;
    isRight &= result[i].x == filtered(image, x, y, 0) && result[i].y == filtered(image, x, y, 1) &&
               result[i].z == filtered(image, x, y, 2);
  }
  return verdict(resultStream, isRight);
}
