# The load generator links none of Weir's libraries, so its checks cannot share their mistakes.
find_package(CLI11 REQUIRED)
find_package(fmt REQUIRED)
find_package(simdjson REQUIRED)
find_package(Threads REQUIRED)
find_package(PkgConfig REQUIRED)
pkg_check_modules(curl REQUIRED IMPORTED_TARGET libcurl)
pkg_check_modules(hiredis REQUIRED IMPORTED_TARGET hiredis)

add_library(load_workload STATIC load/audit.cpp load/workload.cpp)
target_include_directories(load_workload PUBLIC ${CMAKE_CURRENT_SOURCE_DIR})
target_link_libraries(load_workload PUBLIC fmt::fmt)

add_executable(weir-load
  load/http_client.cpp
  load/writers.cpp
  load/main.cpp
  load/redis.cpp
  load/victoria_metrics.cpp
  load/weir.cpp)
target_link_libraries(weir-load PRIVATE
  load_workload CLI11::CLI11 PkgConfig::curl PkgConfig::hiredis simdjson::simdjson Threads::Threads)

if(BUILD_TESTING)
  find_package(GTest REQUIRED)
  add_executable(load_test load/audit_test.cpp)
  target_link_libraries(load_test PRIVATE load_workload GTest::gmock_main)
  add_test(NAME load COMMAND load_test --gtest_brief=1)
endif()
