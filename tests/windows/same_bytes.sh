#!/usr/bin/env bash
# same_bytes.sh CORPUS BRCC OTHER-COMMAND...: both compilers must write the same files and messages for each .br file.
set -euo pipefail
corpus=$1 first=("$(realpath "$2")") second=("${@:3}")
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

# compile_all FOLDER COMMAND...
compile_all() (
  cp -r "$corpus" "$1"
  cd "$1"
  find . -name '*.br' | sort | while read -r source; do
    # A file of the other dialect gives errors, which must agree too.
    for dialect in amd stanford; do
      prefix=${source%.br}_$dialect
      "${@:2}" --diagnostics=gnu --dialect=$dialect -k -p cpu -MD -o "$prefix" "$source" >"$prefix.log" 2>&1 </dev/null ||
        echo "status $?" >>"$prefix.log"
      # Windows ends the lines of messages in its own way.
      sed -i 's/\r$//' "$prefix.log"
    done
  done
)

compile_all "$work/first" "${first[@]}"
compile_all "$work/second" "${second[@]}"
diff -r "$work/first" "$work/second" | head -n 40
shaders=$(find "$work/first" -name '*_amd_*.il' | wc -l)
echo "$(find "$work/first" -name '*.br' | wc -l) files, with $shaders shaders in AMD's dialect, gave the same bytes"
((shaders > 0))
