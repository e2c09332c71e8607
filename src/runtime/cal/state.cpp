#include "runtime/cal/state.h"

namespace brcc::cal {
namespace {

/// An image has no name, so its text stands for it.
device::Label labelOf(std::string_view text) {
  return {fmt::format("shader_{:08x}", static_cast<std::uint32_t>(std::hash<std::string_view>()(text)))};
}

}  // namespace

CALuint newHandle() {
  static CALuint last = 0;  // Guarded by the library's mutex.
  if (last == UINT32_MAX) throw Failure(CAL_RESULT_ERROR, "there are no handles left");
  return ++last;
}

Module::Module(device::Device& device, std::string_view text) : device_(&device), shader_(text), label_(labelOf(text)) {
  if (!shader().hasVariableGroup) programs_[shader().groupShape()] = device.load(shader_, label_);
}

device::Program& Module::programFor(const std::array<std::uint32_t, 3>& group) {
  std::unique_ptr<device::Program>& program = programs_[shader().hasVariableGroup ? group : shader().groupShape()];
  if (program) return *program;
  il::Program fixed = shader();
  fixed.hasVariableGroup = false;
  fixed.threadsPerGroup = group[0] * group[1] * group[2];
  fixed.groupHeight = group[1];
  fixed.groupDepth = group[2];
  program = device_->load(lift::Module(std::move(fixed)), label_);
  return *program;
}

void Context::forgetFinished() {
  if (unfinished_.empty()) return;
  while (!unfinished_.empty() && device_->isFinished(unfinished_.front())) unfinished_.pop_front();
  if (unfinished_.empty()) busyBefore_ += Clock::now() - busySince_;
}

CALevent Context::addEvent(device::Ticket ticket, Clock::time_point start) {
  if (unfinished_.empty()) busySince_ = start;
  unfinished_.push_back(ticket);
  forgetFinished();
  return ++lastEvent_;
}

bool Context::isDone(CALevent event) {
  if (event == 0 || event > lastEvent_)
    throw Failure(CAL_RESULT_BAD_HANDLE, "{} is not an event of this context", event);
  forgetFinished();
  return lastEvent_ - event >= unfinished_.size();
}

device::Ticket Context::ticketOf(CALevent event) {
  return isDone(event) ? 0 : *std::max_element(unfinished_.begin(), unfinished_.end() - (lastEvent_ - event));
}

Clock::duration Context::busyTime() {
  forgetFinished();
  return busyBefore_ + (unfinished_.empty() ? Clock::duration() : Clock::now() - busySince_);
}

Resource& State::atomicCountersOf(device::Device& device) {
  const Layout layout{CAL_MAX_ATOMIC_COUNTER, 1, CAL_MAX_ATOMIC_COUNTER, ElementFormat(CAL_FORMAT_UNSIGNED_INT32_1)};
  return atomicCounters.try_emplace(&device, std::vector{&device}, layout, nullptr).first->second;
}

Library& Library::instance() {
  static auto* library = new Library;
  return *library;
}

LastError& lastError() {
  thread_local LastError error;
  return error;
}

}  // namespace brcc::cal
