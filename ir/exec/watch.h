// Watching a run:
//
//   const coco::Watcher watcher = [](const coco::WatchedOp& op) {
//     std::cout << op.name << " gave " << op.results.size() << " results\n";
//     return absl::OkStatus();
//   };
//   coco::RunOptions options;
//   options.watcher = &watcher;
#ifndef COCO_IR_EXEC_WATCH_H_
#define COCO_IR_EXEC_WATCH_H_

#include <cstddef>

#include "absl/strings/string_view.h"
#include "absl/types/span.h"
#include "coco/core/location.h"
#include "coco/ir/exec/kernel.h"

namespace coco {

struct WatchedValue {
  absl::string_view name;
  // Empty for an absent operand. A copy keeps the tensor alive.
  const Datum& datum;
};

// An op that has just run. An If, a Loop or a Call comes after the ops inside it, and a composite
// op with no kernel shows as its definition. All of it is valid only during the call.
struct WatchedOp {
  const OpKind& kind() const { return attributes.kind(); }

  const AnyAttributes& attributes;
  absl::string_view name;
  const Location& location;
  absl::Span<const WatchedValue> operands;
  absl::Span<const WatchedValue> results;
  // How many blocks and calls it is inside.
  size_t depth;
};

}  // namespace coco

#endif  // COCO_IR_EXEC_WATCH_H_
