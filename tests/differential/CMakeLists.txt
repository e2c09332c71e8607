add_library(kernel_generator STATIC expressions.cpp generator.cpp idioms.cpp)
target_link_libraries(kernel_generator PUBLIC runner_harness)

add_executable(differential compare.cpp main.cpp)
target_link_libraries(differential PRIVATE kernel_generator fmt::fmt)

add_test(NAME differential_check COMMAND differential 0 1000)
list(REMOVE_ITEM tested_engines check)
add_test(NAME differential_all COMMAND differential 1000 40 ${tested_engines} source)
set_tests_properties(differential_all PROPERTIES ENVIRONMENT BRT_CACHE_DIR=)

if(TARGET brook_cpu AND CMAKE_SYSTEM_PROCESSOR STREQUAL x86_64)
  add_executable(avx512_code avx512.cpp)
  target_link_libraries(avx512_code PRIVATE kernel_generator brook_cpu brook_device)
  add_test(NAME avx512_code COMMAND avx512_code 0 30)
endif()
