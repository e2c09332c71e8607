add_library(compiler_harness STATIC compiler.cpp)
target_include_directories(compiler_harness PUBLIC ${PROJECT_SOURCE_DIR}/tests)
target_link_libraries(compiler_harness PUBLIC brook_driver)

add_library(runner_harness STATIC runner.cpp)
target_compile_definitions(runner_harness PRIVATE BROOK_CXX="${CMAKE_CXX_COMPILER}")
target_link_libraries(runner_harness PUBLIC compiler_harness brook_binding ${CMAKE_DL_LIBS})
