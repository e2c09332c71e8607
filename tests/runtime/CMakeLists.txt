brook_test(runtime)
brook_add_kernels(runtime_test kernels.br)
brook_add_kernels(runtime_test mistakes.br OPTIONS -w 0)
brook_add_kernels(runtime_test untranslated.br OPTIONS -r)
brook_test_each_engine(runtime runtime_test)

# Old programs are C++98, and may hold streams in objects with static storage.
add_executable(old_program_test old_program/main.cpp)
brook_add_kernels(old_program_test old_program/negate.br)
set_target_properties(old_program_test PROPERTIES CXX_STANDARD 98)
target_compile_options(old_program_test PRIVATE -O0 -pedantic)
brook_test_each_engine(old_program old_program_test)
