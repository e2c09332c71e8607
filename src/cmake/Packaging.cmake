# What is installed besides the targets, and the packages that CPack makes of it. Libraries go to lib on every system,
# because that is where brook-il looks for engines.
include(CMakePackageConfigHelpers)
write_basic_package_version_file(BrookConfigVersion.cmake COMPATIBILITY AnyNewerVersion)
configure_file(src/cmake/brook.pc.in brook.pc @ONLY)

install(EXPORT BrookTargets NAMESPACE Brook:: DESTINATION lib/cmake/Brook)
install(FILES src/cmake/BrookConfig.cmake src/cmake/BrookKernels.cmake ${PROJECT_BINARY_DIR}/BrookConfigVersion.cmake
        DESTINATION lib/cmake/Brook)
install(FILES ${PROJECT_BINARY_DIR}/brook.pc DESTINATION lib/pkgconfig)
install(DIRECTORY include/ DESTINATION include)
install(DIRECTORY docs/man/ DESTINATION share/man/man1)
install(DIRECTORY docs samples DESTINATION share/doc/brook PATTERN man EXCLUDE)
install(FILES LICENSE DESTINATION share/doc/brook)

if(MINGW)
  foreach(library libstdc++-6.dll libgcc_s_seh-1.dll libwinpthread-1.dll)
    execute_process(COMMAND ${CMAKE_CXX_COMPILER} -print-file-name=${library}
      OUTPUT_VARIABLE path OUTPUT_STRIP_TRAILING_WHITESPACE)
    file(COPY ${path} DESTINATION ${CMAKE_RUNTIME_OUTPUT_DIRECTORY})
    install(PROGRAMS ${path} DESTINATION bin)
  endforeach()
endif()

if(PROJECT_IS_TOP_LEVEL)
  if(WIN32)
    set(CPACK_GENERATOR ZIP)
  else()
    set(CPACK_GENERATOR TGZ DEB)
  endif()
  set(CPACK_PACKAGE_NAME brook)
  set(CPACK_PACKAGE_CONTACT "The brcc project")
  set(CPACK_PACKAGE_DESCRIPTION "Compiles Brook+ kernels to AMD IL, and runs them on CPUs and GPUs.")
  set(CPACK_STRIP_FILES ON)
  set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
  set(CPACK_DEBIAN_PACKAGE_SECTION devel)
  set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
  include(CPack)
endif()
