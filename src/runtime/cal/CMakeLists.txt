file(GLOB sources CONFIGURE_DEPENDS *.cpp)
brook_public_library(aticalrt ${sources})

brook_public_library(aticalcl compiler/calcl.cpp)
target_link_libraries(aticalcl PUBLIC aticalrt)
set_target_properties(aticalcl PROPERTIES INSTALL_RPATH $ORIGIN)
