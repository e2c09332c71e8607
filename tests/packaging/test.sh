#!/usr/bin/env bash
# test.sh ROUTE SOURCE BUILD: gets Brook by one route, outside the checkout, and builds a user's program with it.
set -euo pipefail
route=$1 source=$2 build=$3
temporary=$(mktemp -d)
trap 'rm -rf "$temporary"' EXIT
work="$temporary/with spaces"
mkdir "$work"
cd "$work"
# Lets ccache see that the sources are the same as in the last run.
export CCACHE_BASEDIR=$temporary

fail() {
  echo "FAILED: $*"
  exit 1
}

expect_output() {
  local output
  output=$("${@:2}")
  [[ $output == *"$1"* ]] || fail "$2 printed '$output', without '$1'"
}

# build_consumer GENERATOR CMAKE-ARGUMENT...
build_consumer() {
  rm -rf consumer out
  cp -r "$source/tests/packaging/consumer" .
  cmake -S consumer -B out -G "$@"
  cmake --build out -j2 --target app
  expect_output 114 out/app
}

check_rebuilds() {
  local log
  log=$(cmake --build out --target app)
  [[ $log != *Compiling* && $log != *Building* ]] || fail "an untouched tree was rebuilt: $log"
  echo '#define FACTOR 3' >'consumer/kernel headers/factor.h'
  log=$(cmake --build out --target app)
  [[ $log == *'kernels first/'* && $log != *'kernels second/'* ]] || fail "a header's change rebuilt: $log"
  expect_output 121 out/app
}

check_pkg_config() {
  export PKG_CONFIG_PATH=$1/lib/pkgconfig
  "$(pkg-config --variable=brcc brook)" -o hello "$1/share/doc/brook/samples/hello/hello.br"
  # shellcheck disable=SC2046
  "$CXX" hello.cpp -o hello ${LDFLAGS:-} $(pkg-config --cflags --libs brook)
  expect_output 'Their sum is 192' ./hello
}

# The manual must name every long option that the program's help does.
check_manual() {
  local option
  for option in $("$1/bin/$2" --help | grep -oE -- '--[a-z][a-z-]+'); do
    grep -qF -- "${option//-/\\-}" "$1/share/man/man1/$2.1" || fail "$2.1 does not describe $option"
  done
}

# Each library and folder name that old Makefiles use must lead to a program that runs.
check_amd_root() {
  local root=$1/lib/brook/amd samples=$1/share/doc/brook/samples name
  "$root/sdk/bin/brcc_d" -o hello "$samples/hello/hello.br"
  "$CXX" -c hello.cpp -I"$root/sdk/include"
  for name in brook brook_d brook_cal brook_cal_d; do
    "$CXX" hello.o -o hello ${LDFLAGS:-} -L"$root/sdk/lib" -l$name
    expect_output 'Their sum is 192' env LD_LIBRARY_PATH="$root/sdk/lib" ./hello
  done
  "$root/sdk/bin/brcc" -k -r -o cal "$samples/cal/saxpy.br"
  sed 's,<CAL/\(.*\)>,"\1",' "$samples/cal/main.c" >saxpy.cpp
  "$CXX" -c saxpy.cpp -I"$root/include"
  for name in lib/ati lib64/amd lib/lnx64/amd lib/x86_64/ati; do
    "$CXX" saxpy.o -o saxpy ${LDFLAGS:-} -L"$root/${name%/*}" -l"${name##*/}"cal{cl,rt}
    expect_output '0 of 100' env LD_LIBRARY_PATH="$root/${name%/*}" ./saxpy cal_saxpy.il
  done
}

# Stanford's rules name each back end's library, and look for them in bin.
check_stanford_root() {
  local root=$1/lib/brook/stanford
  "$root/bin/brcc" -p cpu -p ps30 -f fxc -o primes "$1/share/doc/brook/samples/stanford/primes.br"
  [[ ! -e primes.h ]] || fail "Stanford's dialect wrote a header"
  "$CXX" primes.cpp -o primes ${LDFLAGS:-} -I"$root/include" -L"$root/bin" -lbrook -lcpu -lgpu -logl
  expect_output '1229 primes' env LD_LIBRARY_PATH="$root/bin" ./primes
  # Early Brook+ had the same API under sdk.
  "$root/sdk/bin/brcc" -oearly "$1/share/doc/brook/samples/stanford/primes.br"
  "$CXX" early.cpp -o early ${LDFLAGS:-} -I"$root/sdk/include" -L"$root/sdk/lib" -lbrook_d
  expect_output '1229 primes' env LD_LIBRARY_PATH="$root/sdk/lib" ./early
}

check_porting_page() {
  mkdir ported
  block() { sed -n "/^\`\`\`$1\$/,/^\`\`\`\$/p" "$source/docs/porting.md" | grep -v '^```' >"ported/$2"; }
  block cmake CMakeLists.txt
  block c copy.br
  block cpp simple_kernel.cpp
  cmake -S ported -B ported/build -DCMAKE_PREFIX_PATH="$1"
  cmake --build ported/build -j2
  expect_output 'The last copy is 3' ported/build/simple_kernel
}

package() {
  cpack --config "$build/CPackConfig.cmake" -G "$1" -B "$temporary/packages"
}

case $route in
installed)
  cmake --install "$build" --prefix "$work/prefix" >/dev/null
  for generator in Ninja 'Unix Makefiles'; do
    build_consumer "$generator" -DCMAKE_PREFIX_PATH="$work/prefix"
    check_rebuilds
  done
  cmake out -DCMAKE_BUILD_TYPE=Release
  cmake --build out -j2 --target app
  expect_output 1121 out/app
  mv prefix moved
  check_amd_root "$work/moved"
  check_stanford_root "$work/moved"
  check_porting_page "$work/moved"
  check_manual moved brcc
  check_manual moved brook-il
  ;;
tarball)
  package TGZ
  mkdir "$temporary/prefix"
  tar -xf "$temporary"/packages/*.tar.gz -C "$temporary/prefix" --strip-components=1
  build_consumer Ninja -DCMAKE_PREFIX_PATH="$temporary/prefix"
  check_pkg_config "$temporary/prefix"
  expect_output 'Apache License' cat "$temporary"/prefix/share/doc/brook/notices/*llvm*/*
  expect_output 'check 0:' "$temporary/prefix/bin/brook-il" devices
  ;;
deb)
  package DEB
  expect_output libstdc++6 dpkg-deb --field "$temporary"/packages/*.deb Depends
  dpkg-deb --extract "$temporary"/packages/*.deb root
  build_consumer Ninja -DCMAKE_PREFIX_PATH="$work/root/usr"
  ;;
fetch_content)
  # The sources lie one folder above the build and have the same flags, as in the first build, so ccache has their objects.
  cp -r "$source"/{CMakeLists.txt,LICENSE,docs,grammar,include,samples,src} .
  build_consumer Ninja -DBROOK_SOURCE="$work" -DCMAKE_BUILD_TYPE=Release -DCMAKE_CXX_FLAGS_RELEASE=-O2 \
    -DBROOK_WERROR="$BROOK_WERROR" -DBROOK_ENGINE_{CPU,CUDA,OPENCL}=OFF
  check_rebuilds
  ;;
*) fail "there is no route '$route'" ;;
esac
