find_package(date REQUIRED)
find_package(nlohmann_json REQUIRED)
find_package(cpp-jwt REQUIRED)
find_package(SQLiteCpp REQUIRED)
find_path(PROTOZERO_INCLUDE_DIR protozero/pbf_writer.hpp REQUIRED)

weir_library(push
  PUBLIC weir_feed
  PRIVATE weir_link cpp-jwt::cpp-jwt date::date-tz PkgConfig::deflate SQLiteCpp
  TEST weir_store_testing)
# The JWT library signs with ECDSA through functions that OpenSSL 3 deprecates.
target_compile_definitions(weir_push PRIVATE OPENSSL_SUPPRESS_DEPRECATED)
