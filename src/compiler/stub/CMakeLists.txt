brook_library(stub USES brook_sema)
