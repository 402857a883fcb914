# shellcheck shell=bash
# The libraries of the jobs, and the peers that their tests run against. Part of common.sh.

install_push_build_dependencies() {
  install_packages libcpp-jwt-dev libhowardhinnant-date-dev libmosquitto-dev libnats-dev \
    libprotozero-dev librdkafka-dev libsqlite3-dev libsqlitecpp-dev nlohmann-json3-dev tzdata
}

install_push_test_dependencies() {
  install_packages mosquitto mosquitto-clients python3-confluent-kafka \
    python3-cryptography python3-jwt python3-paho-mqtt python3-protobuf
  unpack_from_debian_13 nats-server nats-server
}
