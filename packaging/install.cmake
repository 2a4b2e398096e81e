include(CMakePackageConfigHelpers)

# One run path serves the build folder and an installation, with no environment activated. To
# rewrite it on installing, CMake would pad it with empty entries, which mean the current folder.
set_target_properties(architope architope_mpi architope_command PROPERTIES
  INSTALL_RPATH "$ORIGIN;$ORIGIN/../lib;${TORCH_INSTALL_PREFIX}/lib"
  INSTALL_RPATH_USE_LINK_PATH ON BUILD_WITH_INSTALL_RPATH ON)
set_target_properties(architope_mpi PROPERTIES EXPORT_NAME mpi)

install(TARGETS architope_command)
install(TARGETS architope architope_mpi EXPORT architope-targets LIBRARY DESTINATION lib)
install(DIRECTORY include/architope DESTINATION include)
install(FILES LICENSE third_party/README.md DESTINATION share/doc/architope)

install(EXPORT architope-targets NAMESPACE architope:: DESTINATION lib/cmake/architope)
write_basic_package_version_file(architope-config-version.cmake COMPATIBILITY SameMinorVersion)
install(FILES packaging/architope-config.cmake ${PROJECT_BINARY_DIR}/architope-config-version.cmake
        DESTINATION lib/cmake/architope)
