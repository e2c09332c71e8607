brook_library(binding USES brook_signature brook)
