brook_library(gpu_source USES brook_lift)
