#pragma once

#include <functional>

namespace brcc::driver {

/// Runs `work` on a stack that is deep enough for any input within the limits, and passes its exception on.
void withDeepStack(const std::function<void()>& work);

}  // namespace brcc::driver
