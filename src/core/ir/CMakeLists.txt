brook_library(ir USES brook_support)
