if(NOT BROOK_ENGINE_CPU OR NOT BROOK_ENGINE_OPENCL)
  return()
endif()

brook_test(engines USES brook_check brook_opencl)
target_sources(engines_test PRIVATE ${PROJECT_SOURCE_DIR}/src/runtime/engines/cpu/target.cpp)
add_dependencies(engines_test brook_engines)

add_test(NAME engines COMMAND engines_test)
set_tests_properties(engines PROPERTIES ENVIRONMENT BRT_CACHE_DIR=)
