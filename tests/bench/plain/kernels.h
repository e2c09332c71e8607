// The kernels of ordinary.br as plain loops. Whoever includes this defines `BODY`, which marks a loop's body;
// `forEach`, which runs it over one, two or three dimensions; `copyBytes`; and `sumRows` and `sumColumns`.
#pragma once

#include <cmath>
#include <map>

#include "bench/kernels/peer.h"

namespace bench::plain {

template <class T, int Lanes>
struct alignas(sizeof(T) * Lanes) Vector {
  T lanes[Lanes];
};
using Float2 = Vector<float, 2>;
using Float4 = Vector<float, 4>;
using Int4 = Vector<int, 4>;
using Byte = unsigned char;
using Byte4 = Vector<Byte, 4>;

BODY inline int least(int a, int b) { return a < b ? a : b; }
BODY inline int most(int a, int b) { return a > b ? a : b; }
BODY inline int clamp(int index, int size) { return least(most(index, 0), size - 1); }

inline void sparseProduct(const Call& c) {
  const int *start = c[0], *column = c[1];
  const double *value = c[2], *x = c[3];
  double* y = c[4];
  forEach(c[4].width, [=] BODY(int i) {
    double total = 0;
    for (int j = start[i]; j < start[i + 1]; ++j) total += value[j] * x[column[j]];
    y[i] = total;
  });
}

template <bool IsTriangular>
void matrixProduct(const Call& c) {
  const float *a = c[0], *x = c[1];
  float* y = c[2];
  const int n = c[0].width;
  forEach(c[2].width, [=] BODY(int i) {
    float total = 0;
    for (int j = 0; j < (IsTriangular ? i + 1 : n); ++j) total += a[i * n + j] * x[j];
    y[i] = total;
  });
}

inline void heat(const Call& c) {
  const double* u = c[0];
  double* o = c[1];
  const int n = c[0].width;
  forEach(c.count, n, n, [=] BODY(int x, int y, int z) {
    const int row = (z * n + y) * n;
    o[row + x] = u[row + most(x - 1, 0)] + u[row + least(x + 1, n - 1)] + u[(z * n + most(y - 1, 0)) * n + x] +
                 u[(z * n + least(y + 1, n - 1)) * n + x] + u[(most(z - 1, 0) * n + y) * n + x] +
                 u[(least(z + 1, n - 1) * n + y) * n + x];
  });
}

/// Each element of b serves 2^Shift of a.
template <int Shift>
void add(const Call& c) {
  const float *a = c[0], *b = c[1];
  float* o = c[2];
  forEach(c[2].count(), [=] BODY(int i) { o[i] = a[i] + b[Shift == 31 ? 0 : i >> Shift]; });
}

inline void nudge(const Call& c) {
  Float4* p = c[0];
  forEach(c.count, [=] BODY(int i) { p[i].lanes[0] += 1; });
}

inline void accumulate(const Call& c) {
  float *q = c[0], *p = c[1];
  forEach(c[0].width, [=] BODY(int i) { p[i] += q[i]++; });
}

inline void invert(const Call& c) {
  const Byte* colours = c[0];
  Byte* o = c[1];
  forEach(c[1].width, [=] BODY(int i) {
    for (int lane = 0; lane < 3; ++lane) o[3 * i + lane] = ~colours[3 * i + lane];
  });
}

inline void lookUp(const Call& c) {
  const float *table = c[0], *a = c[1];
  float* o = c[2];
  forEach(c[2].width, [=] BODY(int i) { o[i] = table[static_cast<int>(a[i])]; });
}

inline void shift(const Call& c) {
  float *old = c[0], *g = c[1];
  copyBytes(old, g + 1, c.count * sizeof(float));
  forEach(c.count, [=] BODY(int i) { g[i] = old[i]; });
}

inline void countRows(const Call& c) {
  const Byte* values = c[0];
  unsigned* bins = c[1];
  const int n = c[0].width;
  forEach(c[0].height, [=] BODY(int row) {
    for (int j = 0; j < n; ++j) bins[row * 256 + values[row * n + j]] += 1;
  });
}

inline void permute(const Call& c) {
  const int* place = c[0];
  const float* a = c[1];
  float* o = c[2];
  forEach(c[0].width, [=] BODY(int i) { o[place[i]] = a[i]; });
}

inline void flip(const Call& c) {
  const float* a = c[0];
  float* o = c[1];
  const int n = c[0].width;
  forEach(n, n, [=] BODY(int x, int y) { o[y * n + x] = a[x * n + y]; });
}

inline void search(const Call& c) {
  const float *sorted = c[0], *key = c[1];
  int* place = c[2];
  const int n = c[0].width;
  forEach(c[1].width, [=] BODY(int i) {
    int low = 0, high = n;
    while (low < high) {
      const int middle = (low + high) / 2;
      if (sorted[middle] < key[i]) {
        low = middle + 1;
      } else {
        high = middle;
      }
    }
    place[i] = low;
  });
}

inline void collatz(const Call& c) {
  const unsigned* start = c[0];
  int* o = c[1];
  forEach(c[0].width, [=] BODY(int i) {
    int steps = 0;
    for (unsigned n = start[i]; n > 1; ++steps) n = n % 2 == 0 ? n / 2 : 3 * n + 1;
    o[i] = steps;
  });
}

inline void commonDivisor(const Call& c) {
  const int *a = c[0], *b = c[1];
  int* o = c[2];
  forEach(c[0].width, [=] BODY(int i) {
    int x = a[i], y = b[i];
    while (y != 0) {
      const int rest = x % y;
      x = y;
      y = rest;
    }
    o[i] = x;
  });
}

inline void leastFactor(const Call& c) {
  const unsigned* numbers = c[0];
  unsigned* o = c[1];
  forEach(c[0].width, [=] BODY(int i) {
    const unsigned n = numbers[i];
    unsigned d = 2;
    while (d * d <= n && n % d != 0) ++d;
    o[i] = d * d <= n ? d : n;
  });
}

inline void editDistance(const Call& c) {
  const Byte *words = c[0], *query = c[1];
  int* o = c[2];
  forEach(c[2].width, [=] BODY(int word) {
    int row[17];
    for (int j = 0; j <= 16; ++j) row[j] = j;
    for (int i = 0; i < 16; ++i) {
      int diagonal = row[0];
      row[0] = i + 1;
      for (int j = 0; j < 16; ++j) {
        const int changed = diagonal + (words[word * 16 + i] != query[j]);
        diagonal = row[j + 1];
        row[j + 1] = least(changed, least(row[j], diagonal) + 1);
      }
    }
    o[word] = row[16];
  });
}

inline void median(const Call& c) {
  const float* image = c[0];
  float* o = c[1];
  const int size = c[0].width;
  forEach(size, size, [=] BODY(int x, int y) {
    float sorted[9];
    for (int n = 0; n < 9; ++n) {
      const float next = image[clamp(y + n / 3 - 1, size) * size + clamp(x + n % 3 - 1, size)];
      int j = n;
      for (; j > 0 && sorted[j - 1] > next; --j) sorted[j] = sorted[j - 1];
      sorted[j] = next;
    }
    o[y * size + x] = sorted[4];
  });
}

inline void commonest(const Call& c) {
  const Byte* values = c[0];
  int* o = c[1];
  const int n = c[0].width;
  forEach(c[1].width, [=] BODY(int i) {
    int counts[256] = {0};
    int best = 0;
    for (int j = 0; j < n; ++j) best = most(best, ++counts[values[i * n + j]]);
    o[i] = best;
  });
}

inline void firstHit(const Call& c) {
  const Float4 *spheres = c[0], *points = c[1];
  int* o = c[2];
  const int n = c[0].width;
  forEach(c[1].width, [=] BODY(int i) {
    const Float4 point = points[i];
    int hit = 0;
    for (; hit < n; ++hit) {
      const Float4 sphere = spheres[hit];
      const float x = sphere.lanes[0] - point.lanes[0], y = sphere.lanes[1] - point.lanes[1];
      const float z = sphere.lanes[2] - point.lanes[2];
      if (x * x + y * y + z * z < 0.01F * sphere.lanes[3]) break;
    }
    o[i] = hit;
  });
}

inline void classify(const Call& c) {
  const Int4* tree = c[0];
  const int* features = c[1];
  int* o = c[2];
  const int n = c[1].width;
  forEach(c[2].width, [=] BODY(int i) {
    int at = 0;
    for (Int4 node = tree[0]; node.lanes[0] >= 0; node = tree[at])
      at = features[i * n + node.lanes[0]] < node.lanes[1] ? node.lanes[2] : node.lanes[3];
    o[i] = at;
  });
}

inline void findRoot(const Call& c) {
  const int* parent = c[0];
  int* o = c[1];
  forEach(c[1].width, [=] BODY(int i) {
    int at = i;
    while (parent[at] != at) at = parent[at];
    o[i] = at;
  });
}

inline void turn(const Call& c) {
  const float* image = c[0];
  float* o = c[1];
  const int n = c[0].width;
  forEach(n, n, [=] BODY(int column, int row) {
    const float x = 0.75F * column + 0.5F * row, y = 0.75F * row - 0.5F * column + 256;
    const int left = static_cast<int>(floorf(x)), top = static_cast<int>(floorf(y));
    const float u = x - left, v = y - top;
    const int x0 = clamp(left, n), x1 = clamp(left + 1, n), y0 = clamp(top, n) * n, y1 = clamp(top + 1, n) * n;
    o[row * n + column] =
        (image[y0 + x0] * (1 - u) + image[y0 + x1] * u) * (1 - v) + (image[y1 + x0] * (1 - u) + image[y1 + x1] * u) * v;
  });
}

inline void life(const Call& c) {
  const Byte* cells = c[0];
  Byte* o = c[1];
  const int n = c[0].width;
  forEach(n, n, [=] BODY(int x, int y) {
    const int left = (x + n - 1) % n, right = (x + 1) % n;
    const int up = (y + n - 1) % n * n, down = (y + 1) % n * n, row = y * n;
    const int around = cells[up + left] + cells[up + x] + cells[up + right] + cells[row + left] + cells[row + right] +
                       cells[down + left] + cells[down + x] + cells[down + right];
    o[row + x] = around == 3 || (around == 2 && cells[row + x] != 0);
  });
}

inline void checksum(const Call& c) {
  const Byte* bytes = c[0];
  const unsigned* table = c[1];
  unsigned* o = c[2];
  const int n = c.count;
  forEach(c[2].width, [=] BODY(int i) {
    unsigned crc = ~0U;
    for (int j = 0; j < n; ++j) crc = table[(crc ^ bytes[i * n + j]) & 255] ^ (crc >> 8);
    o[i] = crc;
  });
}

inline void runningSums(const Call& c) {
  const float* a = c[0];
  float* o = c[1];
  const int n = c[0].width;
  forEach(c[0].height, [=] BODY(int i) {
    float total = 0;
    for (int j = 0; j < n; ++j) o[i * n + j] = total += a[i * n + j];
  });
}

inline void interpret(const Call& c) {
  const Byte* code = c[0];
  unsigned* o = c[1];
  const int n = c[0].width;
  forEach(c[1].width, [=] BODY(int i) {
    unsigned a = 1, b = 2;
    for (int j = 0; j < n; ++j) {
      switch (code[i * n + j]) {
        case 0: a += b; break;
        case 1: b ^= a; break;
        case 2: a *= 31; break;
        case 3: b += 7; break;
        case 4: a = a >> 3 | a << 29; break;
        case 5: b = b * b + 1; break;
        case 6: a -= b >> 1; break;
        default: a = ~a; break;
      }
    }
    o[i] = a + b;
  });
}

inline void nearest(const Call& c) {
  const int *points = c[0], *centres = c[1];
  int* o = c[2];
  const int count = c[1].height, dimensions = c[1].width;
  forEach(c[2].width, [=] BODY(int i) {
    int shortest = 0x7fffffff, best = 0;
    for (int centre = 0; centre < count; ++centre) {
      int distance = 0;
      for (int d = 0; d < dimensions; ++d)
        distance += abs(points[i * dimensions + d] - centres[centre * dimensions + d]);
      if (distance >= shortest) continue;
      shortest = distance;
      best = centre;
    }
    o[i] = best;
  });
}

inline void halve(const Call& c) {
  const Byte4* image = c[0];
  Byte4* o = c[1];
  const int n = c[1].width;
  forEach(n, n, [=] BODY(int x, int y) {
    const int top = 4 * y * n + 2 * x, bottom = top + 2 * n;
    const Byte4 a = image[top], b = image[top + 1], d = image[bottom], e = image[bottom + 1];
    Byte4 mean;
    for (int i = 0; i < 4; ++i) mean.lanes[i] = (a.lanes[i] + b.lanes[i] + d.lanes[i] + e.lanes[i]) / 4;
    o[y * n + x] = mean;
  });
}

inline void neighbourForces(const Call& c) {
  const int* neighbours = c[0];
  const Float4* bodies = c[1];
  Float4* o = c[2];
  const int n = c[0].width;
  forEach(c[2].width, [=] BODY(int i) {
    const Float4 own = bodies[i];
    Float4 force{};
    for (int j = 0; j < n; ++j) {
      Float4 d = bodies[neighbours[i * n + j]];
      for (int k = 0; k < 4; ++k) d.lanes[k] -= own.lanes[k];
      const float scale = 1 / (d.lanes[0] * d.lanes[0] + d.lanes[1] * d.lanes[1] + d.lanes[2] * d.lanes[2] + 0.01F);
      for (int k = 0; k < 4; ++k) force.lanes[k] += d.lanes[k] * scale;
    }
    o[i] = force;
  });
}

inline void matchLength(const Call& c) {
  const Byte *text = c[0], *pattern = c[1];
  int* o = c[2];
  const int n = c[1].width;
  forEach(c[2].width, [=] BODY(int i) {
    int length = 0;
    while (length < n && text[i + length] == pattern[length]) ++length;
    o[i] = length;
  });
}

inline void butterfly(const Call& c) {
  const Float2* a = c[0];
  Float2* o = c[1];
  const int span = c.count;
  forEach(c[1].width, [=] BODY(int i) {
    const Float2 own = a[i], other = a[i ^ span];
    Float2 result;
    for (int k = 0; k < 2; ++k)
      result.lanes[k] = (i & span) == 0 ? own.lanes[k] + other.lanes[k] : other.lanes[k] - own.lanes[k];
    o[i] = result;
  });
}

inline void smooth(const Call& c) {
  const float* a = c[0];
  float* o = c[1];
  const int width = c[0].width, height = c[0].height;
  forEach(width, height, [=] BODY(int x, int y) {
    o[y * width + x] = a[most(y - 1, 0) * width + x] + a[least(y + 1, height - 1) * width + x] +
                       a[y * width + most(x - 1, 0)] + a[y * width + least(x + 1, width - 1)];
  });
}

inline void run(const Call& call) {
  static const std::map<std::string_view, void (*)(const Call&)> kernels = {
      {"copy", [](const Call& c) { copyBytes(c[1].data, c[0].data, c[0].bytes); }},
      {"upload", [](const Call& c) { copyBytes(c[0].data, c[0].host, c[0].bytes); }},
      {"download", [](const Call& c) { copyBytes(c[0].host, c[0].data, c[0].bytes); }},
      {"sum_rows", [](const Call& c) { sumRows(c[0], c[1], c[0].width, c[0].height); }},
      {"sum_columns", [](const Call& c) { sumColumns(c[0], c[1], c[0].width, c[0].height); }},
      {"sparse_product", sparseProduct},
      {"dense_product", matrixProduct<false>},
      {"triangular_product", matrixProduct<true>},
      {"heat", heat},
      {"add", add<0>},
      {"add_half", add<1>},
      {"add_one", add<31>},
      {"nudge", nudge},
      {"accumulate", accumulate},
      {"invert", invert},
      {"look_up", lookUp},
      {"shift", shift},
      {"count_rows", countRows},
      {"permute", permute},
      {"flip", flip},
      {"search", search},
      {"collatz", collatz},
      {"common_divisor", commonDivisor},
      {"least_factor", leastFactor},
      {"edit_distance", editDistance},
      {"median", median},
      {"commonest", commonest},
      {"first_hit", firstHit},
      {"classify", classify},
      {"find_root", findRoot},
      {"turn", turn},
      {"life", life},
      {"checksum", checksum},
      {"running_sums", runningSums},
      {"interpret", interpret},
      {"nearest", nearest},
      {"halve", halve},
      {"neighbour_forces", neighbourForces},
      {"match_length", matchLength},
      {"butterfly", butterfly},
      {"smooth", smooth},
  };
  kernels.at(call.kernel)(call);
}

}  // namespace bench::plain
