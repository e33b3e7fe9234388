# Read only under --config=system. Other builds use MODULE.bazel.
workspace(name = "coco")

load("//third_party:deps.bzl", "coco_offline_rules", "coco_system_libraries")

coco_system_libraries()

coco_offline_rules()
