// The algorithms of ../kernels/kernels.br in ISPC. Each function does the elements, rows or groups in [begin, end).

export void saxpy(uniform int begin, uniform int end, uniform float a, const uniform float x[], const uniform float y[],
                  uniform float result[]) {
    foreach (i = begin ... end) result[i] = a * x[i] + y[i];
}

export void difference(uniform int begin, uniform int end, uniform int count, const uniform float x[],
                       uniform float result[]) {
    foreach (i = begin ... min(end, count - 1)) result[i] = x[i + 1] - x[i];
    if (end == count) result[count - 1] = 0;
}

export void advance(uniform int begin, uniform int end, uniform float step, uniform float position[],
                    uniform float velocity[], uniform float result[]) {
    for (uniform int i = 4 * begin; i < 4 * end; i += 4 * programCount) {
        float x, y, z, w, vx, vy, vz, vw;
        aos_to_soa4(&position[i], &x, &y, &z, &w);
        aos_to_soa4(&velocity[i], &vx, &vy, &vz, &vw);
        soa_to_aos4(x + step * vx, y + step * vy, z + step * vz, sqrt(vx * vx + vy * vy + vz * vz), &result[i]);
    }
}

#define BLUR_ROW(row, left, right) (row[left] + 2.0f * row[x] + row[right])
#define BLUR(left, right) \
    (BLUR_ROW(above, left, right) + 2.0f * BLUR_ROW(level, left, right) + BLUR_ROW(below, left, right)) * 0.0625f

export void blur(uniform int begin, uniform int end, uniform int width, uniform int height, const uniform float image[],
                 uniform float result[]) {
    for (uniform int y = begin; y < end; y++) {
        const uniform float* uniform above = image + max(y - 1, 0) * width;
        const uniform float* uniform level = image + y * width;
        const uniform float* uniform below = image + min(y + 1, height - 1) * width;
        uniform float* uniform row = result + y * width;
        foreach (x = 1 ... width - 1) row[x] = BLUR(x - 1, x + 1);
        for (uniform int x = 0; x < width; x += width - 1) row[x] = BLUR(max(x - 1, 0), min(x + 1, width - 1));
    }
}

#define CONVOLVE(column)                                                                      \
    float sum = 0;                                                                            \
    for (uniform int dy = -radius; dy <= radius; dy++) {                                      \
        const uniform float* uniform row = image + clamp(y + dy, 0, height - 1) * width;      \
        const uniform float* uniform weight = weights + (dy + radius) * (2 * radius + 1) + radius; \
        for (uniform int dx = -radius; dx <= radius; dx++) sum += row[column] * weight[dx];   \
    }                                                                                         \
    result[y * width + x] = sum

export void convolve(uniform int begin, uniform int end, uniform int width, uniform int height, uniform int radius,
                     const uniform float image[], const uniform float weights[], uniform float result[]) {
    for (uniform int y = begin; y < end; y++) {
        foreach (x = radius ... width - radius) { CONVOLVE(x + dx); }
        foreach (edge = 0 ... 2 * radius) {
            int x = edge < radius ? edge : width - 2 * radius + edge;
            CONVOLVE(clamp(x + dx, 0, width - 1));
        }
    }
}

export void lookup(uniform int begin, uniform int end, const uniform int index[], const uniform float table[],
                   uniform float result[]) {
    foreach (i = begin ... end) result[i] = table[index[i]];
}

export void mandelbrot(uniform int begin, uniform int end, uniform int width, uniform float scale, uniform int limit,
                       uniform int result[]) {
    for (uniform int row = begin; row < end; row++) {
        foreach (column = 0 ... width) {
            float cx = column * scale - 2.0f;
            uniform float cy = row * scale - 1.25f;
            float x = 0, y = 0;
            int i;
            for (i = 0; i < limit; i++) {
                float xx = x * x, yy = y * y;
                if (xx + yy > 4.0f) break;
                unmasked {
                    y = 2.0f * x * y + cy;
                    x = xx - yy + cx;
                }
            }
            result[row * width + column] = i;
        }
    }
}

