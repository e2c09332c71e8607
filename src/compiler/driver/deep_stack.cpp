#include "compiler/driver/deep_stack.h"

#include <cfenv>
#include <exception>
#include <utility>
// This one needs <utility> first.
#include <llvm/Support/Compiler.h>
#include <llvm/Support/thread.h>

#include "core/support/limits.h"
#include "core/system/system.h"

namespace brcc::driver {

void withDeepStack(const std::function<void()>& work) {
  std::exception_ptr failure;
  const auto run = [&] {
    // Windows starts a fibre with the precision of `long double` cut to 53 bits.
    std::fesetenv(FE_DFL_ENV);
    try {
      work();
    } catch (...) {
      failure = std::current_exception();
    }
  };
  // A thread would add 8% to a typical compile, but AddressSanitizer loses track of a fibre's stack.
  if constexpr (LLVM_ADDRESS_SANITIZER_BUILD) {
    llvm::thread(std::optional<unsigned>(limits::stackBytes), run).join();
  } else {
    // A fibre's body takes no argument.
    thread_local decltype(&run) starting;
    starting = &run;
    system::Fibre([] { (*starting)(); }, limits::stackBytes).resume();
  }
  if (failure) std::rethrow_exception(failure);
}

}  // namespace brcc::driver
