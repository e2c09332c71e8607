if(NOT BROOK_ENGINE_CPU AND NOT BROOK_ENGINE_OPENCL)
  return()
endif()

brook_test(engines USES brook_check brook_cache brook_lift)
target_compile_definitions(engines_test PRIVATE
  BROOK_ENGINE_CPU=$<BOOL:${BROOK_ENGINE_CPU}> "BROOK_ENGINE_OPENCL=$<IN_LIST:opencl,${tested_engines}>")
if(BROOK_ENGINE_CPU)
  target_sources(engines_test PRIVATE cpu/layouts_test.cpp cpu/autotuner_test.cpp cpu/schedule_test.cpp
    ${PROJECT_SOURCE_DIR}/src/runtime/engines/cpu/autotuner.cpp ${PROJECT_SOURCE_DIR}/src/runtime/engines/cpu/target.cpp)
endif()
if(opencl IN_LIST tested_engines)
  target_sources(engines_test PRIVATE opencl/drivers_test.cpp opencl/opencl_test.cpp opencl/rewrites_test.cpp
    opencl/stencils_test.cpp)
  target_link_libraries(engines_test PRIVATE brook_opencl)
endif()
add_dependencies(engines_test brook_engines)

add_test(NAME engines COMMAND engines_test)
set_tests_properties(engines PROPERTIES ENVIRONMENT "BRT_CACHE_DIR=;BRT_VERIFY=1;BROOK_TEST_CUDA=$<BOOL:${BROOK_TEST_CUDA}>")

if(BROOK_ENGINE_CPU)
  add_executable(cpu_code_test cpu/atomics_test.cpp cpu/code_test.cpp cpu/planes_test.cpp cpu/workers_test.cpp)
  target_compile_options(cpu_code_test PRIVATE -O0)
  target_include_directories(cpu_code_test SYSTEM PRIVATE ${LLVM_INCLUDE_DIRS})
  target_link_libraries(cpu_code_test PRIVATE GTest::gmock_main compiler_harness brook_cpu brook_device)
  add_test(NAME cpu_code COMMAND cpu_code_test)
endif()
