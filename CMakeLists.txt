cmake_minimum_required(VERSION 3.25)
project(weir VERSION 0.1.0 LANGUAGES CXX)

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})

# Designated initialisers leave members at their defaults on purpose. g++ 12 reports impossible
# overlaps inside std::string's operator+ under -Wrestrict.
add_compile_options(-Wall -Wextra -Werror -Wno-missing-field-initializers -Wno-restrict)
# The float codec must round the same way on every machine.
add_compile_options(-ffp-contract=off)

include(CTest)
include(cmake/Dependencies.cmake)
include(cmake/Library.cmake)

# A folder may link only to those before it.
foreach(folder base model link store query access feed client collect push table hub api cli)
  add_subdirectory(src/${folder})
endforeach()
if(BUILD_TESTING AND CMAKE_BUILD_TYPE STREQUAL "Release")
  add_subdirectory(bench)
endif()
