# Proton's own package files name a library that Debian leaves out.
find_library(proton_library qpid-proton REQUIRED)
pkg_check_modules(rabbitmq REQUIRED IMPORTED_TARGET librabbitmq)
pkg_check_modules(nats REQUIRED IMPORTED_TARGET libnats)
pkg_check_modules(rdkafka REQUIRED IMPORTED_TARGET rdkafka)

weir_library(link
  PUBLIC weir_base
  PRIVATE weir_model OpenSSL::SSL PkgConfig::curl PkgConfig::mosquitto PkgConfig::rabbitmq ${proton_library}
    PkgConfig::nats PkgConfig::rdkafka simdjson::simdjson)
