#include "coco/ir/ops/bit_cast.h"

namespace coco {

absl::StatusOr<Type> BitCast::infer(const TypeContext& context, const Attributes& attributes) {
  const int width = bit_width(attributes.to);
  if (width == 0)
    return error("to is ", to_string(attributes.to), ", expected a type of fixed width");
  const DType from = context.type(0).dtype();
  if (from != DType::kUnknown && bit_width(from) != width)
    return context.mismatch(0, "elements of ", width, " bits");
  return context.type(0).with_dtype(attributes.to);
}

}  // namespace coco
