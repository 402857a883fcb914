# shellcheck shell=bash
# The libraries of the live tables, and the peers that their tests run against. Part of common.sh.
# shellcheck disable=SC2154 # cache_dir comes from there.

install_table_build_dependencies() {
  install_packages libhowardhinnant-date-dev libpugixml-dev libqpid-proton11-dev librabbitmq-dev
  # src/table/CMakeLists.txt looks for these headers in the cache.
  unpack_from_debian_13 libjsoncons-dev jsoncons
}

install_table_test_dependencies() {
  install_packages python3-pika python3-qpid-proton python3-websocket
  install_rabbitmq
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
