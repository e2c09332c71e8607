// What the kernels that `brcc -p cpu` writes as C++ are made of. BRT_RUNTIME=source runs them.
#ifndef BROOK_SOURCE_H
#define BROOK_SOURCE_H

#include <vector>

#include "source/Arrays.h"
#include "source/Effects.h"
#include "source/Intrinsics.h"

#endif
