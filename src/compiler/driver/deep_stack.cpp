#include "compiler/driver/deep_stack.h"

#include <cfenv>
#include <exception>
#include <utility>
// This one needs <utility> first.
#include <llvm/Support/thread.h>

#include "core/support/limits.h"

namespace brcc::driver {

void withDeepStack(const std::function<void()>& work) {
  std::exception_ptr failure;
  llvm::thread(std::optional<unsigned>(limits::stackBytes), [&] {
    // Windows starts a thread with the precision of `long double` cut to 53 bits.
    std::fesetenv(FE_DFL_ENV);
    try {
      work();
    } catch (...) {
      failure = std::current_exception();
    }
  }).join();
  if (failure) std::rethrow_exception(failure);
}

}  // namespace brcc::driver
