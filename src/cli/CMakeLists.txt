file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
add_executable(weir ${sources})
target_compile_definitions(weir PRIVATE WEIR_VERSION="${PROJECT_VERSION}")
target_link_libraries(weir PRIVATE weir_api weir_client CLI11::CLI11)
