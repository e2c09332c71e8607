# brook-il shows the source without the engine.
add_subdirectory(source)

if(NOT BROOK_ENGINE_OPENCL)
  return()
endif()

brook_library(opencl USES brook_opencl_source brook_cache OpenCL::OpenCL Threads::Threads)
brook_engine(opencl module/module.cpp USES brook_opencl)
