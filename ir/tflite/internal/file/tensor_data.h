// The ways in which a file stores the elements of a constant.
#ifndef COCO_IR_TFLITE_INTERNAL_FILE_TENSOR_DATA_H_
#define COCO_IR_TFLITE_INTERNAL_FILE_TENSOR_DATA_H_

#include <optional>
#include <string>
#include <utility>

#include "absl/status/statusor.h"
#include "coco/ir/graph/permutation.h"
#include "coco/ir/tflite/internal/file/model.h"

namespace coco::internal::tflite {

// Plain elements are borrowed from `model`. Sparse ones and strings are copied, and their bytes are
// taken from `budget`.
absl::StatusOr<Tensor> read_constant(const Model& model, const TensorEntry& entry, DType dtype,
                                     int64_t& budget);

// The bytes of a buffer, which `model` keeps.
absl::string_view write_constant(Model& model, const Tensor& tensor);

// How a tensor is cut into levels, without what they hold: "0,1,2;1;8,-1,4".
std::string sparse_format(const Sparsity& sparsity);
// Gives `entry` the elements of `tensor` in such a format. False if that does not suit it.
bool write_sparse(Model& model, const Tensor& tensor, absl::string_view format, TensorEntry& entry);

// For elements of whole bytes.
Tensor transpose_constant(const Tensor& tensor, const Permutation& order);

}  // namespace coco::internal::tflite

#endif  // COCO_IR_TFLITE_INTERNAL_FILE_TENSOR_DATA_H_
