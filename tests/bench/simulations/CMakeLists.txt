add_executable(simulations_bench main.cpp with_brook.cpp held_out.cpp)
brook_add_kernels(simulations_bench simulations.br held_out.br OPTIONS --fast-math)
target_include_directories(simulations_bench PRIVATE ${PROJECT_SOURCE_DIR}/tests)
target_link_libraries(simulations_bench PRIVATE brook_device)

find_package(OpenMP QUIET COMPONENTS CXX)
if(OpenMP_CXX_FOUND AND NOT CMAKE_CROSSCOMPILING)
  add_library(openmp_peer MODULE openmp_peer.cpp)
  # clang-tidy has no omp.h of its own.
  set_target_properties(openmp_peer PROPERTIES PREFIX "" EXPORT_COMPILE_COMMANDS OFF)
  target_include_directories(openmp_peer PRIVATE ${PROJECT_SOURCE_DIR}/tests)
  target_compile_options(openmp_peer PRIVATE -O3 -march=native -ffp-contract=fast -fno-math-errno -fno-trapping-math)
  target_link_libraries(openmp_peer PRIVATE OpenMP::OpenMP_CXX)
endif()
