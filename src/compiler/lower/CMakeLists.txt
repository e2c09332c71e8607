set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS math.br)
file(READ math.br math_source)
file(CONFIGURE OUTPUT math.br.inc CONTENT "R\"brook(@math_source@)brook\"\n" @ONLY)

brook_library(lower USES brook_sema brook_opt)
target_include_directories(brook_lower PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
