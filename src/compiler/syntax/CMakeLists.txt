# Full tables halve the work for each byte.
flex_target(lexer ${PROJECT_SOURCE_DIR}/grammar/lexer.l ${CMAKE_CURRENT_BINARY_DIR}/lexer.cpp COMPILE_FLAGS -Cfe)
bison_target(parser ${PROJECT_SOURCE_DIR}/grammar/parser.y ${CMAKE_CURRENT_BINARY_DIR}/grammar.cpp
  DEFINES_FILE ${CMAKE_CURRENT_BINARY_DIR}/grammar.h COMPILE_FLAGS "-Wall -Wno-precedence -Werror")
set_source_files_properties(${FLEX_lexer_OUTPUTS} ${BISON_parser_OUTPUT_SOURCE} PROPERTIES COMPILE_OPTIONS -w)

file(GLOB library CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/include/brook/lib/*.br)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${library})
foreach(file ${library})
  file(READ ${file} text)
  cmake_path(GET file FILENAME name)
  string(APPEND headers "{\"brook/lib/${name}\", R\"brook(${text})brook\"},\n")
endforeach()
file(CONFIGURE OUTPUT library.inc CONTENT "@headers@" @ONLY)

if(WIN32)
  set(llvm_system_libraries psapi ole32 uuid ws2_32 ntdll)
endif()
# By path, since the target LLVMSupport also brings compression libraries that we have no use for.
brook_library(syntax USES brook_support ${LLVM_LIBRARY_DIR}/libLLVMSupport.a ${LLVM_LIBRARY_DIR}/libLLVMDemangle.a
  ${llvm_system_libraries})
target_sources(brook_syntax PRIVATE ${FLEX_lexer_OUTPUTS} ${BISON_parser_OUTPUTS})
target_include_directories(brook_syntax SYSTEM PRIVATE ${PROJECT_BINARY_DIR}/src PUBLIC ${LLVM_INCLUDE_DIRS})
