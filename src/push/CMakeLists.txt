weir_library(push PUBLIC weir_feed PRIVATE weir_link TEST weir_store_testing)
