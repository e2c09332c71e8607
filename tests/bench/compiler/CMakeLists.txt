add_library(corpus STATIC corpus.cpp)
target_include_directories(corpus PUBLIC ${PROJECT_SOURCE_DIR}/tests)
target_link_libraries(corpus PUBLIC brook_support)

add_executable(compile_bench compile_bench.cpp)
target_link_libraries(compile_bench PRIVATE corpus)

if(TARGET brook)
  add_executable(compare_shaders compare_shaders.cpp)
  target_link_libraries(compare_shaders PRIVATE corpus runner_harness)
endif()
if(TARGET brook AND NOT CMAKE_CROSSCOMPILING)
  # With brcc as its own baseline, every shader agrees; with a baseline that flips a sign, one does not.
  add_test(NAME compare_shaders
    COMMAND bash ${CMAKE_CURRENT_SOURCE_DIR}/compare_shaders_test.sh $<TARGET_FILE:compare_shaders> $<TARGET_FILE:brcc>)
endif()
