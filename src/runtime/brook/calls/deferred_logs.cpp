#include "runtime/brook/calls/deferred_logs.h"

#include <algorithm>

#include "runtime/brook/calls/kernel_log.h"
#include "runtime/brook/streams/strided_copies.h"
#include "runtime/brook/streams/transfer.h"
#include "runtime/device/messages.h"

namespace brcc::runtime {
namespace {

namespace log = signature::log;

/// A log has 32 MiB, so a batch starts with few, and doubles each time that it fills.
constexpr std::uint32_t fewestLogs = 2, mostLogs = 16;
/// A batch takes at most this part of the device's memory.
constexpr std::uint64_t partOfMemory = 64;
/// Rows are a multiple of this, so that the kernels of a program can share a batch.
constexpr std::uint32_t rowUnit = 1024;

struct Slot {
  brook::StreamData batch;
  std::uint32_t row;

  brook::StreamData log() const {
    brook::StreamData made(nullptr);
    made.impl()->descendFrom(*batch.impl(), brook::BR_ERROR_KERNEL);
    const Region& all = batch.impl()->region();
    made.impl()->elements = all.part({0, row}, {all.shape[0], 1, 1, 1}).flattened();
    return made;
  }
};

Region countsOf(const brook::StreamData& batch) {
  const Region& all = batch.impl()->region();
  return all.part({}, {log::parts, all.shape[1], 1, 1});
}

class DeferredLogs {
public:
  /// Null if the call must wait after all.
  std::optional<Slot> reserve(BaseDevice& device, std::uint32_t words) {
    const std::scoped_lock lock(mutex_);
    if (hasExited_) return std::nullopt;
    if (next_) {
      const StreamImpl& batch = *next_->batch.impl();
      const bool isFull = next_->row == batch.elements.shape[1];
      if (isFull) logsInBatch_ = std::min(2 * logsInBatch_, mostLogs);
      if (isFull || batch.device != &device || batch.elements.shape[0] < words) next_.reset();
    }
    if (!next_) {
      print();
      next_ = startBatch(device, (words / rowUnit + 1) * rowUnit);
    }
    return next_ ? std::optional<Slot>({next_->batch, next_->row++}) : std::nullopt;
  }

  void add(const Slot& slot, KernelLog log) {
    const std::scoped_lock lock(mutex_);
    logs_.emplace_back(slot, std::move(log));
    hasLogs_ = true;
  }

  /// Its own downloads come here again, and find none.
  void print() {
    if (!hasLogs_) return;
    const std::scoped_lock lock(mutex_);
    if (logs_.empty()) return;
    next_.reset();
    const StreamImpl* downloaded = nullptr;
    std::array<std::array<std::uint32_t, log::parts>, mostLogs> counts{};
    for (const auto& [slot, log] : std::exchange(logs_, {})) {
      try {
        if (slot.batch.impl() != downloaded) fetch(countsOf(slot.batch), counts.data());
        downloaded = slot.batch.impl();
        log.print(counts[slot.row]);
      } catch (const std::exception& cause) {
        log.note(fmt::format("anything that it printed is lost: {}", cause.what()));
      }
    }
    hasLogs_ = false;
  }

  /// The exit may be holding a thread that has the lock.
  void printAtExit() {
    const std::unique_lock lock(mutex_, std::try_to_lock);
    hasExited_ = true;
    if (lock) print();
  }

private:
  /// A driver takes far longer to copy rows that lie apart than a kernel does. But an exit must not compile one.
  void fetch(const Region& rows, void* target) const {
    std::optional<OwnedRegion> together;
    if (!hasExited_) copyByKernel(rows, together.emplace(rows, rows.rank, rows.shape).region);
    const Region& source = together ? together->region : rows;
    startDownload(source, target);
    finishIntact(*source.storage);
  }

  std::optional<Slot> startBatch(BaseDevice& device, std::uint32_t words) const try {
    const device::DeviceInfo& info = device.device.info();
    const std::uint64_t room = std::min(info.memoryBytes / partOfMemory, info.maxBufferBytes) / (4ULL * words);
    const std::uint32_t rows = std::clamp<std::uint64_t>(room, fewestLogs, logsInBatch_);
    const brook::StreamData batch =
        makeStream(device, ElementType(brook::BR_FORMAT_UINT_1), 2, {words, rows, 1, 1}, Storage::Kind::Scratch);
    constexpr std::uint32_t zero = 0;
    fill(countsOf(batch), &zero);
    return Slot{batch, 0};
  } catch (const device::Error&) {
    return std::nullopt;  // One log may still fit.
  }

  std::recursive_mutex mutex_;
  std::optional<Slot> next_;
  std::uint32_t logsInBatch_ = fewestLogs;
  std::vector<std::pair<Slot, KernelLog>> logs_;
  /// It stays set while they are being printed, so that another thread waits for that.
  std::atomic<bool> hasLogs_ = false;
  std::atomic<bool> hasExited_ = false;
};

/// Never destroyed, since streams with static storage may outlive it. A forked child leaves its parent's logs alone.
DeferredLogs& deferredLogs = []() -> DeferredLogs& {
  static auto* const logs = new DeferredLogs;
  system::onFork(nullptr, nullptr, [] { std::construct_at(logs); });
  device::beforeExit([] { logs->printAtExit(); });
  return *logs;
}();

/// A failed assertion is an error of the call. A `vout`, and the program's own memory, show results when it returns.
bool mayDefer(Call& call, const BaseDevice& device) {
  const auto isShownAtOnce = [](const Argument& argument) {
    return argument.isVout || (argument.isWritten() && !argument.region.storage->isOnDevice());
  };
  const brook::KernelDescData& kernel = call.descriptor();
  return *kernel.wasSilent && device.device.info().hasCommandQueue &&
         std::ranges::none_of(kernel.messages, [](const auto& entry) { return entry.second.isAssertion; }) &&
         std::ranges::none_of(call.arguments(), isShownAtOnce);
}

}  // namespace

void runWithLog(Call& call, const std::function<Box()>& run) {
  const auto stream =
      std::ranges::find_if(call.arguments(), [](const Argument& each) { return each.isStream() && !each.isVout; });
  if (stream == call.arguments().end()) throw Failure(brook::BR_ERROR_KERNEL, "the kernel has no stream to run over");
  BaseDevice& device = *stream->stream->device;
  const signature::Messages& messages = call.descriptor().messages;
  const std::optional<Slot> slot =
      mayDefer(call, device) ? deferredLogs.reserve(device, KernelLog::wordsFor(messages)) : std::nullopt;
  KernelLog log(call, slot ? slot->log() : KernelLog::emptyLog(device, messages));
  const Box domain = run();
  if (slot) return deferredLogs.add(*slot, std::move(log));
  printDeferredLogs();
  log.report(call, domain);
}

void printDeferredLogs() { deferredLogs.print(); }

}  // namespace brcc::runtime
