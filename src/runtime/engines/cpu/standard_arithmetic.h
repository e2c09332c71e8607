// The floating-point mode in which kernels are compiled and run.
#pragma once

#include <cfenv>

#if defined(__x86_64__)
#include <xmmintrin.h>
#endif

namespace brcc::cpu {

/// Keeps denormals and rounds to nearest, whatever the host program has chosen for itself.
class StandardArithmetic {
public:
#if defined(__x86_64__)
  StandardArithmetic() {
    if (isChanged()) _mm_setcsr(_MM_MASK_MASK);
  }
  ~StandardArithmetic() {
    if (isChanged()) _mm_setcsr(saved_);
  }

private:
  bool isChanged() const { return (saved_ & ~_MM_EXCEPT_MASK) != _MM_MASK_MASK; }

  unsigned saved_ = _mm_getcsr();
#else
  StandardArithmetic() {
    std::fegetenv(&saved_);
    std::fesetenv(FE_DFL_ENV);
  }
  ~StandardArithmetic() { std::fesetenv(&saved_); }

private:
  std::fenv_t saved_{};
#endif
};

}  // namespace brcc::cpu
