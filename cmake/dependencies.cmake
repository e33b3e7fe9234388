# Finds the libraries that targets.bzl names. Only Abseil is required. Of the others coco uses only
# headers, and only in its own sources, so an installed coco does not depend on them.

find_package(Threads REQUIRED)
if(NOT TARGET absl::status) # A parent project may build its own.
  find_package(absl REQUIRED)
endif()

# The label @NAME is the folder COCO_NAME_INCLUDE_DIR.
find_path(COCO_EIGEN_INCLUDE_DIR Eigen/Core PATH_SUFFIXES eigen3)
find_path(COCO_FLATBUFFERS_INCLUDE_DIR flatbuffers/flatbuffers.h)
find_path(COCO_PROTOZERO_INCLUDE_DIR protozero/pbf_reader.hpp)
