weir_library(store PUBLIC weir_model TEST weir_base_testing)
