brook_library(fusion FOLDERS planning running USES brook_device brook_lift brook_cache)