export void nbody(uniform int begin, uniform int end, uniform int count, uniform float bodies[], uniform float result[]) {
    for (uniform int i = 4 * begin; i < 4 * end; i += 4 * programCount) {
        float x, y, z, mass, sx = 0, sy = 0, sz = 0;
        aos_to_soa4(&bodies[i], &x, &y, &z, &mass);
        for (const uniform float* uniform other = bodies; other != bodies + 4 * count; other += 4) {
            float dx = other[0] - x, dy = other[1] - y, dz = other[2] - z;
            float inverse = rsqrt(dx * dx + dy * dy + dz * dz + 0.01f);
            float pull = other[3] * inverse * inverse * inverse;
            sx += dx * pull;
            sy += dy * pull;
            sz += dz * pull;
        }
        soa_to_aos4(sx, sy, sz, 0, &result[i]);
    }
}

export void multiply(uniform int begin, uniform int end, uniform int size, const uniform float a[], const uniform float b[],
                     uniform float result[]) {
    for (uniform int y = begin; y < end; y++) {
        foreach (x = 0 ... size) {
            float sum = 0;
            for (uniform int k = 0; k < size; k++) sum += a[y * size + k] * b[k * size + x];
            result[y * size + x] = sum;
        }
    }
}

static inline float normalDistribution(float d) {
    float k = 1.0f / (1.0f + 0.2316419f * abs(d));
    float series = k * (0.31938153f + k * (-0.356563782f + k * (1.781477937f + k * (-1.821255978f + k * 1.330274429f))));
    float tail = 0.39894228f * exp(-0.5f * d * d) * series;
    return select(d > 0.0f, 1.0f - tail, tail);
}

export void blackScholes(uniform int begin, uniform int end, const uniform float price[], const uniform float years[],
                         uniform float result[]) {
    foreach (i = begin ... end) {
        float spread = 0.3f * sqrt(years[i]);
        float d = (log(price[i]) + 0.065f * years[i]) / spread;
        result[i] = price[i] * normalDistribution(d) - exp(-0.02f * years[i]) * normalDistribution(d - spread);
    }
}

export void waves(uniform int begin, uniform int end, uniform int count, const uniform float phase[], uniform float result[]) {
    foreach (i = begin ... end) {
        float sum = 0;
        for (uniform int k = 1; k <= count; k++) sum += sin(phase[i] * k) * cos(phase[i] + k);
        result[i] = sum;
    }
}

export void hash(uniform int begin, uniform int end, uniform int rounds, const uniform uint32 keys[], uniform uint32 result[]) {
    foreach (i = begin ... end) {
        uint32 key = keys[i];
        uint32 h = key;
        for (uniform int round = 0; round < rounds; round++) {
            h = (h ^ (h >> 16)) * 0x85EBCA6Bu;
            h = (h ^ (h >> 13)) * 0xC2B2AE35u;
            h = (h << 7 | h >> 25) + key;
        }
        result[i] = h;
    }
}

export void logistic(uniform int begin, uniform int end, uniform int steps, const uniform double start[], uniform double result[]) {
    foreach (i = begin ... end) {
        double x = start[i];
        for (uniform int step = 0; step < steps; step++) x = 3.7d * x * (1.0d - x);
        result[i] = x;
    }
}

export uniform float sum(uniform int begin, uniform int end, const uniform float x[]) {
    float a = 0, b = 0, c = 0, d = 0;
    for (const uniform float* uniform next = x + begin; next != x + end; next += 4 * programCount) {
        a += next[programIndex];
        b += next[programIndex + programCount];
        c += next[programIndex + 2 * programCount];
        d += next[programIndex + 3 * programCount];
    }
    return reduce_add(a + b + (c + d));
}

// Zeros before the sums stand in for a test, and two arrays for a second barrier.
export void scan(uniform int begin, uniform int end, const uniform float x[], uniform float result[]) {
    uniform float sums[2][128 + 256];
    foreach (t = 0 ... 128) sums[0][t] = sums[1][t] = 0;
    for (uniform int first = begin; first < end; first += 256) {
        uniform float* uniform from = &sums[0][128];
        uniform float* uniform to = &sums[1][128];
        foreach (t = 0 ... 256) from[t] = x[first + t];
        for (uniform int distance = 1; distance < 128; distance *= 2) {
            foreach (t = 0 ... 256) to[t] = from[t] + from[t - distance];
            uniform float* uniform written = to;
            to = from;
            from = written;
        }
        foreach (t = 0 ... 256) result[first + t] = from[t] + from[t - 128];
    }
}
