#include "coco/ir/ops/flat_softmax.h"

#include "coco/ir/graph/builder.h"
#include "coco/ir/graph/interfaces.h"
#include "coco/ir/ops/creation.h"
#include "coco/ir/ops/internal/operands/axes.h"
#include "coco/ir/ops/reshape.h"

namespace coco::internal {

Value* apply_flattened(Builder& builder, Value* x, int64_t axis, const OpKind& along_rows) {
  Value* rows = builder.apply<Flatten>({x}, {axis});
  Value* result = builder.create(AnyAttributes(along_rows), {rows})->result();
  // Opset 13 lacks allow_zero, so it is set only if a size may be 0.
  const bool may_be_empty = !x->type().is_static() || product(x->type().shape()) == 0;
  return builder.apply<Reshape>({result, builder.apply<ShapeOf>({x})}, {may_be_empty});
}

}  // namespace coco::internal

namespace coco {

template <class T, class AlongAxis>
std::optional<AxisMap> internal::FlatOp<T, AlongAxis>::axis_map() const {
  return AxisMap::aligned(this, 1, axes_from(this, this->attributes().axis));
}

template struct internal::FlatOp<FlatSoftmax, Softmax>;
template struct internal::FlatOp<FlatLogSoftmax, LogSoftmax>;
template struct internal::FlatOp<FlatHardmax, Hardmax>;

}  // namespace coco
