weir_library(api
  PUBLIC weir_hub weir_query
  PRIVATE nlohmann_json::nlohmann_json OpenSSL::SSL prometheus-cpp::core simdjson::simdjson
  TEST weir_store_testing)
