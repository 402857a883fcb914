# shellcheck shell=bash
# The libraries of the sources, and the peers that their tests run against. Part of common.sh.

install_collect_build_dependencies() {
  install_packages libmodbus-dev
}

install_collect_test_dependencies() {
  install_packages python3-pymodbus python3-serial python3-serial-asyncio
}
