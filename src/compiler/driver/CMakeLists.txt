brook_library(driver USES brook_emit brook_opt brook_stub brook_system)
