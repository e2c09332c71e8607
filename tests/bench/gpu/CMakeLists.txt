find_program(NVCC nvcc)
if(NOT NVCC)
  return()
endif()

set(module ${CMAKE_LIBRARY_OUTPUT_DIRECTORY}/cuda_peer.so)
add_custom_command(OUTPUT ${module} DEPENDS cuda_peer.cu ../kernels/peer.h VERBATIM
  COMMAND ${NVCC} -O3 -std=c++17 -arch=native -fmad=false -shared -Xcompiler -fPIC -I${PROJECT_SOURCE_DIR}/tests
          ${CMAKE_CURRENT_SOURCE_DIR}/cuda_peer.cu -o ${module})
add_custom_target(cuda_peer DEPENDS ${module})

set(program ${CMAKE_RUNTIME_OUTPUT_DIRECTORY}/calpp_bench)
add_custom_command(OUTPUT ${program} DEPENDS calpp_bench.cu ../kernels/timing.h VERBATIM
  COMMAND ${NVCC} -O3 -std=c++17 -arch=native -I${PROJECT_SOURCE_DIR}/tests
          ${CMAKE_CURRENT_SOURCE_DIR}/calpp_bench.cu -o ${program})
add_custom_target(calpp_bench DEPENDS ${program})
