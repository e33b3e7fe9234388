// From the bytes of a file to a Model.
#ifndef COCO_IR_TFLITE_INTERNAL_FILE_READER_H_
#define COCO_IR_TFLITE_INTERNAL_FILE_READER_H_

#include "absl/status/statusor.h"
#include "coco/core/internal/file.h"
#include "coco/ir/tflite/internal/file/model.h"

namespace coco::internal::tflite {

// The model points into `file`. Time and memory are in proportion to that, whatever it holds.
absl::StatusOr<Model> read_model(const SharedBytes& file);

}  // namespace coco::internal::tflite

#endif  // COCO_IR_TFLITE_INTERNAL_FILE_READER_H_
