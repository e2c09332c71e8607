#include "runtime/cal/progress_calls.h"

#include <algorithm>
#include <cstring>
#include <utility>

#include "runtime/cal/state.h"

namespace brcc::cal {
namespace {

/// Other threads can make calls meanwhile. Devices outlive the state.
CALresult waitFor(CALcontext context, auto ticketIn) {
  device::Device* device = nullptr;
  device::Ticket ticket = 0;
  const CALresult result = withState([&](State& state) {
    ticket = ticketIn(state.contexts[context]);
    device = &state.contexts[context].device();
  });
  return result != CAL_RESULT_OK ? result : lastError().guard([&] { device->wait(ticket); });
}

std::byte* atomicCounter(Resource& counters, CALuint index) {
  if (index >= counters.layout().width) throw Failure(CAL_RESULT_INVALID_PARAMETER, "there is no counter {}", index);
  return counters.hostContents() + index * sizeof(CALuint);
}

}  // namespace

CALresult waitForEvents(CALcontext context, CALevent* events, CALuint count, CALuint) {
  return waitFor(context, [&](Context& owner) {
    // Programs also pass the 0 of an event that they never started.
    const CALevent latest = count != 0 ? std::ranges::max(std::span(&required(events), count)) : 0;
    return latest != 0 ? owner.ticketOf(latest) : 0;
  });
}

CALresult createCounter(CALcounter* counter, CALcontext context, CALcountertype type) {
  return create(counter, [&](State& state) {
    if (type != CAL_COUNTER_IDLE && type != CAL_COUNTER_INPUT_CACHE_HIT_RATE)
      throw Failure(CAL_RESULT_INVALID_PARAMETER, "there is no such type of counter");
    return state.contexts[context].counters.add({type});
  });
}

CALresult destroyCounter(CALcontext context, CALcounter counter) {
  return withState([&](State& state) { state.contexts[context].counters.remove(counter); });
}

CALresult beginCounter(CALcontext context, CALcounter counter) {
  return withState([&](State& state) {
    Context& owner = state.contexts[context];
    Counter& begun = owner.counters[counter];
    if (begun.start) throw Failure(CAL_RESULT_ALREADY, "the counter has already been begun");
    begun.start.emplace(Clock::now(), owner.busyTime());
  });
}

CALresult endCounter(CALcontext context, CALcounter counter) {
  const CALresult waited = waitFor(context, [](Context& owner) { return owner.lastTicket(); });
  if (waited != CAL_RESULT_OK) return waited;
  return withState([&](State& state) {
    Context& owner = state.contexts[context];
    Counter& ended = owner.counters[counter];
    if (!ended.start) throw Failure(CAL_RESULT_ERROR, "the counter has not been begun");
    const auto [time, busyTime] = *std::exchange(ended.start, std::nullopt);
    const std::chrono::duration<float> busy = owner.busyTime() - busyTime;
    ended.result = ended.type == CAL_COUNTER_IDLE ? std::max(0.0F, 1 - busy / (Clock::now() - time)) : 0;
  });
}

CALresult getCounter(CALfloat* result, CALcontext context, CALcounter counter) {
  return create(result, [&](State& state) {
    const std::optional<float>& fraction = state.contexts[context].counters[counter].result;
    if (!fraction) throw Failure(CAL_RESULT_ERROR, "the counter has not been ended");
    return *fraction;
  });
}

CALresult readAtomicCounter(CALdevice device, CALuint index, CALuint* value) {
  return withState([&](State& state) {
    std::memcpy(&cleared(value), atomicCounter(state.atomicCountersOf(*state.devices[device]), index), sizeof *value);
  });
}

CALresult writeAtomicCounter(CALdevice device, CALuint index, CALuint value) {
  return withState([&](State& state) {
    Resource& counters = state.atomicCountersOf(*state.devices[device]);
    std::memcpy(atomicCounter(counters, index), &value, sizeof value);
    counters.publish();
  });
}

}  // namespace brcc::cal
