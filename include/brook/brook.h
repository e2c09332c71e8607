// All that generated code needs, with the namespace brook opened.
#ifndef BROOK_BROOK_H
#define BROOK_BROOK_H

// Programs written for Brook+ 1.4 count on getting these from here.
#include <float.h>
#include <limits.h>
#include <math.h>
#include <stdint.h>
#ifndef _WIN32
#include <pthread.h>
#endif

#include <iostream>
#include <map>

#include "CPU/brt.hpp"
#include "Constant.h"
#include "Kernel.h"
#include "KernelDesc.h"
#include "Stream.h"

using namespace brook;

#endif
