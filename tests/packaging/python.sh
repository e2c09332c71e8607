#!/usr/bin/env bash
# python.sh ROUTE SOURCE: installs the Python package in a new environment outside the checkout, and uses it.
set -euo pipefail
route=$1 source=$2
temporary=$(mktemp -d)
trap 'rm -rf "$temporary"' EXIT
cd "$temporary"
python3 -m venv environment

case $route in
wheel)
  "$source/build.sh" wheel "$temporary/dist"
  environment/bin/pip install --quiet dist/*.whl
  ;;
git_url)
  git init -q -b main repository
  cp -r "$source"/{.gitignore,CMakeLists.txt,LICENSE,pyproject.toml,docs,grammar,include,src} repository
  git -C repository add .
  git -C repository -c user.name=test -c user.email=test@localhost commit -qm 'Add the sources'
  TMPDIR=$temporary CCACHE_BASEDIR=$temporary environment/bin/pip install --quiet "git+file://$temporary/repository"
  rm -rf repository
  ;;
*) echo "there is no route '$route'" && exit 1 ;;
esac

# No compiler is on this path.
env -i PATH="$temporary/environment/bin" BRT_CACHE_DIR= python "$source/tests/packaging/installed.py" "$route"
