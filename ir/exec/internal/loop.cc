#include <limits>
#include <utility>
#include <vector>

#include "coco/ir/exec/internal/iteration.h"
#include "coco/ir/ops/control_flow.h"

namespace coco::internal {
namespace {

// Between steps, `data` holds two unused places and then the carried values.
struct LoopIteration : Iteration {
  absl::StatusOr<bool> begin_step(Data& data, Reserve /*reserve*/) override {
    if (step >= trip_count || (has_condition && !condition)) return false;
    data[Loop::kTripCount] = Tensor::scalar(step++);
    data[Loop::kCondition] = Tensor::scalar(condition);
    return true;
  }

  absl::Status end_step(Data& data, const RunOptions& options, Reserve reserve) override {
    COCO_ASSIGN_OR_RETURN(condition, only_element<bool>("output 0 of the block", data[0]));
    const size_t first_scanned = data.size() - stacks.size();
    for (size_t i = 0; i < stacks.size(); ++i)
      COCO_RETURN_IF_ERROR(stacks[i].append(data[first_scanned + i], options, reserve));
    data.resize(first_scanned);
    data.insert(data.begin(), Datum());
    return absl::OkStatus();
  }

  absl::Status finish(Data& data, Reserve /*reserve*/) override {
    data.erase(data.begin(), data.begin() + Loop::kFirstCarried);
    for (const Steps& steps : stacks) {
      COCO_ASSIGN_OR_RETURN(data.emplace_back(), steps.stacked());
    }
    return absl::OkStatus();
  }

  int64_t step = 0;
  int64_t trip_count = std::numeric_limits<int64_t>::max();
  bool has_condition = false;
  bool condition = true;
};

}  // namespace

absl::StatusOr<std::unique_ptr<Iteration>> start_loop(const Routine& block, Data& data) {
  auto loop = std::make_unique<LoopIteration>();
  if (data[Loop::kTripCount]) {
    COCO_ASSIGN_OR_RETURN(loop->trip_count,
                          only_element<int64_t>("trip_count", data[Loop::kTripCount]));
  }
  if (data[Loop::kCondition]) {
    loop->has_condition = true;
    COCO_ASSIGN_OR_RETURN(loop->condition, only_element<bool>("condition", data[Loop::kCondition]));
  }
  for (size_t i = data.size() - 1; i < block.outputs.size(); ++i)
    loop->stacks.emplace_back(i, block.output_types[i]);
  return loop;
}

}  // namespace coco::internal
