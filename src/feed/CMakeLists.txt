weir_library(feed PUBLIC weir_store TEST weir_store_testing)
