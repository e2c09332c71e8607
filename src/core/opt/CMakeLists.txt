brook_library(opt USES brook_ir)
