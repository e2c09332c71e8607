add_test(NAME brook-il COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/test.sh $<TARGET_FILE:brook-il>)
set_tests_properties(brook-il PROPERTIES ENVIRONMENT BRT_RUNTIME=check)
