if(NOT BROOK_ENGINE_CUDA)
  return()
endif()

brook_library(cuda USES brook_gpu)
brook_engine(cuda module/module.cpp USES brook_cuda)
