brook_library(lift USES brook_il brook_opt)
