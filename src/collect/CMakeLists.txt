weir_library(collect PUBLIC weir_store PRIVATE PkgConfig::modbus TEST weir_store_testing)
