# Old builds link this API as -lbrook too, so it is part of that library.
file(GLOB sources CONFIGURE_DEPENDS *.cpp)
target_sources(brook PRIVATE ${sources})
