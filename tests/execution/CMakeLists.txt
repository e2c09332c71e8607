brook_test(execution USES runner_harness ${MPFR_LIBRARY})
brook_add_kernels(execution_test stubs.br OPTIONS -p cpu -w0)
brook_test_each_engine(execution execution_test)

# The C library, not our routines, gives `source` its special functions. The other suites are about vector code, and have
# no C++ forms.
add_test(NAME execution_source COMMAND execution_test --gtest_filter=-Accuracy.*:Narrow*:*Patterns*:ReshapedRows.*:Division.ByAConstant*)
set_tests_properties(execution_source PROPERTIES ENVIRONMENT BRT_RUNTIME=source)

if(TARGET brook_cpu_module AND CMAKE_SYSTEM_PROCESSOR STREQUAL x86_64)
  foreach(target avx2 sse4)
    add_test(NAME execution_cpu_${target} COMMAND execution_test)
    set_tests_properties(execution_cpu_${target} PROPERTIES ENVIRONMENT "BRT_RUNTIME=cpu;BRT_CPU_TARGET=${target};BRT_CACHE_DIR=")
  endforeach()
  # Where the machine has no wider vectors, it would otherwise repeat `execution_cpu`.
  set_property(TEST execution_cpu_avx2 APPEND PROPERTY ENVIRONMENT BRT_CPU_LAYOUT=planes)
endif()
