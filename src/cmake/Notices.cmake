# The licence notices of the libraries that our binaries hold, or that a wheel bundles beside them. They are taken from the
# installed packages, so they are those of the versions that were linked.
if(WIN32)
  # These two were built from the sources of the host's packages.
  set(linked /usr/lib/llvm-19/lib/libLLVMSupport.a /usr/include/fmt/format.h)
  set(runtimes libstdc++-6.dll libwinpthread-1.dll)
else()
  get_target_property(fmt_headers fmt::fmt INTERFACE_INCLUDE_DIRECTORIES)
  set(linked ${LLVM_LIBRARY_DIR}/libLLVMSupport.a ${fmt_headers}/fmt/format.h)
  set(runtimes libstdc++.a libc.a)
  get_target_property(engines brook_engines MANUALLY_ADDED_DEPENDENCIES)
  list(TRANSFORM engines REPLACE ".+" "$<TARGET_FILE:\\0>")
  list(APPEND linked ${engines})
endif()
foreach(library ${runtimes})
  execute_process(COMMAND ${CMAKE_CXX_COMPILER} -print-file-name=${library}
    OUTPUT_VARIABLE path OUTPUT_STRIP_TRAILING_WHITESPACE)
  if(IS_ABSOLUTE ${path})
    list(APPEND linked ${path})
  endif()
endforeach()

set(destination share/doc/brook/notices)
set(component "")
if(SKBUILD)
  set(destination ${SKBUILD_METADATA_DIR}/licenses)
  set(component COMPONENT python)
endif()
list(JOIN linked "]] [[" files)
install(CODE "execute_process(COMMAND bash [[${CMAKE_CURRENT_LIST_DIR}/notices.sh]] [[${PROJECT_BINARY_DIR}/notices]]
  [[${files}]] COMMAND_ERROR_IS_FATAL ANY)" ${component})
install(DIRECTORY ${PROJECT_BINARY_DIR}/notices/ DESTINATION ${destination} ${component})
