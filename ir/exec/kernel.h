// The code that computes one op.
#ifndef COCO_IR_EXEC_KERNEL_H_
#define COCO_IR_EXEC_KERNEL_H_

#include <cstddef>
#include <cstdint>
#include <functional>
#include <limits>
#include <optional>
#include <vector>

#include "absl/status/statusor.h"
#include "absl/types/span.h"
#include "coco/ir/exec/datum.h"
#include "coco/ir/graph/op_declaration.h"

namespace coco {

struct WatchedOp;

// Sees each op of a run once it has finished: see watch.h. An error ends the run.
using Watcher = std::function<absl::Status(const WatchedOp&)>;

// A run that would pass a limit fails with ResourceExhausted.
struct RunOptions {
  int64_t max_tensor_bytes = std::numeric_limits<int64_t>::max();
  // Ops run and loop iterations begun, together.
  int64_t max_steps = std::numeric_limits<int64_t>::max();
  // It must outlive the run.
  const Watcher* watcher = nullptr;
  // For random ops that have no seed of their own.
  uint64_t seed = 0;
  // The bytes of all the tensors that the run has made and still holds, so not of inputs or
  // weights. A kernel's working tensors are each held to what is left. One that runs out may be
  // called again, once what has been freed is counted.
  int64_t max_memory_bytes = std::numeric_limits<int64_t>::max();
};

class KernelContext;

// It may be called from many threads at once. Its error need not name the op: the caller adds that.
using Kernel = std::function<absl::Status(KernelContext&)>;

namespace internal {

// What the kernels of one run share.
struct RunState {
  bool owns_inputs = false;  // Whether a kernel may take them.
  bool has_taken_input = false;
  uint64_t draws = 0;     // Calls of KernelContext::next_seed.
  int64_t allocated = 0;  // Bytes.
};

// Runs the op's type rule on the inputs, then the kernel, and holds the results to the rule.
// `results` has the op's number of them, or is empty to take the rule's. Errors do not name the op.
absl::Status invoke(const Kernel& kernel, const AnyAttributes& attributes,
                    absl::Span<const Datum> inputs, const RunOptions& options, RunState& state,
                    std::vector<Datum>& results);

// Fails if a tensor of that many elements would pass the limit.
absl::Status check_tensor_size(DType dtype, Sizes shape, const RunOptions& options);

}  // namespace internal

// All that a kernel sees. The op's type rule has accepted these very inputs, with every one of them
// as a constant, so a kernel repeats none of its checks.
class KernelContext {
 public:
  template <class T>
  const typename T::Attributes& attributes() const {
    const auto* found = attributes_.get<T>();
    COCO_CHECK(found, "KernelContext::attributes", "the op is of another kind");
    return *found;
  }

  size_t num_inputs() const { return inputs_.size(); }
  bool has(size_t index) const { return index < inputs_.size() && inputs_[index]; }
  const Tensor& input(size_t index) const { return datum(index).tensor(); }
  // For an input that may be a sequence.
  const Datum& datum(size_t index) const {
    COCO_CHECK(has(index), "KernelContext::input", "the input is absent");
    return inputs_[index];
  }

  // The input, which may then be absent. If nothing else holds a sequence, it can grow in place.
  Datum take(size_t index);

  // The kernel sets each of them.
  size_t num_results() const { return results_.size(); }
  // What the type rule said. It is static unless the size depends on data that the rule does not
  // read.
  const Type& result_type(size_t index = 0) const;
  // Of a static result_type().
  absl::InlinedVector<int64_t, 4> result_shape(size_t index = 0) const;

  // Each makes a result, and returns its uninitialised elements. The first has result_type(index).
  template <class T = void>
  absl::StatusOr<T*> allocate(size_t index = 0) {
    return allocate<T>(index, result_type(index).dtype(), result_shape(index));
  }
  template <class T = void>
  absl::StatusOr<T*> allocate(size_t index, DType dtype, Sizes shape) {
    if constexpr (!std::is_void_v<T>) {
      COCO_CHECK(dtype == dtype_of<T>(), "KernelContext::allocate",
                 "the result has another element type");
    }
    COCO_ASSIGN_OR_RETURN(void* data, allocate_bytes(index, dtype, shape));
    return static_cast<T*>(data);
  }
  void set_result(size_t index, Datum value);

  // A tensor for the kernel's own use, under the same limit as results. See Tensor::allocate.
  absl::StatusOr<Tensor> allocate_scratch(DType dtype, Sizes shape, void** data) const;

  // For a random op's generator. It differs from call to call in a run, and is the same in each run
  // with the same seed, which is `own` or else RunOptions::seed.
  uint64_t next_seed(std::optional<uint64_t> own = std::nullopt);

 private:
  friend absl::Status internal::invoke(const Kernel&, const AnyAttributes&, absl::Span<const Datum>,
                                       const RunOptions&, internal::RunState&, std::vector<Datum>&);

  KernelContext(const AnyAttributes& attributes, absl::Span<const Datum> inputs,
                absl::Span<const Type> result_types, absl::Span<Datum> results,
                const RunOptions& options, internal::RunState& state)
      : attributes_(attributes),
        inputs_(inputs),
        result_types_(result_types),
        results_(results),
        options_(options),
        state_(state) {}

  absl::StatusOr<void*> allocate_bytes(size_t index, DType dtype, Sizes shape);

  const AnyAttributes& attributes_;
  absl::Span<const Datum> inputs_;
  absl::Span<const Type> result_types_;
  absl::Span<Datum> results_;
  const RunOptions& options_;
  internal::RunState& state_;
};

// Computes one op outside any graph. An error names the op's kind.
absl::StatusOr<std::vector<Datum>> run_kernel(const Kernel& kernel, const AnyAttributes& attributes,
                                              absl::Span<const Datum> inputs,
                                              const RunOptions& options = {});

}  // namespace coco

#endif  // COCO_IR_EXEC_KERNEL_H_
