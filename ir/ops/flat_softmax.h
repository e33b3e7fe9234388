// Softmax and its kin as ONNX had them before opset 13: over `axis` and all the axes after it, as
// if they were one. They need no kernels.
#ifndef COCO_IR_OPS_FLAT_SOFTMAX_H_
#define COCO_IR_OPS_FLAT_SOFTMAX_H_

#include <vector>

#include "coco/ir/ops/normalization.h"

namespace coco {
namespace internal {

// Reshape(along_rows(Flatten(x, axis)), Shape(x))
Value* apply_flattened(Builder& builder, Value* x, int64_t axis, const OpKind& along_rows);

template <class T, class AlongAxis>
struct FlatOp : AlongAxisOp<T> {
  static std::vector<Value*> expand(Builder& builder, Operands operands,
                                    const typename AlongAxis::Attributes& attributes) {
    return {apply_flattened(builder, operands[0], attributes.axis, kind_of<AlongAxis>())};
  }
  std::optional<AxisMap> axis_map() const;
};

}  // namespace internal

struct FlatSoftmax : internal::FlatOp<FlatSoftmax, Softmax> {
  static constexpr char kName[] = "coco.FlatSoftmax";
};
struct FlatLogSoftmax : internal::FlatOp<FlatLogSoftmax, LogSoftmax> {
  static constexpr char kName[] = "coco.FlatLogSoftmax";
};
struct FlatHardmax : internal::FlatOp<FlatHardmax, Hardmax> {
  static constexpr char kName[] = "coco.FlatHardmax";
};

}  // namespace coco

#endif  // COCO_IR_OPS_FLAT_SOFTMAX_H_
