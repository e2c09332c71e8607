# Fetches Debian's packages into a folder, without installing them or changing the system's apt. Sourced.

# private_apt FOLDER ARCHITECTURE ARGUMENT...: apt-get for a system that has nothing installed, with its state in FOLDER.
private_apt() {
  local state=$1
  local options=(-qq -o "APT::Architecture=$2" -o "APT::Architectures=$2" -o "Dir::State=$state" -o "Dir::Cache=$state"
    -o Dir::State::status=/dev/null -o "Dir::Etc::SourceList=$state/sources.list" -o Dir::Etc::SourceParts=/dev/null
    -o "APT::Sandbox::User=$(id -un)")
  if [[ ! -e $state/is-updated ]]; then
    mkdir -p "$state"/{lists,archives}/partial
    apt-get indextargets --format '$(REPO_URI) $(RELEASE) $(COMPONENT)' 'Origin: Debian' | sort -u |
      sed 's/.*/deb &\ndeb-src &/' >"$state/sources.list"
    [[ -s $state/sources.list ]] || { echo "build.sh: cross builds need Debian; run apt-get update there" >&2; exit 1; }
    apt-get "${options[@]}" update
    touch "$state/is-updated"
  fi
  apt-get "${options[@]}" "${@:3}"
}

# unpack_source FOLDER PACKAGE [TAR-PATTERN...]: the package's upstream source, in FOLDER/PACKAGE.
unpack_source() (
  mkdir -p "$1/$2"
  cd "$1"
  private_apt "$1/apt" "$(dpkg --print-architecture)" source --download-only "$2"
  tar -xf "$2"_*.orig.tar.?z -C "$2" --strip-components=1 --wildcards "${@:3}"
)

# unpack_binaries FOLDER ARCHITECTURE PACKAGE...: those and all that they need, in FOLDER.
unpack_binaries() {
  local archive link
  private_apt "$1/apt" "$2" install -y --download-only --no-install-recommends "${@:3}"
  for archive in "$1"/apt/archives/*.deb; do dpkg-deb -x "$archive" "$1"; done
  find "$1" -type l -lname '/*' | while read -r link; do ln -sfnr "$1$(readlink "$link")" "$link"; done
  # LLVM's package names a library by its absolute path.
  find "$1/usr" -type f -name '*.cmake' -exec sed -i "s|;/usr/lib/|;$1/usr/lib/|g" {} +
}
