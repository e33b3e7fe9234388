// What is known and decided about each op while a graph is narrowed.
#ifndef COCO_IR_LOWER_INTERNAL_PRECISION_CHOICES_H_
#define COCO_IR_LOWER_INTERNAL_PRECISION_CHOICES_H_

#include <string>
#include <vector>

#include "coco/ir/graph/constant.h"
#include "coco/ir/graph/graph.h"

namespace coco::lowering {

// An op that reads or gives f32, other than a constant.
struct Choice {
  // The first reason stands.
  void keep(absl::string_view why) {
    if (reason.empty()) reason = std::string(why);
  }

  const Op* op;
  std::vector<size_t> operands{};  // Those that would be narrow, in order.
  std::string reason{};            // Why it must stay f32, if it must.
  bool is_narrow = false;
};

inline bool is_f32(const Value* value) { return value && value->type().dtype() == DType::kF32; }

// The magnitudes that a 16-bit float holds with its full precision.
struct NormalRange {
  explicit NormalRange(DType dtype)
      : least(dtype == DType::kF16 ? 0x1p-14 : 0x1p-126),
        most(dtype == DType::kF16 ? 65504 : 0x1.fep127) {}

  double least;
  double most;
};

// The largest magnitude among the finite elements of a tensor of f32.
double magnitude_of(const Tensor& tensor);

// Whether it sums products, as a convolution or a matrix product does.
bool is_product(const Op* op);

// Keeps the ops that the graph alone shows to be at risk. `choices` are in the order of walk().
void keep_by_constants(const Graph& graph, DType dtype, bool has_data,
                       std::vector<Choice>& choices);

}  // namespace coco::lowering

#endif  // COCO_IR_LOWER_INTERNAL_PRECISION_CHOICES_H_
