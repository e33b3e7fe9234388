#include "coco/ir/exec/datum.h"

#include "absl/strings/str_cat.h"

namespace coco {

Datum Datum::sequence(DType dtype, std::vector<Tensor> elements) {
  for (const Tensor& element : elements) {
    COCO_CHECK(
        element.dtype() == dtype, "Datum::sequence",
        absl::StrCat("an element is ", element.type().to_string(), ", not ", to_string(dtype)));
  }
  auto* sequence = new Sequence;
  sequence->type = Type::sequence(Type::unranked(dtype));
  sequence->elements = std::move(elements);
  Datum datum;
  datum.sequence_ = internal::Ref<Sequence>(sequence);
  return datum;
}

}  // namespace coco
