# The C++ and C package, for find_package(phi).
include(CMakePackageConfigHelpers)

set(package_dir ${CMAKE_INSTALL_LIBDIR}/cmake/phi)
install(TARGETS phi_kernels EXPORT phi COMPONENT cpp)
install(EXPORT phi NAMESPACE phi:: FILE phi-targets.cmake DESTINATION ${package_dir} COMPONENT cpp)
# Op packs instantiate the engines, so their headers go too.
install(DIRECTORY phi ${PHI_GENERATED_DIR}/phi TYPE INCLUDE COMPONENT cpp
        FILES_MATCHING PATTERN *.h PATTERN *.cuh PATTERN *-inl.h EXCLUDE)
get_target_property(dlpack_dir phi_dlpack INTERFACE_INCLUDE_DIRECTORIES)
install(FILES ${dlpack_dir}/dlpack/dlpack.h DESTINATION ${PHI_INSTALL_DLPACK_DIR}/dlpack COMPONENT cpp)

set(codegen_dir ${CMAKE_INSTALL_LIBEXECDIR}/phi)
install(PROGRAMS ${PHI_CODEGEN} DESTINATION ${codegen_dir} COMPONENT cpp)
# It finds these beside itself, so that its users need no yaml-cpp or fmt.
install(CODE "
  file(GET_RUNTIME_DEPENDENCIES EXECUTABLES \"${PHI_CODEGEN}\" RESOLVED_DEPENDENCIES_VAR libraries
       PRE_INCLUDE_REGEXES yaml-cpp fmt PRE_EXCLUDE_REGEXES .)
  file(INSTALL \${libraries} DESTINATION \"\${CMAKE_INSTALL_PREFIX}/${codegen_dir}\" FOLLOW_SYMLINK_CHAIN)"
  COMPONENT cpp)

configure_package_config_file(cmake/phi-config.cmake.in phi-config.cmake
                              INSTALL_DESTINATION ${package_dir} PATH_VARS codegen_dir)
write_basic_package_version_file(phi-config-version.cmake COMPATIBILITY SameMinorVersion)
install(FILES ${PROJECT_BINARY_DIR}/phi-config.cmake ${PROJECT_BINARY_DIR}/phi-config-version.cmake
        cmake/op_packs.cmake DESTINATION ${package_dir} COMPONENT cpp)
