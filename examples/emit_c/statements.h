// The C for each op of a lowered and planned graph.
#ifndef COCO_EXAMPLES_EMIT_C_STATEMENTS_H_
#define COCO_EXAMPLES_EMIT_C_STATEMENTS_H_

#include <string>

#include "absl/status/statusor.h"
#include "coco/ir/exec/backend.h"
#include "coco/ir/lower/loop_nest.h"
#include "coco/ir/memory/plan.h"

namespace emit_c {

class Statements {
 public:
  Statements(const coco::Graph& graph, const coco::MemoryPlan& plan, const coco::Backend& backend)
      : plan_(plan), backend_(backend), weights_(graph) {}

  // The target has accepted the op. Its statements find the arena through the macro AT.
  absl::StatusOr<std::string> code_for(const coco::Op* op);

  // The arrays that the code so far reads. Names are numbered, and none comes from the model.
  const std::string& constants() const { return constants_; }

 private:
  std::string add_array(const coco::Tensor& elements, const char* purpose);
  std::string pointer_to(const coco::Value* value);
  std::string element(const coco::LoopNest::Access& access, const std::string& index);

  absl::StatusOr<std::string> copy(const coco::Op* op);
  absl::StatusOr<std::string> look_up(const coco::Op* op);
  absl::StatusOr<std::string> map(const coco::Op* op);
  absl::StatusOr<std::string> reduce(const coco::Op* op);
  std::string convolve(const coco::Op* op);
  std::string pool(const coco::Op* op);
  std::string softmax(const coco::Op* op);

  const coco::MemoryPlan& plan_;
  const coco::Backend& backend_;
  coco::ValueMap<std::string> weights_;  // The name of each that has been written.
  std::string constants_;
  int arrays_ = 0;
};

}  // namespace emit_c

#endif  // COCO_EXAMPLES_EMIT_C_STATEMENTS_H_
