#!/usr/bin/env bash
# host_code.sh PREFIX CXX [LINK_FLAG...]: what stands around the kernels gets through the C++ compiler, and means the same.
set -euo pipefail
here=$(cd "$(dirname "$0")" && pwd)
prefix=$1 cxx=$2 brcc=$1/bin/brcc
link=(-L"$prefix/lib" "-Wl,-rpath,$prefix/lib" -lbrook ${LDFLAGS:-} "${@:3}")
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cp -r "$here/host_code/." "$work"
cd "$work"
mkdir built

# Twice, since the second compile finds the first one's files.
for _ in 1 2; do
  for name in helpers windows own comments; do "$brcc" -w0 -o built/$name $name.br; done
done
for standard in c++98 c++20; do
  "$cxx" -std=$standard -w -I"$prefix/include" -I. main.cpp built/*.cpp -o program "${link[@]}"
  BRT_RUNTIME=check ./program
done

# Users build with warnings of their own. The kernels that `-p cpu` writes use the templates of the headers.
"$brcc" -w0 -p cpu -o strict "$here/../execution/stubs.br"
(cd "$prefix/include" && printf '#include <%s>\n' CAL/*.h brook/*.h) >>strict.cpp
echo '#include <brook/brook.hpp>' >stanford.cpp
"$cxx" -fsyntax-only -Wall -Wextra -Wfloat-equal -Werror -I"$prefix/include" strict.cpp stanford.cpp
