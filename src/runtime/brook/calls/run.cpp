#include "runtime/brook/calls/run.h"

#include <algorithm>

#include "runtime/brook/calls/deferred_logs.h"
#include "runtime/brook/calls/repeats.h"
#include "runtime/brook/calls/vout.h"
#include "runtime/brook/reductions/reduction.h"
#include "runtime/brook/reductions/scan.h"
#include "runtime/brook/streams/reservation.h"
#include "runtime/device/profile.h"

namespace brcc::runtime {
namespace {

void findRegions(Call& call) {
  for (Argument& argument : call.arguments()) {
    if (argument.isStream() ? argument.stream == nullptr : argument.array.data == nullptr)
      throw Failure(brook::BR_ERROR_INVALID_PARAMATER, "{} is a null pointer", call.nameOf(argument));
    if (!argument.isStream()) continue;
    if (!argument.stream->exists())
      throw Failure(brook::BR_ERROR_KERNEL, "{} is a stream whose declaration failed or gave no size",
                    call.nameOf(argument));
    argument.region = argument.stream->elements;
  }
}

void passOnErrors(Call& call) {
  for (const Argument& source : call.arguments()) {
    if (source.stream == nullptr || !source.stream->mayHaveErrors()) continue;
    // Nothing says whether a kernel reads its scatter, so it may.
    const bool mayBeRead = source.isRead() || source.role == Role::Scatter || call.readsOldContents(source);
    if (!mayBeRead) continue;
    for (const Argument& target : call.arguments())
      if (target.isWritten() && target.stream != nullptr && &target != &source)
        source.stream->passErrorsTo(*target.stream, brook::BR_ERROR_KERNEL);
  }
}

void refuseDomain(Call& call, const brook::ArgumentInfo* info) {
  if (info == nullptr || (info->startExecDomain == nullptr && info->domainDimension == nullptr)) return;
  // The stub goes on to copy its stream to the user's variable, which must be left alone.
  if (const Argument* variable = call.find(Role::ReduceToValue)) variable->stream->elements.shape[0] = 0;
  throw Failure(brook::BR_ERROR_DOMAIN, "a reduction or scan has no domain; to take a part, pass a sub-stream");
}

void attempt(Call& call, auto action) {
  passOnErrors(call);
  std::optional<profile::Call> profiled;
  if (profile::isOn()) profiled.emplace(call.descriptor().kernelName());
  try {
    findRegions(call);
    std::pmr::vector<const Region*> written(call.memory());
    for (const Argument& argument : call.arguments())
      if (argument.isWritten() && !argument.region.storage->wrapped().bytes.empty())
        written.push_back(&argument.region);
    const Reservation reservation(written);
    action();
  } catch (const std::exception& cause) {
    const std::shared_ptr<Report> report = call.reportOf(cause);
    for (const Argument& argument : call.arguments())
      if (argument.isWritten() && argument.stream != nullptr) argument.stream->fail(report->code(), report);
  }
}

}  // namespace

void run(Call& call, const brook::ArgumentInfo* info) {
  attempt(call, [&] {
    if (call.findResult() != nullptr) {
      refuseDomain(call, info);
      return runReduction(call);
    }
    const auto runThreads = [&] {
      return std::ranges::any_of(call.arguments(), &Argument::isVout) ? runWithVout(call, info)
                                                                      : runOrRepeatMap(call, info);
    };
    if (!call.descriptor().messages.empty()) return runWithLog(call, runThreads);
    runThreads();
  });
}

void runAsScan(Call& call, const void* first) {
  attempt(call, [&] { runScan(call, first); });
}

}  // namespace brcc::runtime
