brook_test(files USES compiler_harness expected_files brook_gpu_source)
add_test(NAME files COMMAND files_test)
set_tests_properties(files PROPERTIES ENVIRONMENT BRT_VERIFY=1)

set(updating ${CMAKE_COMMAND} -E env BRCC_UPDATE_EXPECTED=1)
add_custom_target(update_expected
  COMMAND ${updating} $<TARGET_FILE:files_test> --gtest_brief=1
  COMMAND ${updating} $<TARGET_FILE:compiler_test> --gtest_brief=1 --gtest_filter=Diagnostics.AreListedInTheDocs
  VERBATIM)
