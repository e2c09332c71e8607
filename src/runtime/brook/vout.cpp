#include "runtime/brook/vout.h"

#include <algorithm>
#include <cstring>
#include <limits>

#include "runtime/brook/map.h"
#include "runtime/brook/services.h"
#include "runtime/brook/technique.h"
#include "runtime/brook/transfer.h"

namespace brcc::runtime {
namespace {

struct Threads {
  BaseDevice* device = nullptr;
  unsigned rank = 0;
  Extent shape{};
};

/// Those of an ordinary output or, failing that, the largest size of any input in each dimension.
Threads threadsOf(Call& call) {
  Threads threads;
  for (const Argument& argument : call.arguments()) {
    const Region& region = argument.region;
    if (argument.role == Role::Output && !argument.isVout)
      return {argument.stream->device, region.rank(), region.shape};
    if (argument.role != Role::Input) continue;
    threads.device = argument.stream->device;
    threads.rank = std::max(threads.rank, region.rank());
    std::ranges::transform(threads.shape, region.shape, threads.shape.begin(), std::ranges::max);
  }
  if (threads.device == nullptr) throw Failure(brook::BR_ERROR_KERNEL, "a kernel with vout needs an input stream");
  return threads;
}

template <class Real>
void fillWithInfinity(Bytes& bytes) {
  const Real infinity = std::numeric_limits<Real>::infinity();
  for (std::size_t i = 0; i < bytes.size(); i += sizeof infinity) std::memcpy(&bytes[i], &infinity, sizeof infinity);
}

/// Fields that cannot hold infinity keep their zeros.
void fillWithSentinels(const Region& region) {
  const std::vector<Field>& fields = region.storage->type().fields;
  for (unsigned field = 0; field < fields.size(); ++field) {
    if (region.isEmpty() || !fields[field].isReal()) continue;
    Bytes sentinels(countOf(region.shape) * fields[field].format.bytes());
    fields[field].scalarBytes() == sizeof(double) ? fillWithInfinity<double>(sentinels)
                                                  : fillWithInfinity<float>(sentinels);
    uploadField(sentinels, region, field);
  }
}

/// One parameter, which is two arguments: where each thread's next element goes, and the elements.
class Vout {
public:
  Vout(Argument& positions, Argument& elements, const Threads& threads)
      : elements_(elements),
        threads_(threads),
        type_(elements.region.storage->type()),
        positions_(makeStream(*threads.device, ElementType(brook::BR_FORMAT_UINT_1), threads.rank, threads.shape)),
        packed_(makeStream(*threads.device, type_, 1, {0, 1, 1, 1})) {
    positions.region = positions_.impl()->region();
    elements.region = packed_.impl()->region();
  }

  void makeRoom(Call& call) {
    const std::uint32_t count = turnCountsIntoStarts(positions_);
    shape_ = threads_.shape;
    shape_[threads_.rank - 1] = 1;
    shape_[threads_.rank - 1] = count == 0 ? 0 : (count - 1) / countOf(shape_) + 1;
    if (!isCountable(shape_))
      throw Failure(brook::BR_ERROR_NOT_SUPPORTED, "more than {} elements are pushed to {}", maxElements,
                    call.nameOf(elements_));

    const std::uint32_t length = countOf(shape_);
    packed_ = makeStream(*threads_.device, type_, 1, {length, 1, 1, 1});
    const Region& whole = packed_.impl()->region();
    elements_.region = whole.part({}, {count, 1, 1, 1});
    fillWithSentinels(whole.part({count}, {length - count, 1, 1, 1}));
  }

  void handOver() const {
    StreamImpl& stream = *elements_.stream;
    stream.allocate(*threads_.device, type_, threads_.rank, shape_);
    copyRun(packed_.impl()->region(), stream.elements, countOf(shape_));
  }

private:
  Argument& elements_;
  const Threads& threads_;
  ElementType type_;
  brook::StreamData positions_, packed_;
  Extent shape_{};
};

/// Leaves the call's arguments, and every stream but the positions, as they were.
void countPushes(Call& call, const brook::ArgumentInfo* info) {
  const std::vector<Argument> arguments(call.arguments().begin(), call.arguments().end());
  // A kernel that reads its scatters stores to them while it counts, too.
  const std::span<const brook::PassData> passes = call.descriptor().passes();
  const bool storesToScatters = !passes.empty() && !passes.front().scatters.empty();
  const bool isSource = runsAsSource(call.find(Role::Output)->region.storage->device());
  for (Argument& argument : call.arguments()) {
    const bool isStored = isSource || (argument.role == Role::Scatter && storesToScatters);
    if (argument.isWritten() && !argument.isVout && isStored) call.substituteCopy(argument);
  }
  call.isCountingPushes = true;
  runMap(call, info);
  call.isCountingPushes = false;
  std::ranges::copy(arguments, call.arguments().begin());
}

}  // namespace

void runWithVout(Call& call, const brook::ArgumentInfo* info) {
  const Threads threads = threadsOf(call);
  const std::span<Argument> arguments = call.arguments();
  std::vector<Vout> vouts;
  for (std::size_t i = 0; i < arguments.size(); ++i)
    if (arguments[i].isVout && arguments[i].role == Role::Output)
      vouts.emplace_back(arguments[i], arguments[i + 1], threads);

  countPushes(call, info);
  for (Vout& vout : vouts) vout.makeRoom(call);
  runMap(call, info);
  for (const Vout& vout : vouts) vout.handOver();
}

}  // namespace brcc::runtime
