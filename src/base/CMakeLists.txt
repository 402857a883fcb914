weir_library(base
  PUBLIC Boost::headers FastFloat::fast_float fmt::fmt Threads::Threads
  PRIVATE OpenSSL::Crypto simdjson::simdjson spdlog::spdlog ${csv_library}
          PkgConfig::deflate PkgConfig::utf8proc PkgConfig::xxhash PkgConfig::zstd)
