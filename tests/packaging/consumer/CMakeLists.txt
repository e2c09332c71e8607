# A user's project, with two kernel files of one name.
cmake_minimum_required(VERSION 3.20)
project(Consumer LANGUAGES CXX)

if(BROOK_SOURCE)
  include(FetchContent)
  FetchContent_Declare(Brook SOURCE_DIR ${BROOK_SOURCE})
  FetchContent_MakeAvailable(Brook)
else()
  find_package(Brook 2 REQUIRED)
endif()

add_executable(app main.cpp)
target_include_directories(app PRIVATE "kernel headers")
target_compile_definitions(app PRIVATE OFFSET=100)
brook_add_kernels(app first/kernels.br OPTIONS -r)
brook_add_kernels(app second/kernels.br)
target_link_libraries(app m)
