# shellcheck shell=bash
# Installers for the programs that Weir is raced against. Needs scripts/common.sh.
# shellcheck disable=SC2154 # cache_dir comes from there.

# Sets $victoria_metrics. Debian 12 has only an old release, so this unpacks Debian 13's package.
install_victoria_metrics() {
  local prefix=$cache_dir/victoria-metrics-trixie
  victoria_metrics=$prefix/usr/bin/victoria-metrics
  [[ ! -x $victoria_metrics ]] || return 0

  echo "Fetching VictoriaMetrics from Debian 13"
  local state
  mkdir -p "$cache_dir"
  state=$(mktemp -d "$cache_dir/apt.XXXXXX")
  from_debian_13 "$state" download victoria-metrics/trixie
  dpkg -x "$state"/victoria-metrics_*.deb "$state/unpacked"
  # Debian's build prints nothing for -version.
  dpkg-deb -f "$state"/victoria-metrics_*.deb Version \
    >"$state/unpacked/usr/bin/victoria-metrics.version"
  mv -T "$state/unpacked" "$prefix"
  rm -r "$state"
}

# Sets $redis_server. conda-forge's release is newer than Debian's.
install_redis() {
  if command -v micromamba >/dev/null; then
    redis_server=$cache_dir/redis/bin/redis-server
    [[ ! -x $redis_server ]] || return 0
    echo "Fetching Redis from conda-forge"
    micromamba create -q -y -p "$cache_dir/redis" --override-channels -c conda-forge redis-server
  else
    # The redis-server package would start a service. It is only a link to this package's program,
    # which picks its role from the name it is run by.
    install_packages redis-tools
    redis_server=$cache_dir/redis-debian/redis-server
    mkdir -p "${redis_server%/*}"
    ln -sf /usr/bin/redis-check-rdb "$redis_server"
  fi
}

# Sets $perspective, the folder of its packages.
install_perspective() {
  perspective=$cache_dir/perspective/node_modules
  [[ ! -d $perspective/@finos/perspective ]] || return 0
  command -v npm >/dev/null || install_packages nodejs npm
  echo "Fetching Perspective from npm"
  npm install --prefix "${perspective%/*}" --ignore-scripts --no-audit --no-fund --loglevel=error \
    @finos/perspective@3.8.0
}
