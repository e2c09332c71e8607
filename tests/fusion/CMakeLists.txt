brook_test(fusion USES brook_fusion)
add_test(NAME fusion COMMAND fusion_test)
set_tests_properties(fusion PROPERTIES ENVIRONMENT BRT_CACHE_DIR=)

add_subdirectory(chains)
