# shellcheck shell=bash
# The packages of the console, and the browser that its tests drive. Part of common.sh.
# shellcheck disable=SC2154 # cache_dir comes from there.

# cmake/Console.cmake looks for them in the cache. The link is for editors and linters.
install_console_build_dependencies() {
  install_npm_peer console console
  ln -sfnT "$cache_dir/console/node_modules" console/node_modules
}

install_console_test_dependencies() {
  install_packages chromium
}
