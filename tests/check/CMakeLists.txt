brook_test(check USES brook_check)
add_test(NAME check COMMAND check_test)
