brook_library(sema USES brook_syntax)
