weir_library(api
  PUBLIC weir_hub $<TARGET_NAME_IF_EXISTS:weir_query>
  PRIVATE prometheus-cpp::core
  TEST weir_store_testing)
