// Writing types and tensors tersely, and printing them when a test fails.
#ifndef COCO_TEST_SUPPORT_TYPES_H_
#define COCO_TEST_SUPPORT_TYPES_H_

#include <ostream>

#include "absl/strings/string_view.h"
#include "coco/ir/graph/tensor.h"
#include "coco/ir/graph/type.h"

namespace coco {

void PrintTo(const Dim& dim, std::ostream* out);
void PrintTo(const Type& type, std::ostream* out);
void PrintTo(const Tensor& tensor, std::ostream* out);

namespace test {

// A tensor type as it prints, such as "f32[N,3,?]" or "i64[*]", or "?". A dimension is a number, a
// symbol or "?".
Type type(absl::string_view text);

// A list of int64, such as a shape.
Tensor ints(Sizes values);

}  // namespace test
}  // namespace coco

#endif  // COCO_TEST_SUPPORT_TYPES_H_
