#include "coco/ir/module/stack.h"

#include "absl/strings/str_cat.h"
#include "coco/core/internal/text/name_list.h"
#include "coco/core/internal/text/quoting.h"

namespace coco {

// Not inline: GCC 12 then warns, wrongly, that `Stack stack = {tensor}` reads uninitialised memory.
StackValue::StackValue(Tensor value) {
  if (value) value_.emplace<Tensor>(std::move(value));
}

StackValue StackValue::tuple(std::vector<StackValue> elements) {
  StackValue tuple;
  tuple.value_ = std::make_shared<const std::vector<StackValue>>(std::move(elements));
  return tuple;
}

std::string StackValue::describe() const {
  switch (kind()) {
    case Kind::kBool:
      return to_bool() ? "True" : "False";
    case Kind::kInt:
      return absl::StrCat(to_int());
    case Kind::kFloat: {
      const std::string text = absl::StrCat(to_float());
      return text.find_first_not_of("-0123456789") == std::string::npos ? text + ".0" : text;
    }
    case Kind::kString:
      return internal::quote(to_str());
    case Kind::kTensor:
      return to_tensor().type().to_string();
    case Kind::kTuple:
      return absl::StrCat("a tuple of ", to_tuple().size());
    case Kind::kObject:
      return "an object";
    case Kind::kNone:
      break;
  }
  return "None";
}

void StackValue::refuse(Kind wanted) const {
  internal::die("StackValue",
                absl::StrCat("the value is ", describe(), ", not ",
                             internal::name_at(enum_names(wanted), static_cast<size_t>(wanted))));
}

}  // namespace coco
