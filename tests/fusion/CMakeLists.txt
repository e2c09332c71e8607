brook_test(fusion USES brook_fusion)
add_test(NAME fusion COMMAND fusion_test)
set_tests_properties(fusion PROPERTIES ENVIRONMENT BRT_CACHE_DIR=)

# The suites of the two host APIs, with all fused that can be.
if(TARGET brook_cpu_module)
  foreach(suite runtime stanford)
    add_test(NAME ${suite}_fused COMMAND ${suite}_test)
    set_tests_properties(${suite}_fused PROPERTIES
      ENVIRONMENT "BRT_RUNTIME=cpu;BRT_FUSION=always;BRT_CACHE_DIR=${PROJECT_BINARY_DIR}/kernel-cache")
  endforeach()
endif()

add_subdirectory(chains)
