file(GLOB sources CONFIGURE_DEPENDS *.cpp)
brook_public_library(aticalrt ${sources})

brook_public_library(aticalcl compiler/calcl.cpp)
target_link_libraries(aticalcl PUBLIC aticalrt)
set_target_properties(aticalcl PROPERTIES INSTALL_RPATH $ORIGIN)

if(WIN32)
  # As AMD's are named there.
  set_target_properties(aticalrt PROPERTIES RUNTIME_OUTPUT_NAME aticalrt64)
  set_target_properties(aticalcl PROPERTIES RUNTIME_OUTPUT_NAME aticalcl64)
endif()
