// Numbers, types and names, as C spells them.
#ifndef COCO_EXAMPLES_EMIT_C_SPELLING_H_
#define COCO_EXAMPLES_EMIT_C_SPELLING_H_

#include <cstdint>
#include <string>

#include "absl/strings/string_view.h"
#include "coco/ir/graph/tensor.h"

namespace emit_c {

const char* c_type(coco::DType dtype);
// Each is exact.
std::string c_float(float number);
std::string c_element(const coco::Tensor& tensor, int64_t index);

// Each line ends with a line break.
std::string indented(absl::string_view lines);

// Whatever the text holds, it stays inside the comment.
std::string c_comment(absl::string_view text);

}  // namespace emit_c

#endif  // COCO_EXAMPLES_EMIT_C_SPELLING_H_
