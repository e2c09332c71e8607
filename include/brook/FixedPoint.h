// fixed and shortfixed on the host: unpadded, with unsigned members x to w whose whole range stands for 0 to 1.
// A constructor takes an integer as the member's value, and a real number as what it stands for.
#ifndef BROOK_FIXEDPOINT_H
#define BROOK_FIXEDPOINT_H

#include "Formats.h"

namespace brook {

template <class Raw>
class FixedComponent {
public:
  template <class Integer>
  FixedComponent(Integer value) : raw(static_cast<Raw>(value)) {}
  FixedComponent(float value) : raw(nearest(value)) {}
  FixedComponent(double value) : raw(nearest(static_cast<float>(value))) {}

  static float one() { return static_cast<Raw>(-1); }

  Raw raw;

private:
  /// As a kernel's store does. NaN gives 0.
  static Raw nearest(float value) {
    const float scaled = (value > 1 ? 1 : value > 0 ? value : 0) * one();
    return static_cast<Raw>(scaled + 0.5F);  // NOLINT(bugprone-incorrect-roundings): it is not negative.
  }
};

}  // namespace brook

// NOLINTBEGIN(bugprone-macro-parentheses): the arguments are types.
#define BROOK_FIXED_MEMBERS(Raw)                  \
  typedef ::brook::FixedComponent<Raw> Component; \
  float getAt(int i) const { return reinterpret_cast<const Raw*>(this)[i] / Component::one(); }

#define BROOK_FIXED_FORMAT(T, format)          \
  template <>                                  \
  struct BRformatOf<T> {                       \
    static BRformat get() { return (format); } \
  };

#define BROOK_FIXED(T, Raw, NAME)                                                                                \
  struct T {                                                                                                     \
    BROOK_FIXED_MEMBERS(Raw)                                                                                     \
    Raw x;                                                                                                       \
    T(Raw x0 = 0) : x(x0) {}                                                                                     \
    T(int x0) : x(Component(x0).raw) {}                                                                          \
    T(unsigned x0) : x(Component(x0).raw) {}                                                                     \
    T(double x0) : x(Component(x0).raw) {}                                                                       \
  };                                                                                                             \
  struct T##2 {                                                                                                  \
    BROOK_FIXED_MEMBERS(Raw)                                                                                     \
    Raw x, y;                                                                                                    \
    T##2() : x(), y() {}                                                                                         \
    T##2(Component x0, Component y0) : x(x0.raw), y(y0.raw) {}                                                   \
  };                                                                                                             \
  struct T##3 {                                                                                                  \
    BROOK_FIXED_MEMBERS(Raw)                                                                                     \
    Raw x, y, z;                                                                                                 \
    T##3() : x(), y(), z() {}                                                                                    \
    T##3(Component x0, Component y0, Component z0) : x(x0.raw), y(y0.raw), z(z0.raw) {}                          \
  };                                                                                                             \
  struct T##4 {                                                                                                  \
    BROOK_FIXED_MEMBERS(Raw)                                                                                     \
    Raw x, y, z, w;                                                                                              \
    T##4() : x(), y(), z(), w() {}                                                                               \
    T##4(Component x0, Component y0, Component z0, Component w0) : x(x0.raw), y(y0.raw), z(z0.raw), w(w0.raw) {} \
  };                                                                                                             \
  namespace brook {                                                                                              \
  BROOK_FIXED_FORMAT(T, BR_FORMAT_##NAME##_1)                                                                    \
  BROOK_FIXED_FORMAT(T##2, BR_FORMAT_##NAME##_2)                                                                 \
  BROOK_FIXED_FORMAT(T##3, BR_FORMAT_##NAME##_3)                                                                 \
  BROOK_FIXED_FORMAT(T##4, BR_FORMAT_##NAME##_4)                                                                 \
  }
// NOLINTEND(bugprone-macro-parentheses)

BROOK_FIXED(fixed, uchar, FIXED)
BROOK_FIXED(shortfixed, ushort, SHORTFIXED)

#undef BROOK_FIXED
#undef BROOK_FIXED_FORMAT
#undef BROOK_FIXED_MEMBERS

#endif
