#!/usr/bin/env bash
# notices.sh FOLDER FILE...: copies the licence notice of each installed package that owns one of the files to
# FOLDER/PACKAGE. For a shared module, it takes the packages of the libraries that this loads.
set -euo pipefail
folder=$1
rm -rf "$folder"
mkdir -p "$folder"

copy() {
  mkdir -p "$folder/$1"
  cp -rL "${@:2}" "$folder/$1"
}

from_conda() {
  local record
  [[ -n ${CONDA_PREFIX:-} && $1 == "$CONDA_PREFIX"/* ]] || return 1
  record=$(grep -lF "\"${1#"$CONDA_PREFIX"/}\"" "$CONDA_PREFIX"/conda-meta/*.json | head -1) || return 1
  copy "$(basename "$record" .json)" "$(sed -n 's/.*"extracted_package_dir": "\(.*\)".*/\1/p' "$record")"/info/licenses/*
}

# Debian's notices refer to the common licences instead of quoting them.
from_debian() {
  local package notice common
  package=$({ dpkg-query --search "$1" "${1#/usr}" 2>/dev/null || true; } | sed -n '1s/[:,].*//p')
  notice=/usr/share/doc/$package/copyright
  [[ -n $package && -f $notice ]] || return 1
  copy "$package" "$notice"
  for common in /usr/share/common-licenses/*; do
    ! grep -qF "$common" "$notice" || copy "$package" "$common"
  done
}

from_rpm() {
  local notices
  mapfile -t notices < <(rpm --query --file --licensefiles "$1" 2>/dev/null | grep '^/')
  ((${#notices[@]} > 0)) && copy "$(rpm --query --file --queryformat '%{NAME}' "$1")" "${notices[@]}"
}

for given in "${@:2}"; do
  if [[ $given == *.so ]]; then ldd "$given" 2>/dev/null | awk '$3 ~ /^\// { print $3 }' || true; else echo "$given"; fi
done | xargs -r -d '\n' realpath | sort -u | while read -r file; do
  [[ $file == */libbrook.so* ]] || from_conda "$file" || from_debian "$file" || from_rpm "$file" ||
    echo "warning: no licence notice was found for $file; add one before you pass a package on" >&2
done
