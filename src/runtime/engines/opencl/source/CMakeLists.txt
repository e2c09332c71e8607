brook_library(opencl_source USES brook_lift)
