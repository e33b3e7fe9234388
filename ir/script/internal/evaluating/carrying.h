#ifndef COCO_IR_SCRIPT_INTERNAL_EVALUATING_CARRYING_H_
#define COCO_IR_SCRIPT_INTERNAL_EVALUATING_CARRYING_H_

#include <cstddef>
#include <vector>

#include "coco/ir/script/internal/evaluating/flow.h"

namespace coco::internal::script {

// Takes the variables that a loop assigns through one attempt at its Loop.
class Carrying {
 public:
  using Forms = absl::flat_hash_map<absl::string_view, Form>;

  // `known` has the forms that earlier attempts found too narrow, as they widened them.
  Carrying(OpenLoop& loop, const Statement& statement, Forms& known)
      : loop_(loop),
        names_(statement.compound->assigned),
        offset_(statement.offset),
        known_(known) {}

  // Changes `locals` from those before the loop to those at the start of its body.
  absl::Status enter(Locals& locals);
  // Whether the end of the body has the forms that its start had. Widens those that it lacks.
  bool holds(const Flow& body);
  // What follows the loop. It `starts` if it has a first iteration, and `ends` unless only a
  // `break` or a `return` can stop it.
  absl::StatusOr<Flow> leave(Flow body, bool starts, bool ends);

 private:
  absl::Status leave_early(Path& path);

  OpenLoop& loop_;
  const std::vector<absl::string_view>& names_;
  size_t offset_;
  Forms& known_;
  Locals inside_;            // At the start of the body.
  std::vector<Form> forms_;  // For each name.
};

}  // namespace coco::internal::script

#endif  // COCO_IR_SCRIPT_INTERNAL_EVALUATING_CARRYING_H_
