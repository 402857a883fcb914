# weir_library(NAME [PUBLIC libraries...] [PRIVATE libraries...] [TEST libraries...])
#
# Builds the current folder as weir_NAME. Files named *_test.cpp and those under testing/ become
# the program NAME_test, which links only this library and what it declares, so a use of a later
# folder fails to link.
function(weir_library name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "PUBLIC;PRIVATE;TEST")
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} *.cpp)
  set(tests ${sources})
  set(support ${sources})
  list(FILTER tests INCLUDE REGEX "_test\\.cpp$")
  list(FILTER support INCLUDE REGEX "^testing/")
  list(FILTER sources EXCLUDE REGEX "(_test\\.cpp$|^testing/)")

  add_library(weir_${name} STATIC ${sources})
  target_include_directories(weir_${name} PUBLIC ${PROJECT_SOURCE_DIR}/src)
  target_link_libraries(weir_${name} PUBLIC ${arg_PUBLIC} PRIVATE ${arg_PRIVATE})

  if(BUILD_TESTING AND tests)
    add_executable(${name}_test ${tests})
    target_link_libraries(${name}_test PRIVATE weir_${name} ${arg_TEST} GTest::gmock_main)
    add_test(NAME ${name} COMMAND ${name}_test --gtest_brief=1)
    if(support)
      add_library(weir_${name}_testing STATIC ${support})
      target_link_libraries(weir_${name}_testing PUBLIC weir_${name} ${arg_TEST} GTest::gmock)
      target_link_libraries(${name}_test PRIVATE weir_${name}_testing)
    endif()
  endif()
endfunction()
