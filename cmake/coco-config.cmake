# Read by find_package(coco). Each library is a component.

include(CMakeFindDependencyMacro)
find_dependency(Threads)
if(NOT TARGET absl::status)
  find_dependency(absl)
endif()
include("${CMAKE_CURRENT_LIST_DIR}/coco-targets.cmake")

foreach(coco_component IN LISTS coco_FIND_COMPONENTS)
  if(TARGET coco::${coco_component})
    set(coco_${coco_component}_FOUND TRUE)
  elseif(coco_FIND_REQUIRED_${coco_component})
    set(coco_FOUND FALSE)
    set(coco_NOT_FOUND_MESSAGE "this installation has no coco::${coco_component}")
  endif()
endforeach()
