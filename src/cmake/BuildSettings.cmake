# Settings and helpers for building this project; not installed.
set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_CXX_VISIBILITY_PRESET hidden)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(CMAKE_INSTALL_RPATH_USE_LINK_PATH ON)
set(CMAKE_CXX_FLAGS_RELEASE "-O2 -DNDEBUG")

# The build tree has the layout of an installation, so tests can use it as a prefix.
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)
file(CREATE_LINK ${PROJECT_SOURCE_DIR}/include ${PROJECT_BINARY_DIR}/include SYMBOLIC)

add_compile_options(-Wall -Wextra -Wno-missing-field-initializers -ffp-contract=off $<$<BOOL:${BROOK_WERROR}>:-Werror>)
if(BROOK_SANITIZE)
  add_compile_options(-fsanitize=${BROOK_SANITIZE} -fno-sanitize-recover=all -fno-omit-frame-pointer)
  add_link_options(-fsanitize=${BROOK_SANITIZE})
endif()

# brook_library(NAME [FOLDERS ...] [USES ...]): the static library brook_NAME, made of every source in the
# current folder and in those below it that are named.
function(brook_library name)
  cmake_parse_arguments(PARSE_ARGV 1 ARG "" "" "FOLDERS;USES")
  list(TRANSFORM ARG_FOLDERS APPEND /*.cpp)
  file(GLOB sources CONFIGURE_DEPENDS *.cpp ${ARG_FOLDERS})
  add_library(brook_${name} STATIC ${sources})
  target_include_directories(brook_${name} PUBLIC ${PROJECT_SOURCE_DIR}/src)
  target_link_libraries(brook_${name} PUBLIC ${ARG_USES})
endfunction()

# Whatever loads engines depends on this target, which stands for all of them.
add_custom_target(brook_engines)

# brook_engine(NAME SOURCE... [USES ...]): the module lib/brook/NAME.so, built by the target brook_NAME_module.
function(brook_engine name)
  cmake_parse_arguments(PARSE_ARGV 1 ARG "" "" USES)
  set(target brook_${name}_module)
  add_library(${target} MODULE ${ARG_UNPARSED_ARGUMENTS})
  set_target_properties(${target} PROPERTIES
    OUTPUT_NAME ${name} PREFIX "" LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib/brook)
  target_link_libraries(${target} PRIVATE ${ARG_USES})
  add_dependencies(brook_engines ${target})
  install(TARGETS ${target} LIBRARY DESTINATION lib/brook)
endfunction()

# brook_public_library(NAME SOURCE...): the installed library libNAME.so over `device`, which users call Brook::NAME.
function(brook_public_library name)
  add_library(${name} SHARED ${ARGN})
  add_library(Brook::${name} ALIAS ${name})
  target_include_directories(${name} PUBLIC
    $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include> $<INSTALL_INTERFACE:include>)
  target_link_libraries(${name} PRIVATE brook_device)
  target_link_options(${name} PRIVATE LINKER:--exclude-libs,ALL)
  set_target_properties(${name} PROPERTIES VISIBILITY_INLINES_HIDDEN ON)
  add_dependencies(${name} brook_engines)
  if(WIN32)
    set_target_properties(${name} PROPERTIES PREFIX "")
  endif()
  install(TARGETS ${name} EXPORT BrookTargets LIBRARY DESTINATION lib ARCHIVE DESTINATION lib RUNTIME DESTINATION bin)
endfunction()
