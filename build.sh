#!/usr/bin/env bash
# Builds in ./build, and then does what it is asked. It uses an active conda environment. Otherwise it installs what is
# missing on Debian and its relatives, and names it elsewhere.
set -euo pipefail
cd "$(dirname "$0")"
# Lets ccache serve a build of the same sources in another place, as pip makes.
export CCACHE_BASEDIR=$PWD

usage() {
  cat <<'TEXT'
usage: ./build.sh [COMMAND]
  build             build the compiler, the runtime and the tools (the default)
  compiler          build only brcc, in ./build-compiler; needs no oneTBB, SLEEF or OpenCL
  demo              compile a kernel, run its IL, and build and run a sample
  test [ARGS]       build everything and run the tests; ARGS go to ctest
  gpu-test [ARGS]   the same, also on the cuda engine; needs an NVIDIA GPU
  newest            build, unoptimised, with the newest compiler and libraries of conda-forge; needs micromamba
  lint              check the formatting, and run clang-tidy, ruff and mypy
  wheel [FOLDER]    make a wheel of the Python package that needs no other library, by default in ./dist
  install [PREFIX]  install, by default in /usr/local
  windows [ARGS]    cross-build a zip in ./build-windows, and test it under Wine; ARGS go to ctest
  arm64 [ARGS]      cross-build in ./build-arm64, and test it under qemu; ARGS go to ctest
TEXT
}

tools=(g++ cmake ninja-build ccache flex bison)
compiler_libraries=(libfmt-dev llvm-19-dev libzstd-dev zlib1g-dev)
libraries=("${compiler_libraries[@]}" libtbb-dev libsleef-dev ocl-icd-opencl-dev libgtest-dev libgmock-dev libmpfr-dev)
compiler_packages=("${tools[@]}" "${compiler_libraries[@]}")
build_packages=("${tools[@]}" "${libraries[@]}")
windows_packages=(g++-mingw-w64-x86-64-posix wine wine64 xz-utils python3 clang-19)
arm64_packages=(g++-aarch64-linux-gnu qemu-user)
test_packages=(pocl-opencl-icd git make pkgconf dpkg-dev file gdb)
python_packages=(python3-dev python3-venv)
conda_packages=(gxx cmake ninja flex bison fmt llvmdev zlib zstd libxml2-devel tbb-devel sleef ocl-icd opencl-headers gtest gmock
  mpfr)
# From version 22, clang-tidy skips system headers, which saves a third of its time.
lint_packages=(git clang-format-19 clang-tidy-22)

# Many shells start with an empty "base" active, which nobody chose for this build.
conda=${CONDA_PREFIX:-}
[[ ${CONDA_DEFAULT_ENV:-} != base || -d $conda/lib/cmake/llvm ]] || conda=

