add_executable(brcc main.cpp)
target_link_libraries(brcc PRIVATE brook_driver)
if(NOT BROOK_SANITIZE)
  # Loading shared libraries would take longer than compiling a typical file.
  target_link_options(brcc PRIVATE -static-libstdc++ -static-libgcc LINKER:--as-needed,--gc-sections)
endif()
add_executable(Brook::brcc ALIAS brcc)
install(TARGETS brcc EXPORT BrookTargets RUNTIME DESTINATION bin)
