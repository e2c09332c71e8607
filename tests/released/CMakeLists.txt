# v1 holds what commit cc5f260 wrote: `brcc -k -p cpu kernels.br`, and saxpy's IL saved by calclImageWrite. The C++ files
# have another suffix, so that no tool reformats them.
foreach(file kernels.h kernels.cpp kernels_gpu.h)
  configure_file(v1/${file}.txt ${file} COPYONLY)
endforeach()

brook_test(released USES brook aticalcl)
target_sources(released_test PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/kernels.cpp)
target_include_directories(released_test SYSTEM PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
target_compile_definitions(released_test PRIVATE RELEASED_FILES="${CMAKE_CURRENT_SOURCE_DIR}/v1/")
brook_test_each_engine(released released_test)
add_test(NAME released_source COMMAND released_test --gtest_filter=Stubs.*)
set_tests_properties(released_source PROPERTIES ENVIRONMENT BRT_RUNTIME=source)
