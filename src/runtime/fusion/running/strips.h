// Which rows of a batch's launches each core runs, and in what order. batch.h explains the terms.
#pragma once

#include <algorithm>
#include <cstdint>
#include <span>

namespace brcc::fusion {

struct Strips {
  /// The greatest lag with which seams do not meet.
  std::uint32_t longestLag() const { return (std::max(rows / unit / count, 1U) - 1) / 2 * unit; }
  std::uint32_t border(std::uint64_t strip) const {
    return strip == count ? rows : strip * (rows / unit) / count * unit;
  }

  /// These two call `run(launch, begin, end)`, never with an empty range.
  void runStrip(std::uint32_t strip, std::span<const std::uint32_t> lags, auto run) const {
    const std::uint32_t top = border(strip), bottom = border(strip + 1);
    for (std::uint32_t done = top, front = 0; done != bottom; done = front) {
      front = bottom - done < 2 * bandRows ? bottom : done + bandRows;
      for (std::size_t launch = 0; launch < lags.size(); ++launch) {
        const std::uint32_t lag = lags[launch], first = std::max(done, top + 2 * lag);
        if (first < front) run(launch, first - lag, front - lag);
      }
    }
  }
  /// The one that follows the strip.
  void runSeam(std::uint32_t strip, std::span<const std::uint32_t> lags, auto run) const {
    const std::uint32_t middle = border(strip + 1);
    for (std::size_t launch = 0; launch < lags.size(); ++launch) {
      if (lags[launch] == 0) continue;
      run(launch, middle - lags[launch], std::min(middle + lags[launch], rows));
      if (middle == rows) run(launch, 0U, lags[launch]);
    }
  }

  std::uint32_t rows = 0, count = 1;
  std::uint32_t unit = 1;  ///< Lags, bands and the borders between strips are multiples of this.
  std::uint32_t bandRows = 1;
};

}  // namespace brcc::fusion
