// The floating-point mode in which kernels are compiled and run.
#pragma once

#include <cfenv>

#if defined(__x86_64__)
#include <xmmintrin.h>
#endif

namespace brcc {

/// While it lives, this thread keeps denormals, rounds to nearest and traps on nothing, whatever the host program has
/// chosen for itself. A C++ compiler may move arithmetic past it, so that belongs in a function that the owner calls.
class StandardArithmetic {
public:
  StandardArithmetic() {
    if (!mayDiffer_) return;
    std::fegetenv(&saved_);
    std::fesetenv(FE_DFL_ENV);
  }
  StandardArithmetic(const StandardArithmetic&) = delete;
  StandardArithmetic& operator=(const StandardArithmetic&) = delete;
  ~StandardArithmetic() {
    if (mayDiffer_) std::fesetenv(&saved_);
  }

private:
#if defined(__x86_64__)
  // Saving the whole environment takes longer than a small launch.
  const bool mayDiffer_ = (_mm_getcsr() & ~_MM_EXCEPT_MASK) != _MM_MASK_MASK;
#else
  const bool mayDiffer_ = true;
#endif
  std::fenv_t saved_{};
};

}  // namespace brcc
