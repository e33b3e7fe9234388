// A shared library that hides its symbols, and so has its own copy of each kind.
#include "test/toolchain/plugin.h"

const coco::OpKind& plugin_kind() { return coco::kind_of<Shared>(); }

coco::Op* plugin_builds(coco::Builder& builder, coco::Op* op) {
  if (!coco::isa<Shared>(op) || coco::cast<Shared>(op)->attributes().level != 7) return nullptr;
  return builder.create<Shared>({}, {7});
}
