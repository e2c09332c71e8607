cmake_policy(PUSH)
cmake_policy(VERSION 3.20...3.25)

# Gives the -D flags that CMake's own variables pass to the C++ compiler, such as a Release build's NDEBUG.
function(_brook_definitions_of_configurations target result)
  set(undefined "$<TARGET_PROPERTY:${target},COMPILE_OPTIONS>")
  set(all "")
  foreach(configuration "" ${CMAKE_BUILD_TYPE} ${CMAKE_CONFIGURATION_TYPES})
    set(applies 1)
    set(variable CMAKE_CXX_FLAGS)
    if(configuration)
      set(applies "$<CONFIG:${configuration}>")
      string(TOUPPER "${variable}_${configuration}" variable)
    endif()
    separate_arguments(flags NATIVE_COMMAND "${${variable}}")
    list(FILTER flags INCLUDE REGEX "^[-/]D[A-Za-z0-9_]+(=[^>]*)?$")
    foreach(flag IN LISTS flags)
      string(REGEX REPLACE "^.D([^=]+)(.*)" "$<$<AND:${applies},$<NOT:$<IN_LIST:-U\\1,${undefined}>>>:-D\\1\\2>" flag "${flag}")
      list(APPEND all "${flag}")
    endforeach()
  endforeach()
  set(${result} "$<FILTER:$<JOIN:${all},;>,INCLUDE,.>" PARENT_SCOPE)
endfunction()

# brook_add_kernels(TARGET FILE.br... [DIALECT amd|stanford] [OPTIONS FLAG...])
#
# Compiles each file with brcc, adds the generated C++ to TARGET and links it to libbrook. Call it in the folder that
# creates TARGET. The header of a/b.br can be included as "b.h", as "brookgenfiles/b.h" or, to tell two of one name
# apart, as "a/b.h". brcc sees TARGET's include directories and compile definitions, and those of the configuration. In
# Stanford's dialect a .br file has no header, and a .brh file gives "b.hpp".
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
  _brook_definitions_of_configurations(${target} flags)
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
      # The projects of AMD's SDK have the header in this folder.
      cmake_path(GET stem FILENAME header)
      file(GENERATE OUTPUT "${folder}/brookgenfiles/${header}.h" CONTENT "#include \"../${header}.h\"\n")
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
              "${flags}" "$<$<BOOL:${definitions}>:-D$<JOIN:${definitions},;-D>>"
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
