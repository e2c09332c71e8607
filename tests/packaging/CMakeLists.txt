# A sanitized libbrook cannot be loaded by the plain programs that these tests build.
if(BROOK_SANITIZE)
  return()
endif()

foreach(route installed tarball deb fetch_content)
  add_test(NAME packaging_${route}
    COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/test.sh ${route} ${PROJECT_SOURCE_DIR} ${PROJECT_BINARY_DIR})
  set_tests_properties(packaging_${route} PROPERTIES LABELS packaging RESOURCE_LOCK install_manifest ENVIRONMENT
    "BRT_RUNTIME=check;CXX=${CMAKE_CXX_COMPILER};CMAKE_CXX_COMPILER_LAUNCHER=${CMAKE_CXX_COMPILER_LAUNCHER};BROOK_WERROR=${BROOK_WERROR}")
endforeach()
# This one builds the compiler and the runtime again, which is quick only with ccache.
set_tests_properties(packaging_fetch_content PROPERTIES LABELS "packaging;slow" RESOURCE_LOCK "")

if(BROOK_PYTHON AND BROOK_ENGINE_CPU)
  foreach(route wheel git_url)
    add_test(NAME packaging_python_${route} COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/python.sh ${route} ${PROJECT_SOURCE_DIR})
    set_tests_properties(packaging_python_${route} PROPERTIES LABELS "packaging;slow" ENVIRONMENT
      "CXX=${CMAKE_CXX_COMPILER};CMAKE_CXX_COMPILER_LAUNCHER=${CMAKE_CXX_COMPILER_LAUNCHER};BROOK_WERROR=${BROOK_WERROR}")
  endforeach()
endif()
