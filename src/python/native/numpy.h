// NumPy's C API, which reads an array's fields many times faster than the buffer protocol or DLPack.
#pragma once

#include <nanobind/nanobind.h>

#define NPY_NO_DEPRECATED_API NPY_1_23_API_VERSION
#define PY_ARRAY_UNIQUE_SYMBOL brookNumPyApi
#ifndef BROOK_IMPORTS_NUMPY
#define NO_IMPORT_ARRAY
#endif
#include <numpy/arrayobject.h>

namespace brcc::python {
namespace nb = nanobind;
}  // namespace brcc::python
