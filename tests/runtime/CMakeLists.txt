brook_test(runtime)
brook_add_kernels(runtime_test kernels.br binding.br layouts.br members.br)
brook_add_kernels(runtime_test scans.br odd_structs.br OPTIONS -p cpu)
brook_add_kernels(runtime_test mistakes.br OPTIONS -w 0)
brook_add_kernels(runtime_test untranslated.br OPTIONS -r)
brook_test_each_engine(runtime runtime_test)
add_test(NAME runtime_source COMMAND runtime_test --gtest_filter=Scan.*:OddStructs.*)
set_tests_properties(runtime_source PROPERTIES ENVIRONMENT BRT_RUNTIME=source)

# Old programs are C++98, and may hold streams in objects with static storage.
add_executable(old_program_test old_program/main.cpp)
brook_add_kernels(old_program_test old_program/negate.br)
set_target_properties(old_program_test PROPERTIES CXX_STANDARD 98)
target_compile_options(old_program_test PRIVATE -O0 -pedantic)
brook_test_each_engine(old_program old_program_test)
# Sanitizers cannot run within such a limit, and emulators ignore it.
if(NOT BROOK_SANITIZE AND NOT CMAKE_CROSSCOMPILING)
  target_compile_definitions(runtime_test PRIVATE BROOK_CAN_LIMIT_MEMORY)
endif()
