// NumPy's file of one array. NumPy has no bf16, so that travels as f32.
#ifndef COCO_IR_COMMAND_INTERNAL_FILES_NPY_H_
#define COCO_IR_COMMAND_INTERNAL_FILES_NPY_H_

#include <string>

#include "absl/functional/function_ref.h"
#include "absl/status/statusor.h"
#include "coco/core/internal/file.h"
#include "coco/ir/graph/tensor.h"

namespace coco::internal {

// Reads versions 1 to 3, in either byte order and either order of axes. If `wanted` is bf16, an
// array of f32 is rounded to it.
absl::StatusOr<Tensor> parse_npy(std::string file, DType wanted = DType::kUnknown);
// The same for a mapped file, whose elements are neither read nor copied if they lie as a Tensor's
// do.
absl::StatusOr<Tensor> parse_npy(SharedBytes shared, DType wanted = DType::kUnknown);

// Gives the file to `sink` in pieces, so that the elements need no copy.
absl::Status write_npy(const Tensor& tensor,
                       absl::FunctionRef<absl::Status(absl::string_view)> sink);

}  // namespace coco::internal

#endif  // COCO_IR_COMMAND_INTERNAL_FILES_NPY_H_
