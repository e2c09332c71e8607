#include <cmath>
#include <vector>

#include "../verdict.h"
#include "conjugate_gradients.h"

namespace {

using Grid = brook::Stream<double>;

class Solver {
public:
  Solver(int width, int height) : size_(width, height) {}

  /// Gives the x whose Laplacian is `b`.
  Grid solve(const Grid& b) const {
    const Grid x = grid(), residual = grid(), direction = grid(), step = grid();
    residual.assign(b);
    direction.assign(b);
    double error = dot(residual, residual);
    const double goal = 1e-24 * error;
    for (size_t iteration = 0; iteration < b.size() && error > goal; ++iteration) {
      laplacian(direction, size_, step);
      const double alpha = error / dot(direction, step), before = error;
      axpy(alpha, direction, x, x);
      axpy(-alpha, step, residual, residual);
      error = dot(residual, residual);
      axpy(error / before, direction, residual, direction);
    }
    return x;
  }

private:
  Grid grid() const { return Grid({size_.x, size_.y}); }

  double dot(const Grid& x, const Grid& y) const {
    double sum = 0;
    multiply(x, y, products_);
    total(products_, sum);
    return sum;
  }

  int2 size_;
  Grid products_ = grid();
};

}  // namespace

int main() {
  const int width = 40, height = 30;
  const auto wanted = [&](int x, int y) {
    return (x + 1.0) * (width - x) * (y + 1) * (height - y) * std::cos(0.2 * x * y);
  };
  std::vector<double> source(width * height), solution(source.size());
  for (int y = 0; y < height; ++y)
    for (int x = 0; x < width; ++x)
      source[y * width + x] =
          4 * wanted(x, y) - wanted(x - 1, y) - wanted(x + 1, y) - wanted(x, y - 1) - wanted(x, y + 1);

  const Grid result = Solver(width, height).solve(Grid::wrap(source.data(), {width, height}));
  result.write(solution);

  double worst = 0;
  for (int i = 0; i < width * height; ++i) {
    const double error = std::abs(solution[i] - wanted(i % width, i / width));
    if (!(error <= worst)) worst = error;
  }
  std::printf("The largest error in %d unknowns is %.1e.\n", width * height, worst);
  return verdict(result, worst < 1e-4);
}
