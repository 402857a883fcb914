weir_library(link PUBLIC weir_base PRIVATE PkgConfig::mosquitto)
