set(kernels ${CMAKE_CURRENT_BINARY_DIR}/service_kernels)
add_custom_command(OUTPUT ${kernels}.cpp ${kernels}.h ${kernels}_gpu.h
  COMMAND brcc -p cpu -o ${kernels} services.br
  DEPENDS services.br brcc WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR} VERBATIM)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
brook_public_library(brook ${sources} ${kernels}.cpp)
target_link_libraries(brook PRIVATE brook_fusion brook_signature)
target_include_directories(brook PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
set_target_properties(brook PROPERTIES VERSION ${PROJECT_VERSION} SOVERSION ${PROJECT_VERSION_MAJOR})
