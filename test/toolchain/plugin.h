#ifndef COCO_TEST_TOOLCHAIN_PLUGIN_H_
#define COCO_TEST_TOOLCHAIN_PLUGIN_H_

#include "coco/ir/ir.h"

struct Shared : coco::OpOf<Shared> {
  static constexpr char kName[] = "test.Shared";
  struct Attributes {
    int64_t level = 0;
    COCO_ATTRIBUTES(level);
  };
};

[[gnu::visibility("default")]] const coco::OpKind& plugin_kind();
// Another op like `op`, or null if it does not recognise that.
[[gnu::visibility("default")]] coco::Op* plugin_builds(coco::Builder& builder, coco::Op* op);

#endif  // COCO_TEST_TOOLCHAIN_PLUGIN_H_
