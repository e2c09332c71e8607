# The compiler and the runtime both use `core`, and never each other.
add_subdirectory(core)
add_subdirectory(compiler)
add_subdirectory(runtime)
add_subdirectory(tools)
if(BROOK_PYTHON)
  add_subdirectory(python)
endif()
