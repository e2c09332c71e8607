brook_library(sema USES brook_signature brook_syntax)
