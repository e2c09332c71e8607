#include "runtime/engines/gpu/session.h"

#include <fmt/format.h>

#include "runtime/device/fork.h"

namespace brcc::gpu {

void requireDriver() {
  if (device::ForkDelay::isInChild()) {
    throw device::Error(
        "a GPU's driver does not work in a process that was forked after its first use; fork earlier, or set "
        "BRT_RUNTIME=cpu");
  }
}

std::unique_ptr<DriverKernel> Session::build(const Translation& translation, device::Effort effort) const {
  const std::string key = fmt::format("{}\n{}\n{}\n{}", capabilities.info.name, capabilities.driver,
                                      translation.registers, translation.source);
  if (const auto binary = cache.find(key)) {
    if (std::unique_ptr<DriverKernel> kernel = driver->load(translation, *binary)) return kernel;
  }
  if (effort == device::Effort::OnlyFromCache) throw cache::NotCached();
  std::unique_ptr<DriverKernel> kernel = driver->build(translation);
  if (!cache.isEnabled() || translation.source.size() > capabilities.maxCachedSourceBytes) return kernel;
  if (const std::string binary = kernel->binary(); !binary.empty()) cache.store(key, binary);
  return kernel;
}

void DeviceBuffer::forgetContents() {
  if (!needsClearing_.load(std::memory_order_acquire) || device::ForkDelay::isInChild()) return;
  // Another thread may be queuing the clearing, which must not land after the caller's work.
  const std::scoped_lock lock(clearing_);
  needsClearing_ = false;
}

void DeviceBuffer::clear() {
  requireDriver();
  const std::scoped_lock lock(clearing_);
  if (!needsClearing_) return;
  session_.queue.submit({{memory_.get(), Use::Write}},
                        [driver = session_.driver.get(), handle = memory_->handle(), bytes = inWholeVectors(size_)] {
                          driver->clear(handle, bytes);
                          return SharedEvent();
                        });
  needsClearing_ = false;
}

}  // namespace brcc::gpu
