#include "runtime/engines/cpu/planes/vector_buffer.h"

#include <cstring>
#include <thread>
#include <typeinfo>

#include "runtime/device/fork.h"
#include "runtime/engines/cpu/planes/transposition.h"

namespace brcc::cpu {
namespace {

constexpr std::uint32_t changing = 1U << 31;
/// Planes that are packed again after fewer passes than this have not paid for themselves.
constexpr float passesThatPay = 64;

/// How many forks this process is from the first.
std::uint32_t generation = (system::onFork(nullptr, nullptr, [] { ++generation; }), 0);

/// Undoes a `tryToEnter`, also if memory runs short.
struct Leave {
  ~Leave() { users -= amount; }

  std::atomic<std::uint64_t>& users;
  std::uint32_t amount;
};

}  // namespace

VectorBuffer::VectorBuffer(std::size_t bytes) : memory_(bytes, HostBuffer::Contents::Zeros, transpositionSlack) {}

VectorBuffer* VectorBuffer::from(device::Buffer* buffer) {
  // Only this module makes them, so the names of the types need not be compared.
  return buffer != nullptr && &typeid(*buffer) == &typeid(VectorBuffer) ? static_cast<VectorBuffer*>(buffer) : nullptr;
}

std::byte* VectorBuffer::hostData() {
  std::byte* data = memory_.hostData();
  ++hostUsers_;
  if (!isPinned()) pack();
  return data;
}

void VectorBuffer::pin() {
  ++hostUsers_;
  pack();
  isPinned_ = true;
}

bool VectorBuffer::suits(const device::View& view) {
  const device::Format format = view.format;
  if (format.channel != device::Channel::Word || format.lanes == 1 || view.countsChannels) return false;
  if (std::uint8_t none = 0; lanes_ == 0) lanes_.compare_exchange_strong(none, format.lanes);
  return lanes_ == format.lanes && view.byteOffset % format.bytes() == 0 && size() % format.bytes() == 0;
}

void VectorBuffer::addPasses(float share) {
  // A count that another core's overwrites only delays the change.
  const float passes = passes_.load(std::memory_order_relaxed);
  if (!isPlanar_ || passes < passesThatPay) passes_.store(passes + share, std::memory_order_relaxed);
}

bool VectorBuffer::tryToEnter(std::uint32_t amount) {
  const std::uint64_t nobody = std::uint64_t{generation} << 32;
  std::uint64_t seen = users_.load(std::memory_order_relaxed), users = 0;
  do {
    users = seen >> 32 == generation ? seen : nobody;
    if (amount == changing ? users != nobody : (users & changing) != 0) return false;
  } while (!users_.compare_exchange_weak(seen, users + amount));
  return true;
}

void VectorBuffer::hold() {
  while (!tryToEnter(1)) std::this_thread::yield();
}

void VectorBuffer::changeLayout() {
  const device::ForkDelay delay;
  (isPlanar_ ? packPlanes : makePlanes)(memory_.hostData(), size() / 4 / lanes_, lanes_);
  isPlanar_ = !isPlanar_;
}

void VectorBuffer::tryToMakePlanes() {
  if (isPlanar_ || hostUsers_ != 0 || !tryToEnter(changing)) return;
  const Leave leave{users_, changing};
  // `hostData` counts itself before it looks for a change, so one of the two notices the other.
  if (isPlanar_ || hostUsers_ != 0) return;
  changeLayout();
  passes_ = 0;
}

bool VectorBuffer::tryToPack() {
  // Planes that are just being made are waited for.
  hold();
  release();
  if (isPlanar_) {
    if (!tryToEnter(changing)) return false;
    const Leave leave{users_, changing};
    if (!isPlanar_) return true;
    changeLayout();
    if (passes_ < passesThatPay) patience_ = 4 * patience_;
  }
  passes_.store(0, std::memory_order_relaxed);
  return true;
}

void VectorBuffer::pack() {
  constexpr std::chrono::microseconds pause{50};
  while (!tryToPack()) std::this_thread::sleep_for(pause);
}

std::unique_ptr<device::Buffer> VectorBuffer::packedCopy() {
  auto copy = std::make_unique<HostBuffer>(size(), HostBuffer::Contents::Any, transpositionSlack);
  hold();
  const Leave leave{users_, 1};
  std::memcpy(copy->hostData(), memory_.hostData(), size() + transpositionSlack);
  if (isPlanar_) packPlanes(copy->hostData(), size() / 4 / lanes_, lanes_);
  return copy;
}

void VectorBuffer::packIfHostWaits() {
  if (isPlanar_ && hostUsers_ != 0) pack();
}

std::byte* VectorBuffer::plane(unsigned lane) {
  return memory_.hostData() + (lane == 0 ? 0 : lane * planeBytesFor(size() / 4 / lanes_));
}

}  // namespace brcc::cpu
