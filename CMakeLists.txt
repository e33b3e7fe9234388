# Builds the libraries of targets.bzl and the command. The tests are built by Bazel alone.
cmake_minimum_required(VERSION 3.21...3.25)

file(READ MODULE.bazel module)
string(REGEX MATCH "version = \"([0-9.]+)\"" _ "${module}")
project(coco VERSION ${CMAKE_MATCH_1} LANGUAGES CXX)

option(COCO_INSTALL "Install coco's libraries, headers and command" ${PROJECT_IS_TOP_LEVEL})
if(PROJECT_IS_TOP_LEVEL AND NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "The type of build" FORCE)
endif()
if(NOT COCO_INSTALL)
  set_directory_properties(PROPERTIES EXCLUDE_FROM_ALL ON) # Builds only what the user links.
endif()
set(CMAKE_CXX_EXTENSIONS OFF)

include(GNUInstallDirs)
include(cmake/dependencies.cmake)
include(cmake/libraries.cmake)

if(TARGET coco::command)
  add_executable(coco_cli ir/cli/main.cc)
  add_executable(coco::coco ALIAS coco_cli)
  target_link_libraries(coco_cli PRIVATE coco::command)
  set_target_properties(coco_cli PROPERTIES
    EXPORT_NAME coco OUTPUT_NAME coco INSTALL_RPATH_USE_LINK_PATH ON)
endif()

if(COCO_INSTALL)
  include(cmake/install.cmake)
endif()
