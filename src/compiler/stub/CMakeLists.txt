brook_library(stub USES brook_abi)
