# Installs the C library with what find_package(umiak) and pkg-config read.
include(GNUInstallDirs)
include(CMakePackageConfigHelpers)

add_library(umiak::umiak ALIAS umiak)
install(TARGETS umiak EXPORT umiak INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
install(DIRECTORY include/umiak TYPE INCLUDE)

# Its dependencies are all private, so the exported target is the whole package.
set(package_folder ${CMAKE_INSTALL_LIBDIR}/cmake/umiak)
install(EXPORT umiak FILE umiakConfig.cmake NAMESPACE umiak:: DESTINATION ${package_folder})
write_basic_package_version_file(umiakConfigVersion.cmake COMPATIBILITY SameMinorVersion)
install(FILES ${PROJECT_BINARY_DIR}/umiakConfigVersion.cmake DESTINATION ${package_folder})

file(RELATIVE_PATH libdir_to_headers ${CMAKE_INSTALL_FULL_LIBDIR} ${CMAKE_INSTALL_FULL_INCLUDEDIR})
configure_file(cmake/umiak.pc.in umiak.pc @ONLY)
install(FILES ${PROJECT_BINARY_DIR}/umiak.pc DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)
