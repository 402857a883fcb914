# shellcheck shell=bash
# The libraries of the sources, and the peers that their tests run against. Part of common.sh.
# shellcheck disable=SC2154 # cache_dir comes from there.

install_collect_build_dependencies() {
  install_packages libmodbus-dev
  install_open62541
}

install_collect_test_dependencies() {
  install_packages python3-pymodbus python3-serial python3-serial-asyncio socat openssl
  install_npm_peer tests/opcua node-opcua
  install_npm_peer tests/node-red node-red
}

# Debian 12 lacks it, so this builds Debian 13's source, without what a client has no use for.
# src/collect/CMakeLists.txt looks for it in the same place.
install_open62541() {
  local prefix=$cache_dir/open62541 work
  [[ ! -e $prefix/lib/libopen62541.a ]] || return 0
  echo "Building open62541 from Debian 13's source"
  install_packages dpkg-dev python3
  mkdir -p "$cache_dir"
  work=$(mktemp -d "$prefix.XXXXXX")
  from_debian_13 "$work" source open62541 >/dev/null
  cmake -S "$work"/open62541-*/ -B "$work/build" -G Ninja --log-level=ERROR -Wno-dev \
    -DCMAKE_BUILD_TYPE=None -DCMAKE_C_FLAGS=-O2 -DCMAKE_INTERPROCEDURAL_OPTIMIZATION=OFF \
    -DCMAKE_INSTALL_PREFIX="$work/installed" -DCMAKE_INSTALL_LIBDIR=lib \
    -DUA_ENABLE_ENCRYPTION=OPENSSL -DUA_MULTITHREADING=100 -DUA_LOGLEVEL=600 \
    -DUA_NAMESPACE_ZERO=MINIMAL \
    -DUA_ENABLE_{PUBSUB,PUBSUB_INFORMATIONMODEL,DIAGNOSTICS,METHODCALLS,SUBSCRIPTIONS_EVENTS}=OFF \
    -DUA_ENABLE_{DA,HISTORIZING,DISCOVERY,NODEMANAGEMENT}=OFF >/dev/null
  cmake --build "$work/build" --target install >/dev/null
  mv -T "$work/installed" "$prefix"
  rm -r "$work"
}

# install_npm_peer FOLDER NAME: what FOLDER/package-lock.json lists goes into the cache under NAME,
# where the tests look, so that checkouts share one copy.
install_npm_peer() {
  local folder=$cache_dir/$2
  command -v npm >/dev/null || install_packages nodejs npm
  ! cmp -s "$1/package-lock.json" "$folder/installed.json" || return 0
  echo "Installing $2"
  mkdir -p "$folder"
  cp "$1"/package{,-lock}.json "$folder"
  npm ci --prefix "$folder" --ignore-scripts --no-audit --no-fund --loglevel=error >/dev/null
  cp "$1/package-lock.json" "$folder/installed.json"
}
