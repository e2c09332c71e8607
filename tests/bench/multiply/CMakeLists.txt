add_executable(multiply_bench main.cpp)
target_include_directories(multiply_bench PRIVATE ${PROJECT_SOURCE_DIR}/tests ${PROJECT_SOURCE_DIR}/src)
target_link_libraries(multiply_bench PRIVATE runner_harness fmt::fmt)
