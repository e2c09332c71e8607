add_library(compiler_harness STATIC compiler.cpp)
target_include_directories(compiler_harness PUBLIC ${PROJECT_SOURCE_DIR}/tests)
target_link_libraries(compiler_harness PUBLIC brook_driver)

add_library(runner_harness STATIC runner.cpp)
target_compile_definitions(runner_harness PRIVATE BROOK_CXX="${CMAKE_CXX_COMPILER}")
target_link_libraries(runner_harness PUBLIC compiler_harness brook_binding ${CMAKE_DL_LIBS})

add_library(expected_files STATIC expected.cpp)
target_include_directories(expected_files PUBLIC ${PROJECT_SOURCE_DIR}/tests)
target_compile_definitions(expected_files PRIVATE BRCC_SOURCE_TREE="${PROJECT_SOURCE_DIR}")
target_compile_options(expected_files PRIVATE -O0)
target_link_libraries(expected_files PUBLIC GTest::gtest)
