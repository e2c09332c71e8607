# The package `brook`. The build tree has it in ./python, and a wheel takes the component `python`.
find_package(Python 3.10 REQUIRED COMPONENTS Interpreter Development.Module ${SKBUILD_SABI_COMPONENT} NumPy)
execute_process(COMMAND ${Python_EXECUTABLE} -m nanobind --cmake_dir
  OUTPUT_VARIABLE nanobind_ROOT OUTPUT_STRIP_TRAILING_WHITESPACE COMMAND_ERROR_IS_FATAL ANY)
find_package(nanobind CONFIG REQUIRED)

set(package ${PROJECT_BINARY_DIR}/python/brook)
file(GLOB sources CONFIGURE_DEPENDS native/*.cpp)
nanobind_add_module(brook_python STABLE_ABI NB_STATIC NB_SUPPRESS_WARNINGS NOMINSIZE NOSTRIP ${sources})
target_link_libraries(brook_python PRIVATE brook_binding brook_driver Python::NumPy)
set_source_files_properties(native/array.cpp PROPERTIES COMPILE_OPTIONS -O3)  # For its loops over elements.
# Other extensions bring an LLVM of their own.
target_link_options(brook_python PRIVATE LINKER:--gc-sections,--exclude-libs,ALL)
set_target_properties(brook_python PROPERTIES
  OUTPUT_NAME _native LIBRARY_OUTPUT_DIRECTORY ${package} INSTALL_RPATH $ORIGIN/lib)

file(GLOB modules CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR}/brook brook/*.py brook/*.pyi brook/py.typed)
file(MAKE_DIRECTORY ${package})
foreach(module IN LISTS modules)
  file(CREATE_LINK ${CMAKE_CURRENT_SOURCE_DIR}/brook/${module} ${package}/${module} SYMBOLIC)
endforeach()

if(SKBUILD)
  get_target_property(engines brook_engines MANUALLY_ADDED_DEPENDENCIES)
  install(TARGETS brook_python DESTINATION brook COMPONENT python)
  install(TARGETS ${engines} DESTINATION brook/lib/brook COMPONENT python)
  install(TARGETS brcc DESTINATION ${SKBUILD_SCRIPTS_DIR} COMPONENT python)
  file(GLOB notice ${nanobind_ROOT}/../../nanobind-*.dist-info/licenses/LICENSE)
  install(FILES ${notice} DESTINATION ${SKBUILD_METADATA_DIR}/licenses/nanobind COMPONENT python)
  # A wheel holds no links, so the library goes by the one name that is looked for.
  install(PROGRAMS $<TARGET_FILE:brook> DESTINATION brook/lib RENAME $<TARGET_SONAME_FILE_NAME:brook> COMPONENT python)
endif()
