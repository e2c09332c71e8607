brook_library(emit USES brook_abi brook_il brook_lower)
