# shellcheck shell=bash
# Shared by the scripts: moves to the project's root and defines the installers.

cd "$(dirname "${BASH_SOURCE[0]}")/.." || exit

# Programs that Debian 12 lacks, and lint results, are kept here between checkouts.
export cache_dir="${XDG_CACHE_HOME:-$HOME/.cache}/weir"

# Lets checkouts in different folders share compiled objects.
export CCACHE_BASEDIR="$PWD" CCACHE_NOHASHDIR=1

as_root() {
  if ((EUID == 0)); then "$@"; else sudo "$@"; fi
}

# Installs those of the named Debian packages that are missing.
install_packages() {
  local package missing=()
  for package in "$@"; do
    [[ $(dpkg-query -W -f '${db:Status-Status}' "$package" 2>/dev/null) == installed ]] ||
      missing+=("$package")
  done
  ((${#missing[@]} > 0)) || return 0
  echo "Installing ${missing[*]}"
  as_root apt-get update -qq
  as_root env DEBIAN_FRONTEND=noninteractive \
    apt-get install -qq -y --no-install-recommends "${missing[@]}" >/dev/null
}

install_build_packages() {
  install_packages g++ cmake ninja-build ccache pkgconf \
    libboost1.81-dev libcli11-dev libdeflate-dev libfast-float-dev libfmt-dev \
    libsimdjson-dev libspdlog-dev libssl-dev libtomlplusplus-dev \
    libutf8proc-dev libxxhash-dev libzstd-dev libcsv-dev libcurl4-openssl-dev prometheus-cpp-dev \
    nlohmann-json3-dev libgtest-dev libgmock-dev libhiredis-dev
  install_collect_build_dependencies
  install_push_build_dependencies
  install_console_build_dependencies
  install_table_build_dependencies
}

debian_mirror() {
  # shellcheck disable=SC2016 # apt expands the field.
  apt-get indextargets --format '$(REPO_URI)' 'Origin: Debian' 'Label: Debian' | sed -n 1p
}

# from_debian_13 FOLDER APT-GET-ARGUMENT...: runs `apt-get download` or `source` in the folder, with
# a private apt state that checks signatures and leaves the system's alone.
from_debian_13() {
  local folder=$1 kind=deb mirror state
  shift
  [[ $1 != source ]] || kind=deb-src
  install_packages debian-archive-keyring
  [[ -n $(debian_mirror) ]] || as_root apt-get update -qq
  mirror=$(debian_mirror)
  state=$(mktemp -d)
  mkdir -p "$folder" "$state/lists/partial" "$state/cache"
  echo "$kind [signed-by=/usr/share/keyrings/debian-archive-keyring.gpg]" \
    "${mirror:?apt names no Debian mirror} trixie main" >"$state/sources.list"
  local apt=(apt-get -qq -o "Dir::Etc::sourcelist=$state/sources.list" -o Dir::Etc::sourceparts=-
    -o "Dir::State::lists=$state/lists" -o "Dir::Cache=$state/cache" -o Acquire::Languages=none
    -o "APT::Sandbox::User=$(id -un)")
  "${apt[@]}" update
  (cd "$folder" && "${apt[@]}" "$@")
  rm -r "$state"
}

# unpack_from_debian_13 PACKAGE NAME: puts the package's /usr into the cache as NAME, once.
unpack_from_debian_13() {
  local package=$1 prefix=$cache_dir/$2 work
  [[ ! -d $prefix ]] || return 0
  echo "Fetching $package from Debian 13"
  mkdir -p "$cache_dir"
  work=$(mktemp -d "$prefix.XXXXXX")
  from_debian_13 "$work" download "$package/trixie"
  dpkg -x "$work/$package"_*.deb "$work/unpacked"
  mv -T "$work/unpacked/usr" "$prefix"
  rm -r "$work"
}

# build_preset PRESET [TARGET...]: builds the targets, or everything.
build_preset() {
  local preset=$1
  shift
  [[ -f build/$preset/build.ninja ]] || cmake --preset "$preset" --log-level=WARNING >/dev/null
  cmake --build --preset "$preset" --parallel "$(nproc)" --target "${@:-all}"
}

# shellcheck source=scripts/collect-dependencies.sh
source scripts/collect-dependencies.sh
# shellcheck source=scripts/console-dependencies.sh
source scripts/console-dependencies.sh
# shellcheck source=scripts/push-dependencies.sh
source scripts/push-dependencies.sh
# shellcheck source=scripts/table-dependencies.sh
source scripts/table-dependencies.sh
