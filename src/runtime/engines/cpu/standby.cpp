#include "runtime/engines/cpu/standby.h"

#include <atomic>
#include <span>
#include <thread>
#include <utility>
#include <vector>

#include "runtime/device/label.h"

#if defined(__x86_64__)
#include <xmmintrin.h>
#endif

namespace brcc::cpu {
namespace {

/// Longer than the host's work between two steps mostly is. oneTBB's own threads look for tasks about as long.
constexpr std::chrono::microseconds longestWait{100};

/// False if it has not happened within a few microseconds. The core is then offered to other threads, since the one
/// that is waited for may need it.
bool spinUntil(auto hasHappened) {
  constexpr unsigned spins = 256;
  for (unsigned spin = 0; spin < spins; ++spin) {
    if (hasHappened()) return true;
#if defined(__x86_64__)
    _mm_pause();
#else
    asm volatile("yield");
#endif
  }
  std::this_thread::yield();
  return false;
}

}  // namespace

struct alignas(64) Standby::Seat {
  enum State : std::uint8_t { Idle, Offered, Running };

  /// Only one thread gets an offer.
  void runIfOffered(unsigned part) {
    State expected = Offered;
    if (state.load(std::memory_order_relaxed) != Offered || !state.compare_exchange_strong(expected, Running)) return;
    run(part);
    state.store(Idle, std::memory_order_release);
  }

  void run(unsigned part) noexcept {
    try {
      time = work(part);
    } catch (...) {
      failure = std::current_exception();
    }
  }

  std::atomic<State> state = Idle;
  std::atomic<bool> hasTask = false;
  float time = 0;
  Work work;
  std::exception_ptr failure;
};

struct Standby::Seats {
  void serve(unsigned part) {
    Seat& seat = byPart[part];
    const auto isOffered = [&] { return seat.state.load(std::memory_order_relaxed) == Seat::Offered; };
    for (std::optional<device::Clock::time_point> deadline; leaves == 0;) {
      if (spinUntil([&] { return isOffered() || leaves != 0; })) {
        seat.runIfOffered(part);
        deadline.reset();
      } else if (!deadline) {
        deadline = device::Clock::now() + longestWait;
      } else if (device::Clock::now() > *deadline) {
        break;
      }
    }
    seat.hasTask = false;
  }

  std::vector<Seat> byPart;  ///< The first is the launching thread's.
  std::atomic<unsigned> leaves = 0;
  alignas(64) std::atomic<bool> areInUse = false;
};

Standby::Standby(tbb::task_arena& arena, unsigned threads) : arena_(arena), seats_(std::make_shared<Seats>()) {
  seats_->byPart = std::vector<Seat>(threads);
}

std::optional<float> Standby::run(unsigned parts, Work work) {
  if (seats_->leaves != 0) return std::nullopt;
  std::vector<Seat>& seats = seats_->byPart;
  for (unsigned part = 1; part < parts; ++part) {
    if (seats[part].hasTask || seats[part].hasTask.exchange(true)) continue;
    arena_.enqueue([all = seats_, part] { all->serve(part); });
  }
  if (seats_->areInUse.exchange(true, std::memory_order_acquire)) return std::nullopt;
  for (unsigned part = 0; part < parts; ++part) {
    seats[part].work = work;
    seats[part].state.store(Seat::Offered, std::memory_order_release);
  }
  for (unsigned part = 0; part < parts; ++part) seats[part].runIfOffered(part);

  float time = 0;
  std::exception_ptr failure;
  for (Seat& seat : std::span(seats).first(parts)) {
    while (!spinUntil([&] { return seat.state.load(std::memory_order_acquire) == Seat::Idle; })) continue;
    time += seat.time;
    if (seat.failure) failure = std::exchange(seat.failure, nullptr);
  }
  seats_->areInUse.store(false, std::memory_order_release);
  if (failure) std::rethrow_exception(failure);
  return time;
}

Standby::Leave::Leave(Standby& standby) : standby_(standby) { ++standby_.seats_->leaves; }
Standby::Leave::~Leave() { --standby_.seats_->leaves; }

}  // namespace brcc::cpu
