brook_library(abi USES brook_sema)
