#!/usr/bin/env bash
# microsoft_mode.sh SOURCE-TREE BRCC: checks the public headers and generated code with Clang in Microsoft's mode.
# Only MinGW's standard library is at hand, so that is read first. Then all that only GCC has is made an error.
set -euo pipefail
tree=$1 brcc=$2
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"

{
  grep -rhE '^#include <' "$tree/include" "$tree/samples" | grep -vE 'brook|CAL|pthread|dlfcn' | sort -u
  echo '#undef __GNUC__
#undef __clang__
#undef assert
#define assert(condition) ((void)(condition))
#undef HUGE_VAL
#define HUGE_VAL (1e300 * 1e300)
#define _MSC_VER 1930
#define _MSVC_LANG 201703L
#undef __declspec
#pragma GCC poison __attribute__ __thread __int128 __extension__ __typeof__ __restrict__ __asm__
struct end_of_prelude;'
} >prelude.h
flags=(--target=x86_64-w64-mingw32 -std=c++17 -fms-extensions -fdelayed-template-parsing -pedantic -Werror
  -Wno-language-extension-token -Wno-overlength-strings -include prelude.h -I"$tree/include" -I"$tree/samples")
for folder in $(x86_64-w64-mingw32-g++-posix -E -v -xc++ /dev/null 2>&1 | grep '^ /.*include/c++'); do
  flags+=(-isystem "$folder")
done

check() {
  clang++-19 "${flags[@]}" -fsyntax-only "$@"
  clang++-19 "${flags[@]}" -E "$@" | sed -n '/end_of_prelude/,$p' >own.txt
  [[ -s own.txt ]]
  ! grep -E '#pragma GCC|__builtin_' own.txt
}

(cd "$tree/include" && printf '#include "%s"\n' CAL/*.h) >cal.cpp
check cal.cpp
for source in "$tree"/samples/*/*.br; do
  dialect=amd
  [[ $source != */stanford/* ]] || dialect=stanford
  "$brcc" --dialect=$dialect -p cpu -o "$(basename "$source" .br)" "$source"
  check -I"$(dirname "$source")" "$(basename "$source" .br).cpp"
done
