cmake_minimum_required(VERSION 3.25)
project(Brook VERSION 2.0.0 DESCRIPTION "Brook+ compiler and runtime" LANGUAGES C CXX)

option(BUILD_TESTING "Build the tests and benchmarks" ${PROJECT_IS_TOP_LEVEL})
option(BROOK_ENGINE_CPU "Build the cpu engine, which needs LLVM, oneTBB and SLEEF" ON)
option(BROOK_ENGINE_OPENCL "Build the opencl engine" ON)
option(BROOK_WERROR "Treat compiler warnings as errors" OFF)
set(BROOK_SANITIZE "" CACHE STRING "Sanitizers to build with, such as address,undefined")

if(PROJECT_IS_TOP_LEVEL AND NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()

include(src/cmake/BuildSettings.cmake)
include(src/cmake/BrookKernels.cmake)
add_subdirectory(src)
include(src/cmake/Packaging.cmake)

if(BUILD_TESTING AND PROJECT_IS_TOP_LEVEL)
  enable_testing()
  add_subdirectory(tests)
  add_subdirectory(samples)
endif()
