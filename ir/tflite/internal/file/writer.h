// From a Model to the bytes of a file.
#ifndef COCO_IR_TFLITE_INTERNAL_FILE_WRITER_H_
#define COCO_IR_TFLITE_INTERNAL_FILE_WRITER_H_

#include <string>

#include "absl/functional/function_ref.h"
#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "coco/ir/tflite/internal/file/model.h"

namespace coco::internal::tflite {

// Hands over the file piece by piece, so weights are not copied. Equal buffers are stored once, and
// each is aligned to 16 bytes.
absl::Status write_model(const Model& model,
                         absl::FunctionRef<absl::Status(absl::string_view)> write);
// The same, all at once.
absl::StatusOr<std::string> serialize_model(const Model& model);

}  // namespace coco::internal::tflite

#endif  // COCO_IR_TFLITE_INTERNAL_FILE_WRITER_H_
