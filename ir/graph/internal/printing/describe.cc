#include "coco/ir/graph/describe.h"

#include "absl/strings/str_cat.h"
#include "coco/core/internal/text/quoting.h"
#include "coco/ir/graph/internal/structure/access.h"
#include "coco/ir/graph/opaque.h"

namespace coco {

using internal::Access;
using internal::printed_kind;
using internal::quote;
using internal::quote_if_needed;

std::string describe(const Value* value) {
  if (!value) return "an absent value";
  if (!value->name().empty()) return "%" + quote_if_needed(value->name());
  if (value->producer() && value->index() == 0)
    return absl::StrCat("%", Access::id(value->producer()));
  return absl::StrCat("%+", Access::id(value, /*op_ids=*/0));
}

std::string describe(const Op* op) {
  COCO_CHECK(op, "describe", "the op is null");
  const std::string label = !op->name().empty()     ? quote(op->name())
                            : op->num_results() > 0 ? describe(op->result())
                                                    : absl::StrCat("%", Access::id(op));
  return absl::StrCat(printed_kind(op), " ", label);
}

std::string describe(const Block* block) {
  COCO_CHECK(block, "describe", "the block is null");
  const Op* holder = block->parent();
  if (!holder) return "the graph's body";
  size_t index = 0;
  while (holder->block(index) != block) ++index;
  return absl::StrCat("block ", index, " of ", describe(holder));
}

std::string describe(const Use* use) {
  if (!use->user())
    return absl::StrCat("output ", use->index(), " of ", describe(use->output_of()));
  return absl::StrCat("operand ", use->index(), " of ", describe_with_location(use->user()));
}

std::string describe_with_location(const Op* op) {
  const Location& location = op->location();
  return absl::StrCat(describe(op), location.is_known() ? " at " : "", location.to_string());
}

absl::Status error_at(const Op* op, const absl::Status& problem) {
  COCO_CHECK(op, "error_at", "the op is null");
  return error_at(op->location(), with_context(problem, describe(op)));
}

}  // namespace coco
