if(NOT WIN32)
  return()
endif()

set(scripts ${CMAKE_CURRENT_SOURCE_DIR})
set(brcc ${CMAKE_CROSSCOMPILING_EMULATOR} $<TARGET_FILE:brcc>)
if(BROOK_NATIVE_BRCC)
  foreach(corpus tests samples)
    add_test(NAME windows_same_bytes_${corpus}
      COMMAND ${scripts}/same_bytes.sh ${PROJECT_SOURCE_DIR}/${corpus} ${BROOK_NATIVE_BRCC} ${brcc})
  endforeach()
  add_test(NAME windows_microsoft_mode COMMAND ${scripts}/microsoft_mode.sh ${PROJECT_SOURCE_DIR} ${BROOK_NATIVE_BRCC})
endif()
add_test(NAME windows_programs COMMAND ${scripts}/programs.sh ${PROJECT_BINARY_DIR} ${CMAKE_CROSSCOMPILING_EMULATOR})
