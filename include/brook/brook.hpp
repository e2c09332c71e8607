// The host API of Stanford's Brook and of early Brook+. A process may use both APIs, but a source file only one.
#ifndef BROOK_BROOK_HPP
#define BROOK_BROOK_HPP

#ifdef BROOK_STREAM_H
#error "brook/brook.hpp and brook/Stream.h each define brook::Stream; use them in different source files"
#endif

// Programs count on getting these from here.
#include <assert.h>
#include <float.h>
#include <limits.h>
#include <math.h>
#include <pthread.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

#include <iostream>
#include <vector>

#include "stanford/Masks.h"
#include "stanford/Streams.h"
#include "stanford/System.h"

#endif
