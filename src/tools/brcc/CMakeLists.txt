add_executable(brcc main.cpp heap.cpp)
target_link_libraries(brcc PRIVATE brook_driver)
if(NOT BROOK_SANITIZE)
  # Loading shared libraries would take longer than compiling a typical file.
  # The wraps keep the linker from warning about functions that only unused parts of LLVM call.
  target_link_options(brcc PRIVATE -static LINKER:--gc-sections,--wrap=getpwnam_r,--wrap=getpwuid_r)
endif()
add_executable(Brook::brcc ALIAS brcc)
install(TARGETS brcc EXPORT BrookTargets RUNTIME DESTINATION bin)
