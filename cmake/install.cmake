# Installs the libraries, the command, the headers, and the files that find_package(coco) reads.

include(CMakePackageConfigHelpers)
set(package_folder ${CMAKE_INSTALL_LIBDIR}/cmake/coco)

get_directory_property(targets BUILDSYSTEM_TARGETS)
install(TARGETS ${targets} EXPORT coco-targets INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
install(DIRECTORY core ir DESTINATION ${CMAKE_INSTALL_INCLUDEDIR}/coco FILES_MATCHING PATTERN *.h)
install(EXPORT coco-targets NAMESPACE coco:: DESTINATION ${package_folder})

# A program written against one release works with every later one.
write_basic_package_version_file(coco-config-version.cmake COMPATIBILITY AnyNewerVersion)
install(FILES cmake/coco-config.cmake "${PROJECT_BINARY_DIR}/coco-config-version.cmake"
  DESTINATION ${package_folder})
