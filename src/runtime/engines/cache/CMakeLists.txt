brook_library(cache USES brook_support brook_system)
