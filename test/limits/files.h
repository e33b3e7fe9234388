// Making the files that try the limits.
#ifndef COCO_TEST_LIMITS_FILES_H_
#define COCO_TEST_LIMITS_FILES_H_

#include <cstdint>
#include <string>

#include "absl/strings/string_view.h"

namespace coco::test {

// `count` copies of `text`, in which "$this" is the copy's index and "$next" is one more.
std::string repeat(absl::string_view text, int count);

// Fields of a protocol buffer, to be joined with +.
std::string field(int number, int64_t value);
std::string field(int number, const std::string& bytes);
// The fields of an ONNX graph, as a model that imports the domain "f" too.
std::string onnx_model(const std::string& graph);

// The header of a .npy file of f32, whose shape is as in "2, 3,".
std::string npy_header(absl::string_view shape);

// What in_child() gives for the command, in a folder where `contents` is the file `name`. In
// `arguments`, "$" stands for that name, and any.coco is a model that returns its input.
std::string try_file(const std::string& name, absl::string_view contents,
                     absl::string_view arguments, uint64_t memory = uint64_t{2} << 30);

}  // namespace coco::test

#endif  // COCO_TEST_LIMITS_FILES_H_
