find_program(NVCC nvcc)
if(NOT NVCC)
  return()
endif()

# Builds NAME.cu as `output`, on request. Further arguments go to nvcc.
function(cuda_target name output)
  add_custom_command(OUTPUT ${output} DEPENDS ${name}.cu DEPFILE ${name}.d VERBATIM
    COMMAND ${NVCC} -O3 -std=c++17 -arch=native ${ARGN} -I${PROJECT_SOURCE_DIR}/tests -MD -MF ${name}.d
            ${CMAKE_CURRENT_SOURCE_DIR}/${name}.cu -o ${output})
  add_custom_target(${name} DEPENDS ${output})
endfunction()

set(module -shared -Xcompiler -fPIC)
cuda_target(cuda_peer ${CMAKE_LIBRARY_OUTPUT_DIRECTORY}/cuda_peer.so ${module} -fmad=false)
cuda_target(plain_cuda_peer ${CMAKE_LIBRARY_OUTPUT_DIRECTORY}/plain_cuda_peer.so ${module} --extended-lambda)
cuda_target(cub_peer ${CMAKE_LIBRARY_OUTPUT_DIRECTORY}/cub_peer.so ${module} --expt-relaxed-constexpr)
cuda_target(cuda_programs_peer ${CMAKE_LIBRARY_OUTPUT_DIRECTORY}/cuda_programs_peer.so ${module})
cuda_target(calpp_bench ${CMAKE_RUNTIME_OUTPUT_DIRECTORY}/calpp_bench)
cuda_target(cuda_simulations_peer ${CMAKE_LIBRARY_OUTPUT_DIRECTORY}/cuda_simulations_peer.so ${module} --extended-lambda)
