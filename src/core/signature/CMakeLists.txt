brook_library(signature USES brook_support)
