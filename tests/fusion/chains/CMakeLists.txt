brook_test(chains)
brook_add_kernels(chains_test kernels.br bands.br)
string(JOIN $<SEMICOLON> program ${CMAKE_CROSSCOMPILING_EMULATOR} $<TARGET_FILE:chains_test>)
brook_test_each_engine(chains ${CMAKE_COMMAND} -DPROGRAM=${program} -P ${CMAKE_CURRENT_SOURCE_DIR}/compare.cmake)
