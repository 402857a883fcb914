weir_library(base
  PUBLIC fmt::fmt spdlog::spdlog Threads::Threads Boost::headers
  PRIVATE FastFloat::fast_float OpenSSL::Crypto simdjson::simdjson
          PkgConfig::deflate PkgConfig::utf8proc PkgConfig::xxhash PkgConfig::zstd)
