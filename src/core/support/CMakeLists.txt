brook_library(support)
target_include_directories(brook_support SYSTEM PUBLIC $<TARGET_PROPERTY:fmt::fmt,INTERFACE_INCLUDE_DIRECTORIES>)
target_compile_definitions(brook_support PUBLIC BROOK_VERSION="${PROJECT_VERSION}")
