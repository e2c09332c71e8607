add_subdirectory(brcc)
add_subdirectory(brook-il)
