if(NOT BROOK_ENGINE_OPENCL)
  return()
endif()

brook_library(opencl USES brook_gpu OpenCL::OpenCL)
brook_engine(opencl module/module.cpp USES brook_opencl)
