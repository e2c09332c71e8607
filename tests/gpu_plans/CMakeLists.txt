# Some suites again, with the OpenCL device disguised as a GPU, for the plans that only a GPU takes. A sanitizer must
# be the first library that is loaded.
if(NOT opencl IN_LIST tested_engines OR BROOK_SANITIZE)
  return()
endif()

add_library(gpu_disguise MODULE gpu_disguise.cpp)
target_link_libraries(gpu_disguise PRIVATE OpenCL::OpenCL ${CMAKE_DL_LIBS})
set_target_properties(gpu_disguise PROPERTIES CXX_VISIBILITY_PRESET default)

add_test(NAME gpu_plans_disguise COMMAND brook-il devices)
set_tests_properties(gpu_plans_disguise PROPERTIES PASS_REGULAR_EXPRESSION "opencl 0: [^\n]*GPU")
add_test(NAME gpu_plans_runtime COMMAND runtime_test --gtest_filter=Reduction.*:Folding.*:Scan.*)
add_test(NAME gpu_plans_chains COMMAND ${CMAKE_COMMAND} -DPROGRAM=$<TARGET_FILE:chains_test>
  -P ${PROJECT_SOURCE_DIR}/tests/fusion/chains/compare.cmake)
set_tests_properties(gpu_plans_disguise gpu_plans_runtime gpu_plans_chains PROPERTIES ENVIRONMENT
  "LD_PRELOAD=$<TARGET_FILE:gpu_disguise>;BRT_RUNTIME=opencl;BRT_VERIFY=1;BRT_CACHE_DIR=${PROJECT_BINARY_DIR}/kernel-cache")
get_test_property(gpu_plans_runtime ENVIRONMENT environment)
add_test(NAME gpu_plans_single_pass COMMAND runtime_test --gtest_filter=Scan.*Order*:Scan.Maps*:Scan.OfFloats*:Scan.Compacts*)
set_tests_properties(gpu_plans_single_pass PROPERTIES ENVIRONMENT "${environment};FORWARD_PROGRESS=1")
if(BROOK_PYTHON)
  find_package(Python REQUIRED COMPONENTS Interpreter)
  add_test(NAME gpu_plans_axes WORKING_DIRECTORY ${PROJECT_SOURCE_DIR}/tests/python
    COMMAND ${Python_EXECUTABLE} -B -m pytest -q -p no:cacheprovider test_as_arrays.py -k "along_axes and Stream")
  set_tests_properties(gpu_plans_axes PROPERTIES ENVIRONMENT "${environment};PYTHONPATH=${PROJECT_BINARY_DIR}/python")
endif()
