cmake_minimum_required(VERSION 3.21)
project(downstream LANGUAGES CXX)

# `run` makes coco.cmake and readme.cc from the manual.
include(coco.cmake)

add_executable(frontend_test frontend_test.cc readme.cc)
target_link_libraries(frontend_test PRIVATE coco::ir coco::module)

if(SCOPE STREQUAL all)
  add_executable(toolchain_test toolchain_test.cc)
  target_link_libraries(toolchain_test PRIVATE coco::command coco::testing)
endif()
