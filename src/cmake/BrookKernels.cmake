cmake_policy(PUSH)
cmake_policy(VERSION 3.20...3.25)

# brook_add_kernels(TARGET FILE.br... [DIALECT amd|stanford] [OPTIONS FLAG...])
#
# Compiles each file with brcc, adds the generated C++ to TARGET and links it to libbrook. Call it in the folder that
# creates TARGET. The header of a/b.br can be included as "b.h" or, to tell two of one name apart, as "a/b.h".
# brcc sees TARGET's include directories and compile definitions. In Stanford's dialect a .br file has no header, and a
# .brh file gives "b.hpp".
function(brook_add_kernels target)
  cmake_parse_arguments(PARSE_ARGV 1 ARG "" DIALECT OPTIONS)
  if(ARG_DIALECT)
    list(APPEND ARG_OPTIONS --dialect=${ARG_DIALECT})
  endif()
  if(NOT ARG_UNPARSED_ARGUMENTS)
    message(FATAL_ERROR "brook_add_kernels(${target}) names no .br file")
  endif()
  set(root "${CMAKE_CURRENT_BINARY_DIR}/${target}_kernels")
  set(includes "$<REMOVE_DUPLICATES:$<TARGET_PROPERTY:${target},INCLUDE_DIRECTORIES>>")
  set(definitions "$<TARGET_PROPERTY:${target},COMPILE_DEFINITIONS>")
  target_include_directories(${target} PUBLIC "$<BUILD_INTERFACE:${root}>")

  foreach(source IN LISTS ARG_UNPARSED_ARGUMENTS)
    cmake_path(ABSOLUTE_PATH source NORMALIZE)
    cmake_path(GET source PARENT_PATH source_folder)
    cmake_path(RELATIVE_PATH source OUTPUT_VARIABLE name)
    string(REPLACE "../" "__/" stem "${name}")
    cmake_path(REMOVE_EXTENSION stem LAST_ONLY)
    set(stem "${root}/${stem}")
    cmake_path(GET stem PARENT_PATH folder)
    if(NOT --dialect=stanford IN_LIST ARG_OPTIONS)
      set(outputs "${stem}.cpp" "${stem}.h" "${stem}_gpu.h")
    elseif(source MATCHES "\\.brhi?$")
      set(outputs "${stem}.hpp")
    else()
      set(outputs "${stem}.cpp")
    endif()
    list(GET outputs 0 first)

    add_custom_command(
      OUTPUT ${outputs}
      COMMAND "${CMAKE_COMMAND}" -E make_directory "${folder}"
      COMMAND Brook::brcc "$<$<BOOL:${includes}>:-I$<JOIN:${includes},;-I>>"
              "$<$<BOOL:${definitions}>:-D$<JOIN:${definitions},;-D>>"
              ${ARG_OPTIONS} -MD -MF "${first}.d" -o "${stem}" "${source}"
      DEPENDS "${source}" "$<TARGET_FILE:Brook::brcc>"
      DEPFILE "${first}.d"
      WORKING_DIRECTORY "${CMAKE_CURRENT_SOURCE_DIR}"
      COMMENT "Compiling Brook+ kernels ${name}"
      COMMAND_EXPAND_LISTS VERBATIM)
    target_sources(${target} PRIVATE ${outputs})
    target_include_directories(${target} PUBLIC "$<BUILD_INTERFACE:${folder}>")
    # Host code in the .br file includes headers from beside it.
    set_property(SOURCE "${stem}.cpp" APPEND PROPERTY INCLUDE_DIRECTORIES "${source_folder}")
  endforeach()

  # The properties, unlike target_link_libraries, suit callers who use either of its signatures.
  set_property(TARGET ${target} APPEND PROPERTY LINK_LIBRARIES Brook::brook)
  set_property(TARGET ${target} APPEND PROPERTY INTERFACE_LINK_LIBRARIES Brook::brook)
endfunction()

cmake_policy(POP)