need() {
  [[ -z $conda ]] && command -v apt-get >/dev/null || return 0
  local package missing=() sudo=()
  for package in "$@"; do
    [[ $(dpkg-query -W -f='${db:Status-Status}' "$package" 2>/dev/null) == installed* ]] || missing+=("$package")
  done
  ((${#missing[@]} > 0)) || return 0
  ((EUID == 0)) || sudo=(sudo)
  "${sudo[@]}" apt-get update
  "${sudo[@]}" env DEBIAN_FRONTEND=noninteractive apt-get install -y --no-install-recommends "${missing[@]}"
}

# CMake names the libraries that are missing, once it can run.
require() {
  local program missing=()
  for program in "$@"; do
    command -v "$program" >/dev/null || missing+=("$program")
  done
  ((${#missing[@]} > 0)) || return 0
  echo "build.sh: these programs are needed, and were not found: ${missing[*]}" >&2
  exit 1
}

venv=$PWD/build-venv

# need_python GROUP...: installs these groups of pyproject.toml in a virtual environment.
need_python() {
  need "${python_packages[@]}"
  require python3
  [[ -x $venv/bin/pip ]] || python3 -m venv "$venv"
  "$venv/bin/pip" install --quiet 'pip>=25.1'
  "$venv/bin/pip" install --quiet "${@/#/--group=}"
}

# configure_preset PRESET FOLDER [CMAKE-ARGUMENT...]
configure_preset() {
  local compiler=${CXX:-c++} fresh=()
  require cmake ninja "${compiler%% *}"
  # What CMake found in one environment is of no use in another.
  [[ $(sed -n 's/^BROOK_CONDA:STRING=//p' "$2/CMakeCache.txt" 2>/dev/null) == "$conda" ]] || fresh=(--fresh)
  CMAKE_PREFIX_PATH=$conda:${CMAKE_PREFIX_PATH:-} cmake --preset "$1" "${fresh[@]}" --log-level=WARNING \
    --no-warn-unused-cli -DBROOK_CONDA:STRING="$conda" -DBROOK_WERROR="${BROOK_WERROR:-OFF}" \
    -DCMAKE_CXX_COMPILER_LAUNCHER="$(command -v ccache)" "${@:3}"
}

configure() {
  need "${build_packages[@]}"
  configure_preset default build "$@"
}

# configure_with_python GROUP...
configure_with_python() {
  need_python build "$@"
  configure -DBROOK_PYTHON=ON -DPython_EXECUTABLE="$venv/bin/python"
}

build() { cmake --build build --parallel "$(nproc)" --target "$@"; }

product=(brcc brook-il brook aticalrt aticalcl)

demo() {
  build brcc brook-il matmul
  mkdir -p build/demo
  set -x
  cat samples/cal/saxpy.br
  build/bin/brcc -k -o build/demo/demo samples/cal/saxpy.br
  cat build/demo/demo_saxpy.il
  build/bin/brook-il run build/demo/demo_saxpy.il cb0=float:2 i0=float:1,2,3,4 i1=float:10,20,30,40 o0=float@4
  build/samples/bin/matmul
}

lint() {
  need "${lint_packages[@]}"
  require git clang-format-19 run-clang-tidy-22
  git ls-files -z '*.cpp' '*.c' '*.h' '*.hpp' | xargs -0 clang-format-19 --dry-run --Werror
  "$venv/bin/ruff" check --quiet
  "$venv/bin/ruff" format --quiet --diff
  "$venv/bin/mypy"
  # Generated headers must exist, and generated sources are left out.
  build all
  run-clang-tidy-22 -quiet -p build -j "$(nproc)" "^$PWD/(src|tests|samples)/" | { grep -v '^\[\|^$\|warnings\? generated' || true; }
}

# New compilers and libraries break builds in the front end and the linker, so this spends no time on optimising.
newest() {
  require micromamba
  local environment=$PWD/build-roots/conda
  micromamba create --quiet --yes --prefix "$environment" --override-channels --channel conda-forge "${conda_packages[@]}"
  micromamba run --prefix "$environment" bash -ec "
    cmake --preset newest --log-level=WARNING -DCMAKE_PREFIX_PATH='$environment' -DCMAKE_CXX_COMPILER_LAUNCHER='$(command -v ccache)'
    cmake --build build-newest --parallel $(nproc) --target ${product[*]} matmul
    BRT_RUNTIME=cpu BRT_CACHE_DIR= build-newest/samples/bin/matmul"
}

# auditwheel copies in the libraries that the engines use.
wheel() (
  need "${build_packages[@]}"
  need_python build wheel
  plain=$(mktemp -d)
  trap 'rm -rf "$plain"' EXIT
  export PATH=$venv/bin:$PATH CXX=${CXX:-c++} CMAKE_PREFIX_PATH=$conda:${CMAKE_PREFIX_PATH:-}
  CMAKE_CXX_COMPILER_LAUNCHER=$(command -v ccache) pip wheel --no-build-isolation --no-deps --wheel-dir "$plain" .
  auditwheel repair --wheel-dir "$1" "$plain"/*.whl
)

# make_root NAME COMMAND [ARGUMENT...]: once, has the command fill build-roots/NAME with the libraries of a cross build.
make_root() {
  local root=$PWD/build-roots/$1
  [[ ! -e $root/is-complete ]] || return 0
  source cross/debian.sh
  source cross/windows.sh
  "$2" "$root" "${@:3}"
  touch "$root/is-complete"
}

windows() {
  need "${build_packages[@]}" "${windows_packages[@]}"
  make_root windows make_windows_root
  # Its output is what the other's must equal.
  configure
  build brcc
  configure_preset windows build-windows -DBROOK_NATIVE_BRCC="$PWD/build/bin/brcc"
  cmake --build build-windows --parallel "$(nproc)" --target package
  ctest --test-dir build-windows --parallel "$(nproc)" --output-on-failure "$@"
}

arm64() {
  need "${tools[@]}" "${arm64_packages[@]}"
  make_root arm64 unpack_binaries arm64 "${libraries[@]}"
  configure_preset arm64 build-arm64
  cmake --build build-arm64 --parallel "$(nproc)"
  ctest --test-dir build-arm64 --parallel "$(nproc)" --output-on-failure "$@"
}

case ${1:-build} in
  build) configure; build "${product[@]}" ;;
  compiler)
    need "${compiler_packages[@]}"
    configure_preset compiler build-compiler
    cmake --build --preset compiler --target brcc
    ;;
  demo) configure; demo ;;
  test | gpu-test)
    need "${test_packages[@]}"
    configure_with_python test wheel
    cmake build --log-level=WARNING -DBROOK_TEST_CUDA="$([[ $1 == gpu-test ]] && echo ON || echo OFF)"
    build all
    ctest --test-dir build --parallel "$(nproc)" --output-on-failure "${@:2}"
    ;;
  lint) configure_with_python lint test; lint ;;
  newest) newest ;;
  wheel) wheel "${2:-dist}" ;;
  install)
    configure
    build "${product[@]}"
    cmake --install build --prefix "${2:-/usr/local}"
    ;;
  windows | arm64) conda=; "$@" ;;
  *) usage; exit 1 ;;
esac
