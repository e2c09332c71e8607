# Builds the libraries that Debian does not package for MinGW. Sourced.

# cross_cmake SOURCE [ARGUMENT...]: configures in SOURCE/build.
cross_cmake() {
  cmake -S "$1" -B "$1/build" -G Ninja --log-level=ERROR -Wno-dev --toolchain "$PWD/cross/windows.cmake" \
    -DCMAKE_BUILD_TYPE=Release -DCMAKE_CXX_FLAGS_RELEASE='-O2 -DNDEBUG' -DCMAKE_CXX_COMPILER_LAUNCHER=ccache "${@:2}"
}

# Only the library Support, which is all that the compiler uses.
build_llvm() {
  unpack_source "$1" llvm-toolchain-19 --no-wildcards-match-slash '*/llvm' '*/cmake' --exclude='*/llvm/test'
  cross_cmake "$1/llvm-toolchain-19/llvm" -DLLVM_TARGETS_TO_BUILD= -DLLVM_ENABLE_{ZLIB,ZSTD,LIBXML2}=OFF \
    -DLLVM_INCLUDE_{TESTS,TOOLS,UTILS,RUNTIMES,EXAMPLES,BENCHMARKS,DOCS}=OFF -DLLVM_HOST_TRIPLE=x86_64-w64-windows-gnu
  cmake --build "$1/llvm-toolchain-19/llvm/build" --parallel "$(nproc)" --target LLVMSupport
}

# build_package ROOT PACKAGE [CMAKE-ARGUMENT...]
build_package() {
  unpack_source "$1" "$2"
  cross_cmake "$1/$2" -DCMAKE_INSTALL_PREFIX="$1" "${@:3}"
  cmake --build "$1/$2/build" --parallel "$(nproc)" --target install
}

# Drivers bring OpenCL.dll, so linking needs only the names of its functions.
describe_opencl() {
  mkdir -p "$1/include" "$1/lib"
  cp -r /usr/include/CL "$1/include"
  { echo EXPORTS; grep -o '^cl[A-Za-z0-9]*' /usr/include/CL/cl.h; } >"$1/OpenCL.def"
  x86_64-w64-mingw32-dlltool --input-def "$1/OpenCL.def" --dllname OpenCL.dll --output-lib "$1/lib/libOpenCL.dll.a"
}

# make_windows_root ROOT
make_windows_root() {
  build_package "$1" fmtlib -DFMT_TEST=OFF -DFMT_DOC=OFF
  build_package "$1" googletest
  describe_opencl "$1"
  build_llvm "$1"
  # Two programs that both find no prefix would race to make it.
  WINEDEBUG=-all WINEPREFIX=$1/wine wine wineboot --init
}
