weir_library(model PUBLIC weir_base PRIVATE simdjson::simdjson PkgConfig::utf8proc TEST weir_base_testing)
