brook_test(compiler USES compiler_harness kernel_generator)
add_test(NAME compiler COMMAND compiler_test)
add_test(NAME command_line COMMAND bash ${CMAKE_CURRENT_SOURCE_DIR}/command_line.sh ${PROJECT_BINARY_DIR} ${CMAKE_CXX_COMPILER}
  $<$<BOOL:${BROOK_SANITIZE}>:-fsanitize=${BROOK_SANITIZE}> COMMAND_EXPAND_LISTS)
