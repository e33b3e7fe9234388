#include "coco/test/support/types.h"

#include <cstdint>
#include <utility>

#include "absl/strings/numbers.h"
#include "absl/strings/str_split.h"
#include "absl/strings/strip.h"
#include "coco/core/check.h"
#include "coco/core/internal/text/name_list.h"
#include "coco/ir/graph/literal_printer.h"

namespace coco {

void PrintTo(const Dim& dim, std::ostream* out) { *out << dim.to_string(); }
void PrintTo(const Type& type, std::ostream* out) { *out << type.to_string(); }
void PrintTo(const Tensor& tensor, std::ostream* out) { *out << to_string(tensor); }

Type test::type(absl::string_view text) {
  if (text == "?") return {};
  const size_t bracket = text.find('[');
  const auto index = internal::find_name(enum_names(DType()), text.substr(0, bracket));
  COCO_CHECK(index && bracket != text.npos && text.back() == ']', "test::type", text);
  const auto dtype = static_cast<DType>(*index);
  const absl::string_view dims = absl::StripSuffix(text.substr(bracket + 1), "]");
  if (dims == "*") return Type::unranked(dtype);

  Shape shape;
  for (const absl::string_view dim : absl::StrSplit(dims, ',', absl::SkipEmpty())) {
    int64_t size = 0;
    shape.push_back(absl::SimpleAtoi(dim, &size) ? size : dim == "?" ? Dim() : Dim::symbol(dim));
  }
  return Type(dtype, std::move(shape));
}

Tensor test::ints(Sizes values) {
  return Tensor::of<int64_t>({static_cast<int64_t>(values.size())}, values);
}

}  // namespace coco
