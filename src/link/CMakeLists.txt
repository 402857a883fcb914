weir_library(link PUBLIC weir_base PRIVATE PkgConfig::curl PkgConfig::mosquitto)
