weir_library(api PUBLIC weir_hub TEST weir_store_testing)
