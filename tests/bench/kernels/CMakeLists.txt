if(NOT BROOK_ENGINE_OPENCL)
  return()
endif()

add_library(bench_kernels STATIC)
brook_add_kernels(bench_kernels kernels.br ordinary.br primitives.br)
target_include_directories(bench_kernels PUBLIC ${PROJECT_SOURCE_DIR}/tests)

add_executable(kernels_bench compare.cpp dense_workloads.cpp ordinary_workloads.cpp primitive_workloads.cpp)
target_link_libraries(kernels_bench PRIVATE bench_kernels brook_device)

add_executable(overheads_bench overheads.cpp)
target_link_libraries(overheads_bench PRIVATE bench_kernels brook_device brook_opencl)
