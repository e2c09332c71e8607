brook_test(chains)
brook_add_kernels(chains_test kernels.br)
brook_test_each_engine(chains ${CMAKE_COMMAND} -DPROGRAM=$<TARGET_FILE:chains_test>
  -P ${CMAKE_CURRENT_SOURCE_DIR}/compare.cmake)
