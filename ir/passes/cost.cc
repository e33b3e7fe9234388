#include "coco/ir/passes/cost.h"

#include <algorithm>
#include <cstdint>
#include <map>
#include <vector>

#include "coco/ir/graph/constant.h"
#include "coco/ir/graph/inference.h"
#include "coco/ir/ops/conv.h"
#include "coco/ir/ops/einsum.h"
#include "coco/ir/ops/elementwise.h"
#include "coco/ir/ops/matmul.h"
#include "coco/ir/ops/normalization.h"
#include "coco/ir/ops/pool.h"
#include "coco/ir/passes/facts.h"

namespace coco::internal {
namespace {

// An empty axis counts as 1, since a kernel may still loop over the others.
double extent(Sizes shape) {
  double count = 1;
  for (const int64_t size : shape) count *= static_cast<double>(std::max<int64_t>(size, 1));
  return count;
}

Sizes operand_shape(const Op* op, size_t index) { return constant_of(op->operand(index))->shape(); }

// Every combination of the labels, for each operand.
double einsum_steps(const Einsum* op) {
  std::vector<size_t> ranks(op->num_operands());
  for (size_t i = 0; i < ranks.size(); ++i) ranks[i] = operand_shape(op, i).size();
  const absl::StatusOr<EinsumLabels> labels = parse_einsum(op->attributes().equation, ranks);
  std::map<char, int64_t> sizes;
  for (size_t i = 0; labels.ok() && i < ranks.size(); ++i) {
    for (size_t axis = 0; axis < ranks[i]; ++axis) {
      int64_t& size = sizes[labels->inputs[i][axis]];
      size = std::max(size, operand_shape(op, i)[axis]);
    }
  }
  auto steps = static_cast<double>(ranks.size());
  for (const auto& label : sizes) steps *= extent({label.second});
  return steps;
}

// How many terms go into each element of the result. 0 for an op with only a few.
double terms_of(const Op* op) {
  if (isa<MatMul, MatMulInteger>(op)) return extent(operand_shape(op, 0).last(1));
  if (const auto* gemm = dyn_cast<Gemm>(op))
    return extent({operand_shape(op, Gemm::kA)[gemm->attributes().trans_a ? 0 : 1]});
  if (isa<Conv1D, Conv2D, Conv3D>(op)) return extent(operand_shape(op, 1).subspan(1));
  if (isa<AvgPool1D, AvgPool2D, AvgPool3D, MaxPool1D, MaxPool2D, MaxPool3D, MaxPoolIndices1D,
          MaxPoolIndices2D, MaxPoolIndices3D, LpPool1D, LpPool2D, LpPool3D>(op)) {
    return extent(integers_attribute(op, "window"));
  }
  if (const auto* norm = dyn_cast<LRN>(op)) return extent({norm->attributes().size});
  return isa<Sum, Mean, Min, Max>(op) ? static_cast<double>(op->num_operands() - 1) : 0;
}

}  // namespace

double heavy_steps(const Op* op) {
  // The op's own result type may be from before its operands were constants.
  ResultTypes results;
  bool is_cacheable = false;
  if (!SignatureCache::infer(op, results, is_cacheable).ok() || results.empty() ||
      !results[0].is_static()) {
    return 0;
  }
  if (const auto* einsum = dyn_cast<Einsum>(op)) return einsum_steps(einsum);
  if (isa<ConvTranspose1D, ConvTranspose2D, ConvTranspose3D>(op))
    return extent(operand_shape(op, 0)) * extent(operand_shape(op, 1).subspan(1));
  return extent(*as_numbers(results[0].shape())) * terms_of(op);
}

}  // namespace coco::internal
