weir_library(model PUBLIC weir_base PRIVATE simdjson::simdjson TEST weir_base_testing)
