if(WIN32)
  add_library(brook_system STATIC windows.cpp)
else()
  add_library(brook_system STATIC linux.cpp linux_private_files.cpp linux_quota.cpp)
endif()
target_include_directories(brook_system PUBLIC ${PROJECT_SOURCE_DIR}/src)
target_link_libraries(brook_system PRIVATE ${CMAKE_DL_LIBS} $<$<PLATFORM_ID:Windows>:ntdll>)
# GCC takes MinGW's reads of the thread's block for reads through a null pointer.
target_compile_options(brook_system PRIVATE $<$<PLATFORM_ID:Windows>:-Wno-array-bounds>)
