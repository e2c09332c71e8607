// The passes of fused_peer.h, each over the elements or, for a stencil, the rows from `begin` to `end`. Stencils keep
// their intermediate rows in small buffers, and only the two ends of a row are clamped.
struct Arrays {
  float *a, *b, *c, *d;
  int width, height;
  float k;
};

#define PASS(name) export uniform float name(uniform int begin, uniform int end, const uniform Arrays* uniform s)
#define EACH(i) foreach (i = begin ... end)

PASS(distance) {
  float sum = 0;
  EACH(i) sum += (s->a[i] - s->b[i]) * (s->a[i] - s->b[i]);
  return reduce_add(sum);
}

PASS(formula) {
  const float *uniform a = s->a, *uniform b = s->b;
  float* uniform c = s->c;
  EACH(i) {
    const float t = 2 * a[i] - 0.5f * b[i];
    c[i] = clamp(t * t, 0.25f, 2.0f);
  }
  return 0;
}

static inline float normal(float d) {
  const float k = 1.0f / (1.0f + 0.2316419f * abs(d));
  const float series =
      k * (0.31938153f + k * (-0.356563782f + k * (1.781477937f + k * (-1.821255978f + k * 1.330274429f))));
  const float tail = 0.39894228f * exp(-0.5f * d * d) * series;
  return d > 0 ? 1.0f - tail : tail;
}

PASS(price) {
  const uniform Arrays t = *s;
  EACH(i) {
    const float spot = t.a[i], strike = t.b[i], years = t.c[i], spread = 0.3f * sqrt(t.c[i]);
    const float d1 = (log(spot / strike) + 0.065f * years) / spread;
    t.d[i] = spot * normal(d1) - strike * exp(-0.02f * years) * normal(d1 - spread);
  }
  return 0;
}

PASS(squares) {
  float sum = 0;
  EACH(i) sum += s->a[i] * s->a[i];
  return reduce_add(sum);
}

PASS(scale) {
  const uniform Arrays t = *s;
  EACH(i) t.b[i] = t.k * t.a[i];
  return 0;
}

PASS(descend) {
  const uniform Arrays t = *s;
  float sum = 0;
  EACH(i) {
    t.c[i] += t.k * t.a[i];
    const float r = t.d[i] - t.k * t.b[i];
    t.d[i] = r;
    sum += r * r;
  }
  return reduce_add(sum);
}

#define ROW(array, y) (array + clamp(y, 0, t.height - 1) * t.width)
// Runs `body` for each x, with AT(offset) as the column beside it.
#define ALONG_ROW(reach, body)                                                    \
  foreach (x = reach ... t.width - reach) { const uniform bool inside = true; body } \
  foreach (x = 0 ... reach) { const uniform bool inside = false; body }              \
  foreach (x = t.width - reach ... t.width) { const uniform bool inside = false; body }
#define AT(row, offset) (inside ? row[x + offset] : row[clamp(x + offset, 0, t.width - 1)])
#define NEIGHBOURS (AT(own, -1) + AT(own, 1) + above[x] + below[x])

PASS(relax) {
  const uniform Arrays t = *s;
  float sum = 0;
  for (uniform int y = begin; y < end; y++) {
    const float *uniform above = ROW(t.a, y - 1), *uniform own = ROW(t.a, y), *uniform below = ROW(t.a, y + 1);
    float *uniform source = ROW(t.b, y), *uniform next = ROW(t.c, y);
    ALONG_ROW(1, const float u = 0.25f * (NEIGHBOURS + source[x]); next[x] = u; sum += (u - own[x]) * (u - own[x]);)
  }
  return reduce_add(sum);
}

PASS(wave) {
  const uniform Arrays t = *s;
  for (uniform int y = begin; y < end; y++) {
    const float *uniform above = ROW(t.a, y - 1), *uniform own = ROW(t.a, y), *uniform below = ROW(t.a, y + 1);
    float *uniform speed = ROW(t.b, y), *uniform next = ROW(t.c, y);
    ALONG_ROW(1, const float v = speed[x] + t.k * (NEIGHBOURS - 4 * own[x]); speed[x] = v; next[x] = own[x] + v;)
  }
  return 0;
}

