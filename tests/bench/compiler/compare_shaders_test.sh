#!/usr/bin/env bash
# compare_shaders_test.sh COMPARE_SHADERS BRCC
set -eu
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
mkdir "$work/corpus"
cat >"$work/corpus/k.br" <<'BROOK'
#ifndef SIGN
#define SIGN +
#endif
kernel void mix(float a<>, float g[], int i, out float o<>) { o = a SIGN g[i]; }
reduce void sum(int a<>, reduce int r<>) { r += a; }
BROOK
printf '#!/bin/sh\nexec "%s" -DSIGN=- "$@"\n' "$2" >"$work/other"
chmod +x "$work/other"

"$1" "$work/corpus" "$2" | grep -qx '4 shaders: 4 equal, 0 close, 0 different'
status=0
"$1" "$work/corpus" "$work/other" >"$work/report" || status=$?
grep -qx '4 shaders: 2 equal, 0 close, 2 different' "$work/report"
[[ $status == 1 ]]
