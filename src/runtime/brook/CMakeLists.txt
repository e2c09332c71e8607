file(GLOB sources CONFIGURE_DEPENDS *.cpp)
brook_public_library(brook ${sources})
set_target_properties(brook PROPERTIES VERSION ${PROJECT_VERSION} SOVERSION ${PROJECT_VERSION_MAJOR})
