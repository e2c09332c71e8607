# The cuda engine without a GPU.
if(NOT TARGET brook_cuda_module OR CMAKE_CROSSCOMPILING OR BROOK_SANITIZE)
  return()
endif()

# One library serves as both the driver and NVRTC.
set(folder ${CMAKE_CURRENT_BINARY_DIR}/stand_in)
add_library(cuda_stand_in SHARED stand_in/compiler.cpp stand_in/driver.cpp)
target_include_directories(cuda_stand_in PRIVATE ${PROJECT_SOURCE_DIR}/tests)
target_link_libraries(cuda_stand_in PRIVATE brook_system fmt::fmt ${CMAKE_DL_LIBS})
target_compile_definitions(cuda_stand_in PRIVATE
  HOST_COMPILER="${CMAKE_CXX_COMPILER}" BUILT_INS="${CMAKE_CURRENT_SOURCE_DIR}/stand_in/built_ins.h")
set_target_properties(cuda_stand_in PROPERTIES
  OUTPUT_NAME cuda SOVERSION 1 LIBRARY_OUTPUT_DIRECTORY ${folder} CXX_VISIBILITY_PRESET default)
file(MAKE_DIRECTORY ${folder})
file(CREATE_LINK libcuda.so.1 ${folder}/libnvrtc.so.12 SYMBOLIC)

add_executable(cuda_test cuda_test.cpp plans_test.cpp printf_test.cpp ../failures/small_program.cpp)
target_include_directories(cuda_test PRIVATE ${PROJECT_SOURCE_DIR}/tests)
target_link_libraries(cuda_test PRIVATE GTest::gmock_main cuda_stand_in)
brook_add_kernels(cuda_test ../failures/kernels.br plans.br printing.br)
add_test(NAME cuda_stand_in COMMAND cuda_test)
add_test(NAME cuda_stand_in_kernels COMMAND differential 2000 12 cuda --engines-only)
set_tests_properties(cuda_stand_in cuda_stand_in_kernels PROPERTIES ENVIRONMENT
  "LD_LIBRARY_PATH=${folder};BRT_RUNTIME=cuda;BRT_CACHE_DIR=${PROJECT_BINARY_DIR}/kernel-cache")

add_executable(nvrtc_code nvrtc_code.cpp)
target_link_libraries(nvrtc_code PRIVATE kernel_generator brook_cuda brook_device)
add_test(NAME nvrtc_code COMMAND nvrtc_code 0 25)
set_tests_properties(nvrtc_code PROPERTIES SKIP_RETURN_CODE 77)
