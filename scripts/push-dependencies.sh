# shellcheck shell=bash
# The libraries of the jobs, and the peers that their tests run against. Part of common.sh.

install_push_build_dependencies() {
  install_packages libmosquitto-dev
}

install_push_test_dependencies() {
  install_packages mosquitto mosquitto-clients python3-paho-mqtt
}
