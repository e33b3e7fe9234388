#include "coco/ir/ops/einsum.h"

#include <algorithm>
#include <string>
#include <vector>

#include "coco/ir/cpu/internal/cpu_kernel.h"
#include "coco/ir/cpu/internal/loops/scalar_arithmetic.h"
#include "coco/ir/cpu/internal/loops/strides.h"
#include "coco/ir/cpu/internal/loops/widening.h"

namespace coco::internal {
namespace {

// One loop for each label, the result's first.
struct LoopNest {
  void add_array(const std::string& array_labels, Sizes array_shape) {
    const Strides dense = dense_strides(array_shape);
    Strides& steps = strides.emplace_back(labels.size());
    for (size_t axis = 0; axis < array_shape.size(); ++axis) {
      if (array_shape[axis] == 1) continue;
      const size_t loop = labels.find(array_labels[axis]);
      shape[loop] = array_shape[axis];
      steps[loop] += dense[axis];
    }
  }

  std::string labels;
  Strides shape;
  std::vector<Strides> strides;  // Of each input, and then of the result.
};

absl::StatusOr<LoopNest> loops_of(const KernelContext& context) {
  std::vector<size_t> ranks(context.num_inputs());
  for (size_t i = 0; i < ranks.size(); ++i) ranks[i] = context.input(i).rank();
  COCO_ASSIGN_OR_RETURN(const EinsumLabels labels,
                        parse_einsum(context.attributes<Einsum>().equation, ranks));
  LoopNest loops{labels.result, {}, {}};
  for (const std::string& term : labels.inputs) {
    for (const char label : term) {
      if (loops.labels.find(label) == std::string::npos) loops.labels.push_back(label);
    }
  }
  loops.shape.assign(loops.labels.size(), 1);
  for (size_t i = 0; i < ranks.size(); ++i)
    loops.add_array(labels.inputs[i], context.input(i).shape());
  loops.add_array(labels.result, context.result_shape());
  Dim steps = 1;
  for (const int64_t size : loops.shape) steps = steps * std::max<int64_t>(size, 1);
  if (steps.is_overflow()) return error("the number of products overflows, expected below 2^63");
  return loops;
}

}  // namespace

// Visits every combination of the labels, with no search for a cheaper order.
template <>
absl::Status cpu_kernel<Einsum>(KernelContext& context) {
  COCO_ASSIGN_OR_RETURN(const LoopNest loops, loops_of(context));
  const DType dtype = context.input(0).dtype();
  const size_t inputs = context.num_inputs();
  return compute_widened<kNumberTypes>(
      context, kFloatTypes.contains(dtype) ? DType::kF64 : dtype, [&](auto arrays) {
        std::fill_n(arrays.result, num_elements(context.result_shape()), 0);
        for_each_run(loops.shape, loops.strides, [&](const StridedRun& run) {
          for (int64_t step = 0; step < run.length; ++step) {
            const auto offset = [&](size_t array) {
              return run.offsets[array] + step * run.steps[array];
            };
            auto term = arrays.input(0)[offset(0)];
            for (size_t i = 1; i < inputs; ++i)
              term = wrapping_multiply(term, arrays.input(i)[offset(i)]);
            arrays.result[offset(inputs)] = wrapping_add(arrays.result[offset(inputs)], term);
          }
        });
      });
}

}  // namespace coco::internal
