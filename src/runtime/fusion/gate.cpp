#include "runtime/fusion/gate.h"

#include <utility>

namespace brcc::fusion {
namespace {

constexpr unsigned passesBeforeClosing = 256;

thread_local bool isInside = false;

}  // namespace

Gate::Pass::Pass(Gate& gate) : gate_(gate), lock_(gate.mutex_, std::try_to_lock) {
  const bool hasMetAnother = !lock_.owns_lock();
  if (hasMetAnother) lock_.lock();
  if (hasMetAnother && !gate.isOpen_) {
    gate.isOpen_ = gate.settle_();
    gate.passesInARow_ = 0;
  }
  if (gate.isOpen_) {
    const std::thread::id self = std::this_thread::get_id();
    const bool isAlone = std::exchange(gate.lastThread_, self) == self && gate.inside_ == 0;
    gate.passesInARow_ = isAlone ? gate.passesInARow_ + 1 : 0;
    gate.isOpen_ = gate.passesInARow_ < passesBeforeClosing;
  }
  if (gate.isOpen_) {
    ++gate.inside_;
    lock_.unlock();
  }
  isInside = true;
}

Gate::Pass::~Pass() {
  isInside = false;
  if (!isExclusive()) --gate_.inside_;
}

bool Gate::isThisThreadInside() { return isInside; }

}  // namespace brcc::fusion
