# The client as one shared library, which shows only what its header declares.
add_library(weir_shared SHARED connection.cpp)
target_include_directories(weir_shared PUBLIC
  $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include> $<INSTALL_INTERFACE:include>)
target_compile_features(weir_shared INTERFACE cxx_std_17)
target_link_libraries(weir_shared PRIVATE weir_client)
target_link_options(weir_shared PRIVATE LINKER:--as-needed LINKER:--exclude-libs,ALL)
set_target_properties(weir_shared weir_client weir_link weir_model weir_base PROPERTIES
  POSITION_INDEPENDENT_CODE ON CXX_VISIBILITY_PRESET hidden)
set_target_properties(weir_shared PROPERTIES OUTPUT_NAME weir-client EXPORT_NAME client
  VERSION ${PROJECT_VERSION} SOVERSION ${PROJECT_VERSION_MAJOR}.${PROJECT_VERSION_MINOR})

include(CMakePackageConfigHelpers)
write_basic_package_version_file(WeirConfigVersion.cmake COMPATIBILITY SameMinorVersion)
install(TARGETS weir_shared EXPORT Weir LIBRARY DESTINATION lib COMPONENT client)
install(DIRECTORY include/weir DESTINATION include COMPONENT client)
install(EXPORT Weir FILE WeirConfig.cmake NAMESPACE Weir:: DESTINATION lib/cmake/Weir COMPONENT client)
install(FILES ${CMAKE_CURRENT_BINARY_DIR}/WeirConfigVersion.cmake DESTINATION lib/cmake/Weir
  COMPONENT client)
