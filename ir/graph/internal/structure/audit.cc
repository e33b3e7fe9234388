#include "absl/strings/str_cat.h"
#include "coco/ir/graph/describe.h"
#include "coco/ir/graph/op_manager.h"

namespace coco {

using internal::ParentLink;
using internal::UseLink;

Audit OpManager::audit() const {
  Audit audit;
  const auto expect = [&](bool holds, const char* what, const auto* where) {
    if (holds) return;
    audit.links.Update(absl::InternalError(absl::StrCat("broken link: ", what, describe(where))));
  };
  const auto check_use = [&](const Use* use) {
    const bool is_ours = !use->value() || use->value()->owner() == this;
    expect(is_ours && UseLink::is_consistent(use), "", use);
  };

  for (const Op* op : *this) {
    if (!op->parent()) audit.detached.push_back(op);
    const bool is_ours = !op->parent() || op->parent()->manager_ == this;
    expect(is_ours && ParentLink::is_consistent(op), "the parent of ", op);
    expect(UseLink::is_consistent(&op->result_), "the uses of ", op);
    for (size_t i = 0; i < op->num_operands(); ++i) check_use(&op->use(i));
  }
  for (const Value* value : values_) expect(UseLink::is_consistent(value), "the uses of ", value);
  for (const Block* block : blocks_) {
    expect(ParentLink::is_consistent(block), "the ops of ", block);
    for (size_t i = 0; i < block->num_outputs(); ++i) check_use(&block->output_at("audit", i));
  }
  return audit;
}

}  // namespace coco
