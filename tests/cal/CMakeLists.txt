brook_test(cal USES aticalcl aticalrt)
brook_test_each_engine(cal cal_test)

add_executable(cal_c_test from_c.c)
set_target_properties(cal_c_test PROPERTIES C_STANDARD 90 C_EXTENSIONS OFF)
target_compile_options(cal_c_test PRIVATE -pedantic)
target_link_libraries(cal_c_test PRIVATE aticalcl aticalrt)
add_test(NAME cal_from_c COMMAND cal_c_test)
set_tests_properties(cal_from_c PROPERTIES ENVIRONMENT BRT_RUNTIME=check)
