find_program(NVCC nvcc)
if(NOT NVCC)
  return()
endif()

set(module ${CMAKE_LIBRARY_OUTPUT_DIRECTORY}/cuda_peer.so)
add_custom_command(OUTPUT ${module} DEPENDS cuda_peer.cu ../kernels/peer.h VERBATIM
  COMMAND ${NVCC} -O3 -std=c++17 -arch=native -fmad=false -shared -Xcompiler -fPIC -I${PROJECT_SOURCE_DIR}/tests
          ${CMAKE_CURRENT_SOURCE_DIR}/cuda_peer.cu -o ${module})
add_custom_target(cuda_peer DEPENDS ${module})
