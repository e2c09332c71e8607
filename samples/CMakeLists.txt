# The samples build with the project, or alone against an installation: cmake -S samples -B build
cmake_minimum_required(VERSION 3.20)
project(BrookSamples LANGUAGES C CXX)
if(NOT TARGET Brook::brook)
  find_package(Brook REQUIRED)
endif()
enable_testing()
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR}/bin)

# A build without the cpu engine runs them on `check`, and as C++.
if(DEFINED BROOK_ENGINE_CPU AND NOT BROOK_ENGINE_CPU)
  set(as_cpp -p cpu)
endif()

foreach(sample hello matmul image_filter nbody scan random integrate sort histogram radix_sort conjugate_gradients)
  file(GLOB host_code ${sample}/*.cpp)
  add_executable(${sample} ${host_code})
  brook_add_kernels(${sample} ${sample}/${sample}.br OPTIONS ${as_cpp})
  add_test(NAME sample_${sample} COMMAND ${sample})
  list(APPEND programs ${sample})
endforeach()

add_executable(primes)
brook_add_kernels(primes stanford/primes.br DIALECT stanford OPTIONS ${as_cpp})
add_test(NAME sample_stanford COMMAND primes)

# With -k, brcc also writes each kernel's IL to a file, which this program runs through CAL.
add_custom_command(OUTPUT cal_saxpy.il
  COMMAND Brook::brcc -k -r -o cal ${CMAKE_CURRENT_SOURCE_DIR}/cal/saxpy.br
  DEPENDS cal/saxpy.br $<TARGET_FILE:Brook::brcc> VERBATIM)
add_executable(cal_saxpy cal/main.c cal_saxpy.il)
target_link_libraries(cal_saxpy PRIVATE Brook::aticalcl Brook::aticalrt)
add_test(NAME sample_cal COMMAND cal_saxpy cal_saxpy.il)

set(environment BRT_CACHE_DIR=${CMAKE_CURRENT_BINARY_DIR}/kernel-cache)
if(as_cpp)
  list(APPEND environment BRT_RUNTIME=check)
endif()
get_directory_property(tests TESTS)
set_tests_properties(${tests} PROPERTIES ENVIRONMENT "${environment}")

if(as_cpp)
  foreach(program ${programs} primes)
    add_test(NAME sample_${program}_source COMMAND ${program})
    set_tests_properties(sample_${program}_source PROPERTIES ENVIRONMENT BRT_RUNTIME=source)
  endforeach()
endif()
