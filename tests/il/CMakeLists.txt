brook_test(il USES brook_il)
add_test(NAME il COMMAND il_test)
