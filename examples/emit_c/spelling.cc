#include "spelling.h"

#include <cmath>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "absl/strings/str_replace.h"
#include "absl/strings/strip.h"

namespace emit_c {

using coco::DType;

const char* c_type(DType dtype) {
  switch (dtype) {
    case DType::kI8:
      return "int8_t";
    case DType::kU8:
      return "uint8_t";
    case DType::kI32:
      return "int32_t";
    default:
      COCO_CHECK(dtype == DType::kF32, "c_type", "the target has let another type pass");
  }
  return "float";
}

std::string c_float(float number) {
  if (std::isnan(number)) return "NAN";
  if (std::isinf(number)) return number < 0 ? "-INFINITY" : "INFINITY";
  return absl::StrFormat("%af", number);
}

std::string c_element(const coco::Tensor& tensor, int64_t index) {
  switch (tensor.dtype()) {
    case DType::kI8:
      return absl::StrCat(int{tensor.values<int8_t>()[index]});
    case DType::kU8:
      return absl::StrCat(int{tensor.values<uint8_t>()[index]});
    case DType::kI32:
      return absl::StrCat(tensor.values<int32_t>()[index]);
    default:
      return c_float(tensor.values<float>()[index]);
  }
}

std::string indented(absl::string_view lines) {
  return absl::StrCat("  ", absl::StrReplaceAll(absl::StripSuffix(lines, "\n"), {{"\n", "\n  "}}),
                      "\n");
}

// Without `*`, `?`, a backslash or a line break, there is no end of comment, trigraph or splice.
std::string c_comment(absl::string_view text) {
  constexpr size_t kLongest = 90;
  std::string safe(text.substr(0, kLongest));
  for (char& letter : safe) {
    if (!absl::ascii_isprint(letter) || absl::StrContains("*?\\", letter)) letter = '_';
  }
  return absl::StrCat("/* ", safe, text.size() > kLongest ? "..." : "", " */");
}

}  // namespace emit_c
