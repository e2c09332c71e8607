brook_test(compiler USES compiler_harness expected_files kernel_generator)
add_test(NAME compiler COMMAND compiler_test)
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
