weir_library(client PUBLIC weir_link weir_model)
