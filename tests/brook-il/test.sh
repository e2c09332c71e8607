#!/usr/bin/env bash
# test.sh BROOK-IL: the tool's commands, as a user types them.
set -eu
tool=$1
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"

# expect STATUS TEXT ARGUMENT...: the tool exits with STATUS, and prints TEXT among its output.
expect() {
  local status=0 output
  output=$("$tool" "${@:3}" 2>&1) || status=$?
  [[ $status == "$1" && $output == *"$2"* ]] && return
  printf 'brook-il %s\nexpected %s and: %s\ngot %s and: %s\n' "${*:3}" "$1" "$2" "$status" "$output"
  exit 1
}

cat >scale.il <<'IL'
il_ps_2_0
dcl_output o0
dcl_cb cb0[2]
dcl_resource_id(0)_type(2d,unnorm)
sample_resource(0)_sampler(0) r0, v0
itof r1, cb0[1].x
mad o0, r0, cb0[0].x, r1
end
IL
printf 'il_cs_2_0\ndcl_num_thread_per_group 2\nmov g[vaTid0.x].y, vTGroupid0\nend\n' >groups.il
printf 'il_ps_2_0\nmov r0, r1 )\nfrob\nend\n' >bad.il
printf 'il_ps_2_0\nmov r0, vObjIndex0.x\nend\n' >index.il
printf 'il_cs_2_0\ndcl_num_thread_per_group 3\ndcl_raw_uav_id(0)\nuav_add_id(0) vTGroupid0.x, vTid0.x\nend\n' >atomic.il
printf '\xEF\xBB\xBF1 2\r\n3, 4' >values.txt
constants=(cb0=float:0.5 cb0=char:-1)

expect 0 '' check scale.il groups.il
expect 1 "bad.il:2:12: error: expected the end of the line, found ')'
bad.il:3:1: error: unknown" check scale.il bad.il
expect 0 'index.il:2: warning: on Radeons vObjIndex0' check index.il
expect 0 '' check --target=evergreen atomic.il
expect 1 'atomic.il:4' check --target=r700 atomic.il
expect 1 "cannot read 'none.il'" check none.il

expect 0 'o0: -0.5 0 0.5' run scale.il i0=float:1,2,3 "${constants[@]}" o0=float@3
expect 0 $'o0:\n-0.5 0\n0.5 1' run scale.il i0=float@2x2 --load i0=values.txt "${constants[@]}" o0=float@2x2
expect 0 'o0: 1 9' run scale.il i0=float:4,4 "${constants[@]}" o0=float:9,9 --domain 1
expect 0 '' run scale.il i0=float:10,0x41A00000 "${constants[@]}" o0=float@2 --save o0=saved.bin
expect 0 'o0: 1 3.5' run scale.il i0=float --load i0=saved.bin "${constants[@]}" o0=float@2
expect 0 $'g: 0,0 0,0 0,1 0,1\ninstructions executed: 4' run groups.il g=int2@4 --count
expect 0 'uav0: 13' run atomic.il uav0=uint:10 --domain 3

expect 1 'i0 is not bound' run scale.il "${constants[@]}" o0=float@2
expect 1 'i0 needs 4 values, but has 3' run scale.il i0=float2:1,2,3
expect 1 "'300' is not a value of type uchar" run scale.il i0=uchar:300
expect 1 'the domain reaches beyond o0' run scale.il i0=float@2 "${constants[@]}" o0=float@2 --domain 3
expect 1 "cannot write 'none/g.txt'" run groups.il g=int4@2 --save g=none/g.txt
expect 1 "there is no engine 'gl'" run groups.il g=int4@2 --engine gl
BRT_ADAPTER=1 expect 1 'BRT_ADAPTER is 1' run groups.il g=int4@2
expect 1 "unknown command 'frob'" frob
expect 0 'check 0: IL interpreter' devices

# An installation without the cpu and opencl engines still runs a shader by default.
mkdir -p bare/bin bare/lib/brook
cp "$tool" bare/bin
cp "$(dirname "$tool")/../lib/brook/check.so" bare/lib/brook
tool=bare/bin/brook-il BRT_RUNTIME= expect 0 $'slowly, on check\nuav0: 13' run atomic.il uav0=uint:10 --domain 3
