#ifndef COCO_TEST_SUPPORT_CASE_FILE_H_
#define COCO_TEST_SUPPORT_CASE_FILE_H_

#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "absl/strings/string_view.h"
#include "coco/ir/graph/any_attributes.h"

namespace coco::test {

// One line of a file in test/cpu/cases. An absent input is "_", and an error is "!" and a part of
// its text. A tensor that is an attribute has colons in place of its spaces.
//
//   Pad mode=edge | f32[2] 1 2 | i64[2] 1 0 | _ -> f32[3] 1 1 2
//   Div | i32[] 1 | i32[] 0 -> ! division by zero
struct Case {
  AnyAttributes attributes;
  std::vector<Tensor> inputs;
  std::vector<Tensor> results;
  std::string error;
};

absl::StatusOr<Case> parse_case(absl::string_view line);
// Those of every file, without comments.
std::vector<std::string> all_case_lines();

// From text such as "f32[2] 1 nan". With no elements, they are all 0.
Tensor parse_tensor(absl::string_view text);

// Whether the types are equal, and the elements too, but for rounding.
bool is_close(const Tensor& a, const Tensor& b);

}  // namespace coco::test

#endif  // COCO_TEST_SUPPORT_CASE_FILE_H_
