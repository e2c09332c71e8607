add_executable(random_programs executor.cpp generator.cpp main.cpp model.cpp program.cpp)
target_include_directories(random_programs PRIVATE ${PROJECT_SOURCE_DIR}/tests)
brook_add_kernels(random_programs kernels.br OPTIONS -p cpu)
set_source_files_properties(${CMAKE_CURRENT_BINARY_DIR}/random_programs_kernels/kernels.cpp PROPERTIES COMPILE_OPTIONS -O0)

# Building the kernels is what takes time, and most on PoCL.
foreach(run "check;0;150" "source;0;150" "cpu;0;30" "cpu;always;60" "opencl;always;3" "cuda;0;30" "cuda;always;30")
  list(POP_FRONT run engine fusion count)
  if(engine STREQUAL source OR engine IN_LIST tested_engines)
    add_test(NAME random_programs_${engine}_fusion_${fusion} COMMAND random_programs 0 ${count})
    set_tests_properties(random_programs_${engine}_fusion_${fusion} PROPERTIES
      ENVIRONMENT "BRT_RUNTIME=${engine};BRT_FUSION=${fusion};BRT_CACHE_DIR=${PROJECT_BINARY_DIR}/kernel-cache")
  endif()
endforeach()

# Threads that share large streams. By default, few calls are put off once they have met.
if(cpu IN_LIST tested_engines)
  foreach(fusion default always)
    add_test(NAME random_programs_crowded_fusion_${fusion} COMMAND random_programs 0 5 crowded)
    set_tests_properties(random_programs_crowded_fusion_${fusion} PROPERTIES
      ENVIRONMENT "BRT_RUNTIME=cpu;BRT_FUSION=${fusion};BRT_CACHE_DIR=${PROJECT_BINARY_DIR}/kernel-cache")
  endforeach()
endif()
