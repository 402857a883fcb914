weir_library(hub
  PUBLIC weir_access weir_feed weir_collect weir_push weir_table
  PRIVATE tomlplusplus::tomlplusplus
  TEST weir_base_testing)
