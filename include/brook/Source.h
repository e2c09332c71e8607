// What the kernels that `brcc -p cpu` writes as C++ are made of. BRT_RUNTIME=source runs them.
#ifndef BROOK_SOURCE_H
#define BROOK_SOURCE_H

#include <vector>

// The language's own operators compare reals exactly.
#ifdef __GNUC__
#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wfloat-equal"
#endif
#include "source/Arrays.h"
#include "source/Effects.h"
#include "source/Intrinsics.h"
#ifdef __GNUC__
#pragma GCC diagnostic pop
#endif

#endif
