// The zip archive that may end a file. Its offsets count from the start of that file.
#ifndef COCO_IR_TFLITE_INTERNAL_FILE_ARCHIVE_H_
#define COCO_IR_TFLITE_INTERNAL_FILE_ARCHIVE_H_

#include <cstddef>
#include <string>

#include "absl/strings/string_view.h"

namespace coco::internal::tflite {

// Empty if there is none.
absl::string_view find_archive(absl::string_view file);

// The same archive, for when it starts at that byte of a file.
std::string archive_at(absl::string_view archive, size_t start);

}  // namespace coco::internal::tflite

#endif  // COCO_IR_TFLITE_INTERNAL_FILE_ARCHIVE_H_
