add_executable(profiled_calls)
brook_add_kernels(profiled_calls calls.br)
brook_test_each_engine(profile ${CMAKE_COMMAND} -DPROGRAM=$<TARGET_FILE:profiled_calls>
  -DCAL_PROGRAM=$<TARGET_FILE:cal_test> -P ${CMAKE_CURRENT_SOURCE_DIR}/test.cmake)
