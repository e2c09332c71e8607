brook_library(check USES brook_device)
brook_engine(check module/entry.cpp USES brook_check)
