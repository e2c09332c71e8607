# 64-bit Windows, with Debian's MinGW and Wine. `./build.sh windows` fills the root.
set(CMAKE_SYSTEM_NAME Windows)
set(CMAKE_SYSTEM_PROCESSOR AMD64)
set(CMAKE_C_COMPILER x86_64-w64-mingw32-gcc-posix)
set(CMAKE_CXX_COMPILER x86_64-w64-mingw32-g++-posix)
set(CMAKE_RC_COMPILER x86_64-w64-mingw32-windres)

cmake_path(SET checkout NORMALIZE ${CMAKE_CURRENT_LIST_DIR}/..)
set(root ${checkout}build-roots/windows)
set(CMAKE_FIND_ROOT_PATH ${root} ${root}/llvm-toolchain-19/llvm/build)
set(CMAKE_PREFIX_PATH ${CMAKE_FIND_ROOT_PATH})
foreach(kind LIBRARY INCLUDE PACKAGE)
  set(CMAKE_FIND_ROOT_PATH_MODE_${kind} ONLY)
endforeach()
set(CMAKE_CROSSCOMPILING_EMULATOR
  env WINEDEBUG=-all WINEPREFIX=${root}/wine WINEPATH=${checkout}build-windows/bin LC_ALL=C.UTF-8 wine)
