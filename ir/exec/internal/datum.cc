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

std::vector<Tensor>& Datum::own_elements() {
  if (!held_sequence().has_one_holder()) *this = sequence(type().element().dtype(), elements());
  return const_cast<Sequence&>(*sequence_).elements;
}

Datum Datum::inserted(size_t position, Tensor element) && {
  COCO_CHECK(position <= elements().size() && element.dtype() == type().element().dtype(),
             "Datum::inserted", "the position is past the end, or the element is of another type");
  std::vector<Tensor>& own = own_elements();
  own.insert(own.begin() + static_cast<ptrdiff_t>(position), std::move(element));
  return std::move(*this);
}

Datum Datum::erased(size_t position) && {
  COCO_CHECK(position < elements().size(), "Datum::erased", "there is no such element");
  std::vector<Tensor>& own = own_elements();
  own.erase(own.begin() + static_cast<ptrdiff_t>(position));
  return std::move(*this);
}

}  // namespace coco
