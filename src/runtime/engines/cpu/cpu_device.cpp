#include "runtime/engines/cpu/cpu_device.h"

#include <fmt/format.h>

#include <cstring>

#include "core/system/system.h"
#include "runtime/engines/cpu/codegen/compiler.h"
#include "runtime/engines/cpu/cpu_program.h"
#include "runtime/engines/cpu/host_buffer.h"
#include "runtime/engines/cpu/interruption.h"
#include "runtime/engines/cpu/planes/vector_buffer.h"

namespace brcc::cpu {
namespace {

using device::HostAccess;

/// A thread copies at least this much at a time.
constexpr std::size_t copyGrain = 2 << 20;

/// Also for a system that does not say.
constexpr std::size_t leastCoreCacheBytes = 256 << 10;

std::size_t lastLevelCacheBytes() {
  constexpr std::size_t typical = 8 << 20;
  constexpr std::size_t mostForOneProcess = 32 << 20;
  const std::size_t bytes = system::lastLevelCacheBytes();
  return bytes > 0 ? std::min(bytes, mostForOneProcess) : typical;
}

class WrappedBuffer final : public device::Buffer {
public:
  explicit WrappedBuffer(std::span<std::byte> memory) : memory_(memory) {}
  std::size_t size() const override { return memory_.size(); }
  std::byte* hostData() override { return memory_.data(); }

private:
  std::span<std::byte> memory_;
};

class CpuDevice final : public device::Device {
public:
  CpuDevice(const Target& target, unsigned threads, cache::DiskCache cache)
      : machine_{target, chosenLayout(), Workers(threads), std::move(cache), lastLevelCacheBytes()} {
    setUpLlvm();
    machine_.cache.tellIfRefused();
    const unsigned cores = machine_.workers.threads();
    info_.engine = "cpu";
    info_.name = fmt::format("{} ({}, {} thread{})", hostProcessor(), target.name, cores, cores == 1 ? "" : "s");
    info_.maxWidth = info_.maxHeight = lift::maxExtent;
    // The same on every machine, since it decides the order in which a reduction adds.
    info_.parallelThreads = 8192;
    info_.cores = cores;
    info_.coreCacheBytes = std::max(system::coreCacheBytes(), leastCoreCacheBytes);
    info_.sharedCacheBytes = machine_.cacheBytes;
    info_.wrapsHostMemory = true;
    info_.maxBufferBytes = info_.memoryBytes = system::physicalMemoryBytes();
  }

  const device::DeviceInfo& info() const override { return info_; }

  std::unique_ptr<device::Buffer> allocate(std::size_t bytes) override {
    if (bytes >= VectorBuffer::leastBytes || machine_.choice == Choice::Planes)
      return std::make_unique<VectorBuffer>(bytes);
    return std::make_unique<HostBuffer>(bytes, HostBuffer::Contents::Zeros);
  }
  std::unique_ptr<device::Buffer> allocateScratch(std::size_t bytes) override {
    return std::make_unique<HostBuffer>(bytes, HostBuffer::Contents::Any);
  }
  std::unique_ptr<device::Buffer> wrap(std::span<std::byte> memory) override {
    return std::make_unique<WrappedBuffer>(memory);
  }
  std::unique_ptr<device::Program> load(const lift::Module& module, const device::Label& label) override {
    return loadProgram(machine_, module, label);
  }

  device::Ticket upload(const void* source, device::Buffer& target, const device::Transfer& transfer) override {
    if (transfer.bytes() == target.size()) target.forgetContents();
    return move(static_cast<const std::byte*>(source), HostAccess(target).data(), transfer);
  }
  device::Ticket download(device::Buffer& source, void* target, const device::Transfer& transfer) override {
    return read(source, static_cast<std::byte*>(target), transfer);
  }
  device::Ticket copy(device::Buffer& source, device::Buffer& target, const device::Transfer& transfer) override {
    if (transfer.bytes() == target.size() && &source != &target) target.forgetContents();
    return read(source, HostAccess(target).data(), transfer);
  }

  void runTasks(std::uint32_t count, const std::function<void(std::uint32_t)>& task) override {
    const Schedule schedule{count, std::clamp(count, 1U, machine_.workers.threads()), 1};
    machine_.workers.run(schedule, [&](std::uint64_t begin, std::uint64_t end) {
      for (; begin != end; ++begin) task(begin);
    });
  }

  void setInterrupted(bool isInterrupted) override { cpu::setInterrupted(isInterrupted); }

  bool isFinished(device::Ticket /*ticket*/) override { return true; }
  void wait(device::Ticket /*ticket*/) override {}

private:
  /// It does not wait for another thread's kernel that reads the source's planes.
  device::Ticket read(device::Buffer& source, std::byte* target, const device::Transfer& transfer) {
    VectorBuffer* vectors = VectorBuffer::from(&source);
    const auto copy = vectors != nullptr && !vectors->tryToPack() ? vectors->packedCopy() : nullptr;
    return move(HostAccess(copy ? *copy : source).data(), target, transfer);
  }

  device::Ticket move(const std::byte* source, std::byte* target, const device::Transfer& transfer) {
    const std::size_t bytes = transfer.bytes();
    // Cut as launches are, so each core first touches the pages that it will work on.
    Schedule schedule =
        Schedule::of(bytes, 2 * Schedule::leastForByte, source == target ? 1 : machine_.workers.threads());
    schedule.chunk = std::max<std::uint64_t>(schedule.chunk, copyGrain);
    machine_.workers.run(schedule, [&](std::uint64_t begin, std::uint64_t end) {
      while (begin != end) {
        const std::size_t row = begin / transfer.rowBytes;
        const std::size_t column = begin % transfer.rowBytes;
        const std::size_t count = std::min(end - begin, transfer.rowBytes - column);
        std::memmove(target + transfer.targetOffset + row * transfer.targetPitch + column,
                     source + transfer.sourceOffset + row * transfer.sourcePitch + column, count);
        begin += count;
      }
    });
    return 0;
  }

  Machine machine_;
  device::DeviceInfo info_;
};

}  // namespace

std::unique_ptr<device::Device> openDevice(const Target& target, unsigned threads, cache::DiskCache cache) {
  return std::make_unique<CpuDevice>(target, threads, std::move(cache));
}

}  // namespace brcc::cpu
