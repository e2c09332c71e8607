brook_test(stanford)
brook_add_kernels(stanford_test kernels.br bodies.brh bodies.br DIALECT stanford
  OPTIONS -p cpu -p ps30 -f cgc -a r300 -A)
brook_add_kernels(stanford_test brook_plus.br OPTIONS -p cpu)
brook_test_each_engine(stanford stanford_test)
add_test(NAME stanford_source COMMAND stanford_test --gtest_filter=-Masks.*)
set_tests_properties(stanford_source PROPERTIES ENVIRONMENT BRT_RUNTIME=source)

add_executable(stanford_program_test)
brook_add_kernels(stanford_program_test old_program/main.br DIALECT stanford)
set_target_properties(stanford_program_test PROPERTIES CXX_STANDARD 98)
target_compile_options(stanford_program_test PRIVATE -O0 -pedantic)
brook_test_each_engine(stanford_program stanford_program_test)
