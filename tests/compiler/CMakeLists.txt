brook_test(compiler USES compiler_harness kernel_generator)
target_compile_definitions(compiler_test PRIVATE BRCC_SOURCE_TREE="${PROJECT_SOURCE_DIR}")
add_test(NAME compiler COMMAND compiler_test)
add_custom_target(update_expected
  COMMAND ${CMAKE_COMMAND} -E env BRCC_UPDATE_EXPECTED=1 $<TARGET_FILE:compiler_test> --gtest_brief=1
          --gtest_filter=Files*:Diagnostics.AreListedInTheDocs
  VERBATIM)
if(CMAKE_CROSSCOMPILING)
  return()
endif()
if(BROOK_SANITIZE)
  set(link_flags -fsanitize=${BROOK_SANITIZE})
endif()
add_test(NAME host_code
  COMMAND bash ${CMAKE_CURRENT_SOURCE_DIR}/host_code.sh ${PROJECT_BINARY_DIR} ${CMAKE_CXX_COMPILER} ${link_flags})
add_test(NAME command_line
  COMMAND bash ${CMAKE_CURRENT_SOURCE_DIR}/command_line.sh ${PROJECT_BINARY_DIR} ${CMAKE_CXX_COMPILER} ${link_flags})
