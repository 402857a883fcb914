find_package(date REQUIRED)
find_package(pugixml REQUIRED)
# scripts/table-dependencies.sh unpacks jsoncons into the cache.
find_path(JSONCONS_INCLUDE_DIR jsoncons/json.hpp REQUIRED
  HINTS $ENV{XDG_CACHE_HOME}/weir/jsoncons/include $ENV{HOME}/.cache/weir/jsoncons/include)

weir_library(table
  PUBLIC weir_feed weir_link
  PRIVATE weir_push date::date-tz pugixml::pugixml simdjson::simdjson ${csv_library}
  TEST weir_store_testing)
target_include_directories(weir_table SYSTEM PRIVATE ${JSONCONS_INCLUDE_DIR})