#define MOST_WIDTH 4096
// Row y of a ring of `rows` buffers.
#define RING(ring, rows, y) ring[(y + 2 * rows) % rows]

PASS(direction) {
  const uniform Arrays t = *s;
  uniform float ring[3][MOST_WIDTH];
  float sum = 0;
  for (uniform int y = begin - 2; y < end; y++) {
    const float *uniform r = ROW(t.a, y + 1), *uniform p = ROW(t.b, y + 1);
    float *uniform above = RING(ring, 3, y - 1), *uniform own = RING(ring, 3, y), *uniform below = RING(ring, 3, y + 1);
    foreach (x = 0 ... t.width) below[x] = r[x] + t.k * p[x];
    if (y < begin) continue;
    float *uniform next = ROW(t.c, y), *uniform ap = ROW(t.d, y);
    ALONG_ROW(1, const float q = 4.0001f * own[x] - NEIGHBOURS; next[x] = own[x]; ap[x] = q; sum += q * own[x];)
  }
  return reduce_add(sum);
}

PASS(sharpen) {
  const uniform Arrays t = *s;
  uniform float ring[5][MOST_WIDTH];
  for (uniform int y = begin - 4; y < end; y++) {
    const float* uniform a = ROW(t.a, y + 2);
    float* uniform e = RING(ring, 5, y + 2);
    ALONG_ROW(2, e[x] = 0.0625f * (AT(a, -2) + AT(a, 2)) + 0.25f * (AT(a, -1) + AT(a, 1)) + 0.375f * a[x];)
    if (y < begin) continue;
    const float *uniform first = RING(ring, 5, y - 2), *uniform second = RING(ring, 5, y - 1),
                *uniform middle = RING(ring, 5, y), *uniform fourth = RING(ring, 5, y + 1), *uniform own = ROW(t.a, y);
    float* uniform result = ROW(t.b, y);
    foreach (x = 0 ... t.width) {
      const float blurred = 0.0625f * (first[x] + e[x]) + 0.25f * (second[x] + fourth[x]) + 0.375f * middle[x];
      result[x] = clamp(own[x] + 1.5f * (own[x] - blurred), 0.0f, 1.0f);
    }
  }
  return 0;
}

PASS(edges) {
  const uniform Arrays t = *s;
  uniform float grey[MOST_WIDTH], sums[3][MOST_WIDTH], blurred[3][MOST_WIDTH];
  for (uniform int y = begin - 4; y < end; y++) {
    const float* uniform colours = ROW(t.a, y + 2);
    foreach (x = 0 ... t.width) {
      const int colour = intbits(colours[x]);
      grey[x] = 0.299f * (colour & 255) + 0.587f * (colour >> 8 & 255) + 0.114f * (colour >> 16 & 255);
    }
    float* uniform sum = RING(sums, 3, y + 2);
    ALONG_ROW(1, sum[x] = AT(grey, -1) + grey[x] + AT(grey, 1);)
    if (y < begin - 2) continue;
    float* uniform newest = RING(blurred, 3, y + 1);
    foreach (x = 0 ... t.width) newest[x] = (sums[0][x] + sums[1][x] + sums[2][x]) * (1 / 9.0f);
    if (y < begin) continue;
    const float *uniform above = RING(blurred, 3, max(y - 1, 0)), *uniform own = RING(blurred, 3, y),
                *uniform below = RING(blurred, 3, min(y + 1, t.height - 1));
    float* uniform result = ROW(t.b, y);
    ALONG_ROW(1,
      const float across = AT(above, 1) + 2 * AT(own, 1) + AT(below, 1) - AT(above, -1) - 2 * AT(own, -1) - AT(below, -1);
      const float down = AT(below, -1) + 2 * below[x] + AT(below, 1) - AT(above, -1) - 2 * above[x] - AT(above, 1);
      result[x] = sqrt(across * across + down * down) > t.k ? 1.0f : 0.0f;)
  }
  return 0;
}
