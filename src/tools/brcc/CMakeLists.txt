add_executable(brcc main.cpp)
target_link_libraries(brcc PRIVATE brook_driver)

# Loading even the C library alone adds a fifth to a typical compile. GNU ld warns about a few functions of glibc here,
# which only code that brcc does not use calls.
include(CheckLinkerFlag)
check_linker_flag(CXX "-static;LINKER:--gc-sections" BROOK_CAN_LINK_STATICALLY)
if(BROOK_CAN_LINK_STATICALLY AND NOT BROOK_SANITIZE)
  target_link_options(brcc PRIVATE -static LINKER:--gc-sections)
endif()

add_executable(Brook::brcc ALIAS brcc)
install(TARGETS brcc EXPORT BrookTargets RUNTIME DESTINATION bin)
