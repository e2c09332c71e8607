find_program(ISPC ispc)
if(NOT ISPC)
  return()
endif()

set(BROOK_ISPC_TARGET host CACHE STRING "ISPC's --target for the benchmark, to match BRT_CPU_TARGET")
find_package(TBB REQUIRED)

# The module `name`, of NAME.cpp and KERNELS.ispc. Further arguments go to ISPC.
function(ispc_module name kernels)
  add_custom_command(OUTPUT ${kernels}.o DEPENDS ${kernels}.ispc VERBATIM
    COMMAND ${ISPC} ${ARGN} --pic --wno-perf --target=${BROOK_ISPC_TARGET}
            ${CMAKE_CURRENT_SOURCE_DIR}/${kernels}.ispc -o ${kernels}.o)
  add_library(${name} MODULE ${name}.cpp ${kernels}.o)
  set_target_properties(${name} PROPERTIES PREFIX "")
  target_include_directories(${name} PRIVATE ${PROJECT_SOURCE_DIR}/tests)
  target_link_libraries(${name} PRIVATE TBB::tbb)
  target_link_options(${name} PRIVATE LINKER:-Bsymbolic,-z,noexecstack)
endfunction()

ispc_module(ispc_peer kernels -O3 --opt=disable-fma)
ispc_module(ispc_programs_peer programs)
