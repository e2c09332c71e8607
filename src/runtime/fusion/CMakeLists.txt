brook_library(fusion USES brook_device brook_lift brook_cache)
