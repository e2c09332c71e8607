brook_library(il USES brook_support)
