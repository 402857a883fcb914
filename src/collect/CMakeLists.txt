# scripts/collect-dependencies.sh builds open62541 into the cache.
find_package(open62541 1.4 REQUIRED
  HINTS $ENV{XDG_CACHE_HOME}/weir/open62541 $ENV{HOME}/.cache/weir/open62541)

weir_library(collect
  PUBLIC weir_store
  PRIVATE weir_client PkgConfig::modbus open62541::open62541 OpenSSL::Crypto
  TEST weir_store_testing open62541::open62541)
