find_program(ISPC ispc)
if(NOT ISPC)
  return()
endif()

set(BROOK_ISPC_TARGET host CACHE STRING "ISPC's --target for the benchmark, to match BRT_CPU_TARGET")
find_package(TBB REQUIRED)

add_custom_command(OUTPUT kernels.o DEPENDS kernels.ispc VERBATIM
  COMMAND ${ISPC} -O3 --pic --opt=disable-fma --wno-perf --target=${BROOK_ISPC_TARGET}
          ${CMAKE_CURRENT_SOURCE_DIR}/kernels.ispc -o kernels.o)
add_library(ispc_peer MODULE ispc_peer.cpp kernels.o)
set_target_properties(ispc_peer PROPERTIES PREFIX "")
target_include_directories(ispc_peer PRIVATE ${PROJECT_SOURCE_DIR}/tests)
target_link_libraries(ispc_peer PRIVATE TBB::tbb)
target_link_options(ispc_peer PRIVATE LINKER:-Bsymbolic,-z,noexecstack)
