// Comparing whole models, for `diff` and `opt --check`.
#ifndef COCO_IR_COMMAND_INTERNAL_MODEL_DIFF_H_
#define COCO_IR_COMMAND_INTERNAL_MODEL_DIFF_H_

#include <memory>
#include <string>

#include "coco/ir/command/entry_point.h"
#include "coco/ir/command/internal/inputs.h"
#include "coco/ir/compare/diff.h"

namespace coco::internal {

// A model as the command would run it. Later edits of its module do not reach it.
struct FlatModel {
  static absl::StatusOr<FlatModel> of(const EntryPoint& entry, const CommandOptions& options);

  FunctionSchema schema;
  std::unique_ptr<Graph> graph;  // Its inputs have the schema's defaults.
};

struct ModelDiff {
  Diff diff;
  std::string inputs;  // "x: f32[3,8], y: i64[]", without those that took their defaults.
};

absl::StatusOr<ModelDiff> diff_models(const FlatModel& a, const FlatModel& b,
                                      const Backend& backend, const GivenInputs& inputs,
                                      const DiffOptions& options);

// The same on random inputs. A size that neither model nor `random` fixes is above 1 if the models
// allow it, since an axis of size 1 hides most faults along it.
absl::StatusOr<ModelDiff> diff_models(const FlatModel& a, const FlatModel& b,
                                      const Backend& backend, RandomInputOptions random,
                                      const DiffOptions& options);

}  // namespace coco::internal

#endif  // COCO_IR_COMMAND_INTERNAL_MODEL_DIFF_H_
