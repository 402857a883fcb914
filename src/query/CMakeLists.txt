weir_library(query PUBLIC weir_store TEST weir_store_testing)
