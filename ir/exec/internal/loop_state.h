#ifndef COCO_IR_EXEC_INTERNAL_LOOP_STATE_H_
#define COCO_IR_EXEC_INTERNAL_LOOP_STATE_H_

#include <cstddef>
#include <cstdint>
#include <limits>
#include <memory>
#include <vector>

#include "coco/ir/exec/internal/interpreter.h"

namespace coco::internal {

// The value of a condition or a trip count.
template <class T>
absl::StatusOr<T> only_element(absl::string_view what, const Datum& datum) {
  const Tensor& tensor = datum.tensor();
  if (tensor && tensor.dtype() == dtype_of<T>() && tensor.num_elements() == 1)
    return tensor.values<T>()[0];
  return error(what, " is ", datum ? datum.type().to_string() : "empty", ", expected one ",
               to_string(dtype_of<T>()));
}

// A Loop op in progress. Between calls, `data` holds two unused places and then the carried values.
class LoopState {
 public:
  // `data` has the op's operands.
  static absl::StatusOr<std::unique_ptr<LoopState>> start(const Routine& block, Data& data);
  // If the block is to run again, turns `data` into its arguments.
  bool begin_iteration(Data& data) const;
  // `data` has the block's outputs.
  absl::Status end_iteration(Data& data, const RunOptions& options);
  // Turns `data` into the op's results.
  absl::Status finish(Data& data);

 private:
  // The steps of one scanned output so far, laid end to end.
  struct Scan {
    // Unlike a std::string, it reports a lack of memory.
    absl::Status append(absl::string_view bytes);

    Type step;
    Tensor buffer{};
    char* data = nullptr;
    size_t size = 0;
  };

  int64_t iteration_ = 0;
  int64_t trip_count_ = std::numeric_limits<int64_t>::max();
  bool has_condition_ = false;
  bool condition_ = true;
  std::vector<Scan> scans_;
};

}  // namespace coco::internal

#endif  // COCO_IR_EXEC_INTERNAL_LOOP_STATE_H_
