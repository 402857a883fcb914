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
  install_packages g++ cmake ninja-build ccache mold pkgconf \
    libboost1.81-dev libcli11-dev libdeflate-dev libfast-float-dev libfmt-dev libmodbus-dev \
    libmosquitto-dev libsimdjson-dev libspdlog-dev libssl-dev libtomlplusplus-dev \
    libutf8proc-dev libxxhash-dev libzstd-dev \
    libgtest-dev libgmock-dev libcurl4-openssl-dev libhiredis-dev
}

# build_preset PRESET [TARGET...]: builds the targets, or everything.
build_preset() {
  local preset=$1
  shift
  [[ -f build/$preset/build.ninja ]] || cmake --preset "$preset" --log-level=WARNING >/dev/null
  cmake --build --preset "$preset" --parallel "$(nproc)" --target "${@:-all}"
}
