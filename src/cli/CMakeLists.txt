add_executable(weir main.cpp check.cpp serve.cpp)
target_compile_definitions(weir PRIVATE WEIR_VERSION="${PROJECT_VERSION}")
target_link_libraries(weir PRIVATE weir_api CLI11::CLI11)
