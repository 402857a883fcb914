cmake_minimum_required(VERSION 3.25)
project(weir_example LANGUAGES CXX)

find_package(Weir 0.1 REQUIRED)
add_executable(round_trip round_trip.cpp)
target_link_libraries(round_trip PRIVATE Weir::client)
