#include "runtime/brook/streams/byte_shuffle.h"

#include <algorithm>
#include <cstring>
#include <numeric>

#if defined(__x86_64__)
#include <immintrin.h>
#else
#include <arm_neon.h>
#endif

namespace brcc::runtime {

void ByteShuffle::move(const Place& from, const Place& to) {
  constexpr std::uint8_t noByte = 0x80;
  const std::size_t size = vectorBytes();
  const auto vectorOf = [&](const Place& byte) { return Place{byte.array, byte.offset & ~(size - 1)}; };
  auto target = std::ranges::find(targets_, vectorOf(to), &Target::place);
  if (target == targets_.end()) target = targets_.insert(target, {vectorOf(to)});
  auto pick = std::ranges::find(target->picks, vectorOf(from), &Pick::source);
  if (pick == target->picks.end()) {
    pick = target->picks.insert(pick, {.source = vectorOf(from)});
    pick->bytes.fill(noByte);
  }
  pick->bytes[to.offset & (size - 1)] = from.offset & (size - 1);
}

namespace {

#if defined(__x86_64__)

struct Ssse3Vector {
  [[gnu::target("ssse3")]] void take(const std::byte* source, const std::uint8_t* picked) {
    bytes |= _mm_shuffle_epi8(_mm_loadu_si128(reinterpret_cast<const __m128i*>(source)),
                              _mm_load_si128(reinterpret_cast<const __m128i*>(picked)));
  }
  void stream(std::byte* target) const { _mm_stream_si128(reinterpret_cast<__m128i*>(target), bytes); }

  __m128i bytes;
};

struct Avx512Vector {
  [[gnu::target("avx512bw,avx512vbmi")]] void take(const std::byte* source, const std::uint8_t* picked) {
    const __m512i indices = _mm512_load_si512(picked);
    bytes = _mm512_mask_permutexvar_epi8(bytes, ~_mm512_movepi8_mask(indices), indices, _mm512_loadu_si512(source));
  }
  [[gnu::target("avx512f")]] void stream(std::byte* target) const {
    _mm512_stream_si512(reinterpret_cast<__m512i*>(target), bytes);
  }

  __m512i bytes;
};

#else

struct NeonVector {
  void take(const std::byte* source, const std::uint8_t* picked) {
    bytes = vqtbx1q_u8(bytes, vld1q_u8(reinterpret_cast<const std::uint8_t*>(source)), vld1q_u8(picked));
  }
  void stream(std::byte* target) const { vst1q_u8(reinterpret_cast<std::uint8_t*>(target), bytes); }

  uint8x16_t bytes;
};

#endif

}  // namespace

class ByteShuffle::Runner {
public:
  /// Each pick's table is loaded once for this many blocks.
  static constexpr std::size_t together = 8;

  const ByteShuffle& shuffle;
  std::span<std::byte* const> arrays;
  std::size_t blocks;
  bool bypassesCache;

#if defined(__x86_64__)
  void runWidest() const {
    vectorBytes() == sizeof(Avx512Vector) ? withAvx512() : withSsse3();
    if (bypassesCache) _mm_sfence();
  }

private:
  [[gnu::target("ssse3"), gnu::flatten]] void withSsse3() const { run<Ssse3Vector>(); }
  [[gnu::target("avx512bw,avx512vbmi"), gnu::flatten]] void withAvx512() const { run<Avx512Vector>(); }
#else
  void runWidest() const { run<NeonVector>(); }

private:
#endif

  template <class Vector>
  void run() const {
    for (std::size_t block = 0; block < blocks; block += together) {
      for (const Target& target : shuffle.targets_) fill<Vector>(target, block, std::make_index_sequence<together>());
    }
  }

  template <class Vector, std::size_t... Blocks>
  void fill(const Target& target, std::size_t first, std::index_sequence<Blocks...>) const {
    std::array<Vector, together> vectors{};
    for (const Pick& pick : target.picks) {
      const std::size_t step = shuffle.blockBytes_[pick.source.array];
      const std::byte* source = arrays[pick.source.array] + first * step + pick.source.offset;
      (vectors[Blocks].take(source + Blocks * step, pick.bytes.data()), ...);
    }
    const std::size_t step = shuffle.blockBytes_[target.place.array];
    std::byte* start = arrays[target.place.array] + first * step + target.place.offset;
    if (bypassesCache) return (vectors[Blocks].stream(start + Blocks * step), ...);
    (std::memcpy(start + Blocks * step, &vectors[Blocks].bytes, sizeof(Vector)), ...);
  }
};

std::size_t ByteShuffle::vectorBytes() {
#if defined(__x86_64__)
  return __builtin_cpu_supports("avx512vbmi") ? sizeof(Avx512Vector)
         : __builtin_cpu_supports("ssse3")    ? sizeof(Ssse3Vector)
                                              : 0;
#else
  return sizeof(NeonVector);
#endif
}

std::size_t ByteShuffle::run(std::span<std::byte* const> arrays, std::size_t blocks) const {
  constexpr std::size_t beyondCache = 24 << 20;
  const bool isLarge = blocks * std::reduce(blockBytes_.begin(), blockBytes_.end()) >= beyondCache;
  // A line that bypasses the cache must be written whole.
  const auto fillsLine = [&](const Target& target) {
    return vectorBytes() == lineBytes && reinterpret_cast<std::uintptr_t>(arrays[target.place.array]) % lineBytes == 0;
  };
  const Runner runner{*this, arrays, blocks - blocks % Runner::together,
                      isLarge && std::ranges::all_of(targets_, fillsLine)};
  runner.runWidest();
  return runner.blocks;
}

}  // namespace brcc::runtime
