include(CMakePackageConfigHelpers)
set(package_folder "${CMAKE_INSTALL_LIBDIR}/cmake/mirlink")

install(TARGETS mirlink_core EXPORT mirlink-targets)
install(DIRECTORY cpp/include/ TYPE INCLUDE)
install(EXPORT mirlink-targets NAMESPACE mirlink:: DESTINATION "${package_folder}")
write_basic_package_version_file(mirlink-config-version.cmake COMPATIBILITY SameMinorVersion)
configure_file(cpp/cmake/mirlink-config.cmake.in mirlink-config.cmake @ONLY)
install(FILES
  "${PROJECT_BINARY_DIR}/mirlink-config.cmake"
  "${PROJECT_BINARY_DIR}/mirlink-config-version.cmake"
  cpp/cmake/system-blas.cmake
  DESTINATION "${package_folder}")
