#include "coco/ir/ops/flat_softmax.h"

#include "coco/ir/graph/builder.h"
#include "coco/ir/ops/creation.h"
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
