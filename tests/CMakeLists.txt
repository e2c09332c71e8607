# brook_test(NAME [USES ...]): the GoogleTest program NAME_test, made of every source in the current folder.
function(brook_test name)
  cmake_parse_arguments(PARSE_ARGV 1 ARG "" "" USES)
  file(GLOB sources CONFIGURE_DEPENDS *.cpp)
  add_executable(${name}_test ${sources})
  target_compile_options(${name}_test PRIVATE -O0)
  target_include_directories(${name}_test PRIVATE ${PROJECT_SOURCE_DIR}/tests ${PROJECT_SOURCE_DIR}/src)
  target_link_libraries(${name}_test PRIVATE GTest::gmock_main ${ARG_USES})
endfunction()

set(tested_engines check)
if(TARGET brook_cpu_module)
  list(APPEND tested_engines cpu)
endif()
# An emulator has no OpenCL driver.
if(TARGET brook_opencl_module AND NOT CMAKE_CROSSCOMPILING)
  list(APPEND tested_engines opencl)
endif()

option(BROOK_TEST_CUDA "Also run the tests on the cuda engine, which needs a GPU" OFF)
if(BROOK_TEST_CUDA)
  list(APPEND tested_engines cuda)
endif()

# brook_test_each_engine(NAME COMMAND...): the test NAME_<engine>, under BRT_RUNTIME, for each engine that can run.
function(brook_test_each_engine name)
  foreach(engine ${tested_engines})
    add_test(NAME ${name}_${engine} COMMAND ${ARGN})
    set_tests_properties(${name}_${engine} PROPERTIES
      ENVIRONMENT "BRT_RUNTIME=${engine};BRT_VERIFY=1;BRT_CACHE_DIR=${PROJECT_BINARY_DIR}/kernel-cache")
  endforeach()
endfunction()

file(GLOB suites CONFIGURE_DEPENDS */CMakeLists.txt)
if(WIN32)
  # The others call Linux, or run its programs.
  list(FILTER suites INCLUDE REGEX "/(cal|programs|released|runtime|stanford|windows)/CMakeLists.txt$")
elseif(CMAKE_CROSSCOMPILING)
  # Scripts cannot start the programs without an emulator.
  list(FILTER suites EXCLUDE REGEX "/(brook-il|packaging|profile|tutorial)/CMakeLists.txt$")
endif()
foreach(suite ${suites})
  cmake_path(GET suite PARENT_PATH folder)
  add_subdirectory(${folder})
endforeach()
