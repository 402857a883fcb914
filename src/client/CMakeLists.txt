weir_library(client PUBLIC weir_link weir_model PRIVATE simdjson::simdjson TEST weir_base_testing)
if(CMAKE_BUILD_TYPE STREQUAL "Release")
  add_subdirectory(${PROJECT_SOURCE_DIR}/integrations/cpp ${PROJECT_BINARY_DIR}/integrations/cpp)
endif()
