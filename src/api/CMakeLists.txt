weir_library(api
  PUBLIC weir_hub weir_query
  PRIVATE nlohmann_json::nlohmann_json OpenSSL::SSL prometheus-cpp::core simdjson::simdjson
  TEST weir_store_testing)

# The console is an object file of its own, so an edit to it costs only a relink.
include(${PROJECT_SOURCE_DIR}/cmake/Console.cmake)
set_source_files_properties(console/bundle.cpp PROPERTIES
  SKIP_UNITY_BUILD_INCLUSION ON
  OBJECT_DEPENDS "${console_files}"
  COMPILE_DEFINITIONS WEIR_CONSOLE_FOLDER="${console_folder}")
# Asio's fences are invisible to ThreadSanitizer, which could only make it report too much.
if(CMAKE_CXX_FLAGS MATCHES "sanitize=thread")
  target_compile_options(weir_api PRIVATE -Wno-tsan)
endif()
