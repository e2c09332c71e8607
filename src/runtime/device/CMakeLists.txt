brook_library(device USES brook_il brook_system)
