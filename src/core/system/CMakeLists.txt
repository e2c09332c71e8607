add_library(brook_system STATIC $<IF:$<PLATFORM_ID:Windows>,windows.cpp,linux.cpp>)
target_include_directories(brook_system PUBLIC ${PROJECT_SOURCE_DIR}/src)
target_link_libraries(brook_system PRIVATE ${CMAKE_DL_LIBS} $<$<PLATFORM_ID:Windows>:ntdll>)
# GCC takes MinGW's reads of the thread's block for reads through a null pointer.
target_compile_options(brook_system PRIVATE $<$<PLATFORM_ID:Windows>:-Wno-array-bounds>)
