#!/usr/bin/env bash
# programs.sh BUILD WINE-COMMAND...: uses the installed programs as a project on Windows would.
set -euo pipefail
build=$1 wine=("${@:2}")
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"

# expect TEXT FILE
expect() { grep -qF -- "$1" "$2" || { echo "$2 lacks: $1"; cat "$2"; exit 1; }; }
# Without the build's own DLLs in reach.
run() { "${wine[@]/#WINEPATH=*/WINEPATH=}" "$@"; }

cmake --install "$build" --prefix "$work/Program Files/Брук" >/dev/null
mkdir alone 'my 核' 'my 核/inc dir' 'my 核/out'
cp 'Program Files/Брук/bin/brcc.exe' alone
echo '#define FACTOR 3' >'my 核/inc dir/größe.h'
printf '#include "größe.h"\r\nkernel void k(float a<>, out float b<>) { b = a * FACTOR; }\r\nint host;\r\n' >'my 核/é.br'
slashed="Z:$work/my 核"
folder=${slashed//\//\\}

run alone/brcc.exe -k -MD -I "$folder\\inc dir" -o "$folder\\out\\scale" "$folder\\é.br"
expect '#include "scale.h"' 'my 核/out/scale.cpp'
expect "${slashed// /\\ }/out/scale.cpp: " 'my 核/out/scale.d'
expect "  ${slashed// /\\ }/inc\\ dir/größe.h" 'my 核/out/scale.d'
# The C++ compiler must read the path back from #line.
grep '^#line' 'my 核/out/scale.cpp' | head -n 1 >line.cpp
echo '#error here' >>line.cpp
c++ -E line.cpp >/dev/null 2>line.log || true
expect "$folder\\é.br:" line.log

# A header of that name in the outputs' folder would hide the one that was meant.
touch 'my 核/out/größe.h'
run alone/brcc.exe -I "$folder\\inc dir" -o "$folder\\out\\hidden" "$folder\\é.br"
expect '#include "../inc dir/größe.h"' 'my 核/out/hidden.cpp'

echo 'kernel void k(out float b<>) { b = missing; }' >'my 核/bad.br'
run alone/brcc.exe "$folder\\bad.br" 2>bad.log && exit 1
expect "$folder\\bad.br(1,36): error: " bad.log
run alone/brcc.exe -o "$folder\\out\\" "$folder\\é.br" 2>folder.log && exit 1
expect 'needs a file name' folder.log

# With no cpu engine and no OpenCL device, the default engine still runs.
OCL_ICD_VENDORS=$work/alone run 'Program Files/Брук/bin/brook-il.exe' run "$folder\\out\\scale_k.il" \
  i0=float:1,2 o0=float@2 --save "o0=$folder\\résultat.txt" 2>run.log
expect 'kernels run slowly, on check' run.log
[[ $(xargs <'my 核/résultat.txt') == '3 6' ]]
