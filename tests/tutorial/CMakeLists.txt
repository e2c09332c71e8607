# A sanitized libbrook cannot be loaded by the plain program that this builds.
if(NOT BROOK_SANITIZE)
  add_test(NAME tutorial COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/test.sh
    ${PROJECT_SOURCE_DIR}/docs/tutorial.md ${PROJECT_BINARY_DIR} ${CMAKE_CXX_COMPILER})
endif()
