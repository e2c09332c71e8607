brook_test(compiler USES compiler_harness kernel_generator)
add_test(NAME compiler COMMAND compiler_test)
if(BROOK_SANITIZE)
  set(link_flags -fsanitize=${BROOK_SANITIZE})
endif()
add_test(NAME command_line
  COMMAND bash ${CMAKE_CURRENT_SOURCE_DIR}/command_line.sh ${PROJECT_BINARY_DIR} ${CMAKE_CXX_COMPILER} ${link_flags})
