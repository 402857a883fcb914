weir_library(access PUBLIC weir_store TEST weir_store_testing)
