#!/usr/bin/env bash
# command_line.sh PREFIX CXX [LINK_FLAG...]: the brcc command, as a user meets it.
set -u
here=$(cd "$(dirname "$0")" && pwd)
prefix=$1 cxx=$2 brcc=$1/bin/brcc
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work" || exit
passed=0 failed=0

check() {
  if "${@:2}"; then passed=$((passed + 1)); else failed=$((failed + 1)); echo "FAIL: $1"; fi
}
# fails_with TEXT ARGUMENT...: exit 1, and one line that holds TEXT.
fails_with() {
  local message status
  message=$("$brcc" "${@:2}" 2>&1)
  status=$?
  [[ $status == 1 && $message == *"$1"* && $message != *$'\n'* ]] || { echo "$status: $message"; false; }
}
files() { find . -type f -printf '%P\n' | LC_ALL=C sort | xargs -d '\n'; }
fresh() { find . -mindepth 1 ! -name k.br -delete; }
without_blanks() { sed -E 's/("([^"\\]|\\.)*")|[[:space:]]+/\1/g' | tr -d '\n'; }

check "the preprocessor agrees with cpp" test \
  "$("$brcc" -E -DFROM_COMMAND_LINE=1+2 "$here/preprocessor_cases.br" | without_blanks)" = \
  "$(cpp -P -w -undef -DFROM_COMMAND_LINE=1+2 "$here/preprocessor_cases.br" | without_blanks)"

echo 'kernel void k(float a<>, out float o<>) { o = a * SCALE; }' >k.br
"$brcc" -DSCALE=2 k.br
check "default names" test "$(files)" = "k.br k.cpp k.h k_gpu.h"
cp k_gpu.h first.h
rm k_gpu.h
check "a separate value" "$brcc" -D SCALE=2 k.br
check "the same output twice" cmp -s k_gpu.h first.h
"$brcc" k.br 2>/dev/null
check "an undeclared name fails" test $? = 1
check "a failed compile changes nothing" cmp -s k_gpu.h first.h

fresh
"$brcc" -kDSCALE -oout k.br
check "-k, clustered and joined" test "$(files)" = "k.br out.cpp out.h out_gpu.h out_k.il out_k_addr.il"
check "the IL validates" "$prefix/bin/brook-il" check out_k_addr.il
fresh
check "every flag of the original" "$brcc" -krsaxcelvbf -pp -p cal -p cpu -w 2 -i . -n l -DSCALE=1 k.br 2>/dev/null
check "-r" test "$(files)" = "k.br k.cpp k.h k_gpu.h k_k.il"
fresh
check "--emit=ir" grep -q 'fmul' <("$brcc" --emit=ir -DSCALE=3 k.br)
check "--emit=il" grep -q '^mul_ieee' <("$brcc" --emit=il --verify-ir -DSCALE=3 k.br)
check "--emit=ast" grep -q 'binary \*' <("$brcc" --emit=ast -DSCALE=3 k.br)
check "--version" grep -q '^brcc [0-9]' <("$brcc" --version)

check "a bad flag" fails_with "unknown option '-Z'" -kZ k.br
check "a bad value" fails_with "'-w' takes one of" -w 9 k.br
check "a missing value" fails_with "'-o' needs a value" k.br -o
check "no input" fails_with "no input file"
check "a missing file" fails_with "cannot read 'none.br'" none.br
check "a folder" fails_with "not a regular file" .
check "a missing folder" fails_with "cannot write 'none/k.cpp'" -DSCALE -o none/k k.br
check "a full disk" fails_with "No space left" -DSCALE -MF /dev/full k.br
check "failures leave nothing" test "$(files)" = "k.br"
cp k.br same.cpp
check "the input is never replaced" fails_with "is also an input" -DSCALE same.cpp
echo '#define SCALE 2' >mine.h
{ echo '#include "mine.h"' && cat k.br; } >mine.br
check "nor is a header" fails_with "is also an input" mine.br

for name in 'with space' "it's" 'q"uote' 'back\slash' '-dash' 'größe#$' 'what??-'; do
  fresh
  cp -- k.br "./$name.br"
  "$brcc" -DSCALE -p cpu -MD -MT target -- "$name.br"
  check "the name $name gives valid C++" "$cxx" -std=c++98 -fsyntax-only -Werror -Wno-trigraphs -I"$prefix/include" -I. "./$name.cpp"
  printf 'include %s\ntarget:\n\t@echo rebuilt\n' deps >Makefile
  mv -- "./$name.d" deps
  touch target
  check "the name $name gives a valid depfile" make -sq target
done

fresh
for standard in c++98 c++20; do
  "$brcc" -w0 -p cpu -o all "$here/../execution/stubs.br"
  check "stubs are quiet as $standard" "$cxx" -std=$standard -fsyntax-only -Wall -Wextra -pedantic -Werror -I"$prefix/include" all.cpp
done
printf '#include "all.h"\nint main() { assert(strlen("a")); puts(dlerror()); exit(0); }\n' >host.cpp
check "a stub's header brings the C headers that AMD's does" "$cxx" -std=c++98 -fsyntax-only -I"$prefix/include" host.cpp

fresh
cat >step.br <<'BROOK'
kernel void square(float side<>, out float area<>) {
  float2 sides = side;
  area = sides.x * sides.y;
}
int main() {
  float value = 7, s<1>;
  streamRead(s, &value);
  square(s, s);
}
BROOK
"$brcc" -p cpu step.br
"$cxx" -g -I"$prefix/include" step.cpp -L"$prefix/lib" -Wl,-rpath,"$prefix/lib" -lbrook -o step "${@:3}"
check "gdb stops in a kernel and prints its variables" grep -qF '{x = 7, y = 7}' \
  <(BRT_RUNTIME=source gdb -nx -batch -ex 'break step.br:3' -ex run -ex 'print sides' ./step 2>&1)

echo "$passed passed, $failed failed"
[[ $failed == 0 ]]
