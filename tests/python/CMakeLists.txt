# The interpreter is not built with the sanitizers.
if(NOT BROOK_PYTHON OR BROOK_SANITIZE)
  return()
endif()
find_package(Python REQUIRED COMPONENTS Interpreter)

# python_test(ENGINE FILE...)
function(python_test engine)
  if(TARGET brook_${engine}_module)
    add_test(NAME python_${engine} WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR}
      COMMAND ${Python_EXECUTABLE} -B -m pytest -q -p no:cacheprovider ${ARGN})
    set_tests_properties(python_${engine} PROPERTIES ENVIRONMENT
      "PYTHONPATH=${PROJECT_BINARY_DIR}/python;BRT_RUNTIME=${engine};BRT_CACHE_DIR=${PROJECT_BINARY_DIR}/kernel-cache")
  endif()
endfunction()

python_test(cpu .)
if(TEST python_cpu)
  # Batched loops are otherwise only one of the layouts that are timed.
  add_test(NAME python_cpu_gangs WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR}
    COMMAND ${Python_EXECUTABLE} -B -m pytest -q -p no:cacheprovider test_access_patterns.py)
  set_tests_properties(python_cpu_gangs PROPERTIES ENVIRONMENT
    "PYTHONPATH=${PROJECT_BINARY_DIR}/python;BRT_RUNTIME=cpu;BRT_CPU_LAYOUT=gangs;BRT_CACHE_DIR=")
  add_test(NAME python_cpu_fused WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR}
    COMMAND ${Python_EXECUTABLE} -B -m pytest -q -p no:cacheprovider test_parts_of_streams.py)
  set_tests_properties(python_cpu_fused PROPERTIES ENVIRONMENT
    "PYTHONPATH=${PROJECT_BINARY_DIR}/python;BRT_RUNTIME=cpu;BRT_FUSION=always;BRT_CACHE_DIR=${PROJECT_BINARY_DIR}/kernel-cache")
  add_test(NAME python_one_core WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR}
    COMMAND ${Python_EXECUTABLE} -B -m pytest -q -p no:cacheprovider test_simulations.py)
  set_tests_properties(python_one_core PROPERTIES ENVIRONMENT
    "PYTHONPATH=${PROJECT_BINARY_DIR}/python;BRT_RUNTIME=cpu;BRT_CPU_THREADS=1;BRT_CACHE_DIR=${PROJECT_BINARY_DIR}/kernel-cache")
endif()
python_test(check test_together.py test_as_arrays.py test_views.py test_arguments.py test_streams.py test_threads.py)
# PoCL takes most of a second for each kernel.
python_test(opencl test_streams.py test_as_arrays.py)
if(BROOK_TEST_CUDA)
  python_test(cuda .)
endif()
