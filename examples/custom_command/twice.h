// An op and its kernel, declared outside the library.
#ifndef COCO_EXAMPLES_CUSTOM_COMMAND_TWICE_H_
#define COCO_EXAMPLES_CUSTOM_COMMAND_TWICE_H_

#include "coco/ir/exec/kernel.h"
#include "coco/ir/ir.h"

struct Twice : coco::OpOf<Twice> {
  static constexpr char kName[] = "acme.Twice";
  static constexpr char kOperands[] = "x";
  static constexpr coco::Traits kTraits = coco::kPure;

  static absl::StatusOr<coco::Type> infer(const coco::TypeContext& context) {
    COCO_RETURN_IF_ERROR(context.dtype({coco::DType::kF32}).status());
    return context.type(0);
  }
};

inline absl::Status twice_kernel(coco::KernelContext& context) {
  COCO_ASSIGN_OR_RETURN(float* result, context.allocate<float>());
  for (const float x : context.input(0).values<float>()) *result++ = 2 * x;
  return absl::OkStatus();
}

#endif  // COCO_EXAMPLES_CUSTOM_COMMAND_TWICE_H_
