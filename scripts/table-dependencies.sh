# shellcheck shell=bash
# The libraries of the live tables, and the peers that their tests run against. Part of common.sh.
# shellcheck disable=SC2154 # cache_dir comes from there.

install_table_build_dependencies() {
  install_packages libhowardhinnant-date-dev libpugixml-dev libqpid-proton11-dev librabbitmq-dev
  install_jsoncons
}

install_table_test_dependencies() {
  install_packages python3-pika python3-qpid-proton python3-websocket
  install_rabbitmq
}

# Debian 12 lacks these headers. src/table/CMakeLists.txt looks for them in the same place.
install_jsoncons() {
  local prefix=$cache_dir/jsoncons work
  [[ ! -d $prefix ]] || return 0
  echo "Fetching jsoncons from Debian 13"
  mkdir -p "$cache_dir"
  work=$(mktemp -d "$prefix.XXXXXX")
  from_debian_13 "$work" download libjsoncons-dev/trixie
  dpkg -x "$work"/libjsoncons-dev_*.deb "$work/unpacked"
  mv -T "$work/unpacked/usr" "$prefix"
  rm -r "$work"
}

# Installing the package would start a broker on every interface, so it is only unpacked.
install_rabbitmq() {
  local prefix=$cache_dir/rabbitmq work
  install_packages erlang-{base,crypto,eldap,inets,mnesia,os-mon,parsetools,public-key} \
    erlang-{runtime-tools,ssl,syntax-tools,tools,xmerl}
  [[ ! -d $prefix ]] || return 0
  echo "Unpacking RabbitMQ"
  mkdir -p "$cache_dir"
  work=$(mktemp -d "$prefix.XXXXXX")
  (cd "$work" && apt-get -qq -o "APT::Sandbox::User=$(id -un)" download rabbitmq-server)
  dpkg -x "$work"/rabbitmq-server_*.deb "$work/unpacked"
  mv -T "$work"/unpacked/usr/lib/rabbitmq/lib/rabbitmq_server-* "$prefix"
  rm -r "$work"
}
