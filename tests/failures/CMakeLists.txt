# These replace OpenCL's functions and the allocator, as sanitizers do.
if(BROOK_SANITIZE OR NOT opencl IN_LIST tested_engines)
  return()
endif()

brook_test(failures USES OpenCL::OpenCL ${CMAKE_DL_LIBS})
target_link_options(failures_test PRIVATE LINKER:--no-as-needed)
set_target_properties(failures_test PROPERTIES ENABLE_EXPORTS ON CXX_VISIBILITY_PRESET default)
brook_add_kernels(failures_test kernels.br)
brook_test_each_engine(failures failures_test)
