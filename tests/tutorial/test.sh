#!/usr/bin/env bash
# test.sh PAGE PREFIX CXX: builds the page's program, and compares what it prints with what the page says.
set -euo pipefail
page=$1 prefix=$2 cxx=$3
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"

blocks() { sed -n "/^\`\`\`$1\$/,/^\`\`\`\$/p" "$page" | grep -v '^```'; }

build() {
  "$prefix/bin/brcc" weather.br
  "$cxx" main.cpp weather.cpp -o weather -I"$prefix/include" -L"$prefix/lib" -Wl,-rpath,"$prefix/lib" -lbrook ${LDFLAGS:-}
}

blocks c >weather.br
blocks cpp >main.cpp
blocks text >expected
build
for engine in check cpu; do
  [[ -e $prefix/lib/brook/$engine.so ]] || continue
  BRT_RUNTIME=$engine BRT_CACHE_DIR='' ./weather 2>"$engine.log" | diff expected -
done
grep 'was clamped' check.log
[[ $(<check.log) != *race* ]]

sed -i '/syncGroup/d' weather.br
build
BRT_RUNTIME=check ./weather 2>check.log
grep 'race on shared memory' check.log
