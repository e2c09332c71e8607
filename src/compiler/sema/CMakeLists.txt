brook_library(sema FOLDERS checker USES brook_signature brook_syntax)
# Windows hides M_PI and its like otherwise.
set_source_files_properties(c_library.cpp PROPERTIES COMPILE_DEFINITIONS _USE_MATH_DEFINES)
