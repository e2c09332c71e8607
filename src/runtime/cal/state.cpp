#include "runtime/cal/state.h"

namespace brcc::cal {

CALuint newHandle() {
  static CALuint last = 0;  // Guarded by the library's mutex.
  if (last == UINT32_MAX) throw Failure(CAL_RESULT_ERROR, "there are no handles left");
  return ++last;
}

void Context::forgetFinished() {
  while (!unfinished_.empty() && device_->isFinished(unfinished_.front())) unfinished_.pop_front();
}

CALevent Context::addEvent(device::Ticket ticket) {
  forgetFinished();
  unfinished_.push_back(ticket);
  return ++lastEvent_;
}

bool Context::isDone(CALevent event) {
  if (event == 0 || event > lastEvent_)
    throw Failure(CAL_RESULT_BAD_HANDLE, "{} is not an event of this context", event);
  forgetFinished();
  return lastEvent_ - event >= unfinished_.size();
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
