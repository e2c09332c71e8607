#!/usr/bin/env bash
# Counts the test programs of Stanford's Brook that print their expected output, compared as its own Makefiles do.
# Usage: stanford.sh BROOK/prog/tests, once each folder is built with `make BINDIR=built`. BRT_RUNTIME names the engine.
set -euo pipefail
cd "${1:?the folder prog/tests of the corpus}"

passes() (
  cd "$1"
  program=$(sed -n 's/^EXECUTABLE *:\?= *\([[:alnum:]_]*\).*/\1/p' Makefile | head -1)
  expected=$program.gold
  [[ -f $expected ]] || expected=$(ls ./*.gold | head -1)
  [[ -x built/$program ]] || { echo "$1: not built"; return 1; }
  timeout 100 "built/$program" 2>/dev/null | diff -qw - "$expected" >/dev/null || { echo "$1: differs"; return 1; }
)

passed=0
mapfile -t folders < <(find . -name '*.gold' -printf '%h\n' | sort -u)
for folder in "${folders[@]}"; do
  if passes "${folder#./}"; then passed=$((passed + 1)); fi
done
echo "$passed of ${#folders[@]} pass"
