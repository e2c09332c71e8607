// What C++98 lacks, and each compiler spells in its own way.
#ifndef BROOK_PORTABILITY_H
#define BROOK_PORTABILITY_H

#ifdef _MSC_VER
#define BROOK_THREAD_LOCAL __declspec(thread)
#define BROOK_ALIGNED(bytes) __declspec(align(bytes))
#else
#define BROOK_THREAD_LOCAL __thread
#define BROOK_ALIGNED(bytes) __attribute__((aligned(bytes)))
#endif

// Microsoft's compiler reports C++98 unless it is told otherwise.
#if __cplusplus >= 201103L || defined(_MSVC_LANG)
#define BROOK_HAS_CPP11
#endif

namespace brook_detail {
#ifdef __GNUC__
#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wlong-long"
#endif
typedef long long LongLong;
typedef unsigned long long UnsignedLongLong;
#ifdef __GNUC__
#pragma GCC diagnostic pop
#endif
}  // namespace brook_detail

#endif
