#include "coco/ir/graph/type.h"

#include <algorithm>
#include <functional>

#include "absl/strings/str_cat.h"
#include "coco/core/internal/memory/hash.h"
#include "coco/core/internal/text/quoting.h"
#include "coco/core/status.h"

namespace coco {

struct Type::Detail : internal::RefCounted {
  Type element;
  std::string description;
};

std::string to_string(absl::Span<const Dim> shape) {
  std::string out = "[";
  for (const Dim& dim : shape) absl::StrAppend(&out, out.size() > 1 ? "," : "", dim.to_string());
  return out + ']';
}

Dim product(absl::Span<const Dim> dims) {
  // Apart, since each step with a symbol makes a new expression.
  Dim fixed = 1;
  Dim open = 1;
  for (const Dim& dim : dims) {
    Dim& total = dim.is_static() ? fixed : open;
    total = total * dim;
  }
  return open * fixed;
}

Type Type::unranked(DType dtype) {
  Type type(dtype, {});
  type.has_rank_ = false;
  return type;
}

Type Type::sequence(Type element) { return with_detail(Kind::kSequence, std::move(element), ""); }
Type Type::optional(Type element) { return with_detail(Kind::kOptional, std::move(element), ""); }
Type Type::opaque(std::string description) {
  return with_detail(Kind::kOpaque, {}, std::move(description));
}

Type Type::with_detail(Kind kind, Type element, std::string description) {
  auto* detail = new Detail;
  detail->element = std::move(element);
  detail->description = std::move(description);
  Type type;
  type.kind_ = kind;
  type.detail_ = internal::Ref<Detail>(detail);
  return type;
}

bool Type::same_detail(const Type& a, const Type& b) {
  return a.detail_->element == b.detail_->element &&
         a.detail_->description == b.detail_->description;
}

bool Type::is_static() const {
  return has_rank_ && std::all_of(shape_.begin(), shape_.end(), std::mem_fn(&Dim::is_static));
}

const Type& Type::element() const {
  COCO_CHECK(kind_ == Kind::kSequence || kind_ == Kind::kOptional, "Type::element",
             to_string() + " is neither a sequence nor an optional");
  return detail_->element;
}

const std::string& Type::description() const {
  COCO_CHECK(kind_ == Kind::kOpaque, "Type::description", to_string() + " is not opaque");
  return detail_->description;
}

Type Type::substitute(absl::FunctionRef<Dim(absl::string_view)> replacement) const {
  if (detail_) {
    return with_detail(kind_, detail_->element.substitute(replacement), detail_->description);
  }
  Type type = *this;
  for (Dim& dim : type.shape_) dim = dim.substitute(replacement);
  return type;
}

absl::Status Type::validate() const {
  if (detail_) return detail_->element.validate();
  if (shape_.size() > kMaxRank) {
    return error("the rank is ", shape_.size(), ", expected at most ", kMaxRank);
  }
  // Zeros are left out, so that no product of some of the dimensions can overflow either.
  int64_t elements = 1;
  for (const Dim& dim : shape_) {
    if (dim.is_static() && dim.value() < 0) {
      return error(to_string(), " has a dimension of ", dim.value(), ", expected at least 0");
    }
    const int64_t size = dim.is_static() ? std::max<int64_t>(dim.value(), 1) : 1;
    if (dim.is_overflow() || __builtin_mul_overflow(elements, size, &elements)) {
      return error("the size of ", to_string(), " overflows, expected fewer than 2^63 elements");
    }
  }
  return absl::OkStatus();
}

std::string Type::to_string() const {
  switch (kind_) {
    case Kind::kTensor:
      return absl::StrCat(coco::to_string(dtype_), has_rank_ ? coco::to_string(shape_) : "[*]");
    case Kind::kSequence:
      return absl::StrCat("sequence<", element().to_string(), ">");
    case Kind::kOptional:
      return absl::StrCat("optional<", element().to_string(), ">");
    case Kind::kOpaque:
      return absl::StrCat("opaque<", internal::quote(description()), ">");
    case Kind::kUnknown:
      break;
  }
  return "?";
}

uint64_t Type::hash() const {
  uint64_t hash = static_cast<uint64_t>(kind_) << 8 | static_cast<uint64_t>(dtype_);
  for (const Dim& dim : shape_) hash = internal::hash_in(hash, dim.hash());
  if (!detail_) return hash;
  hash = internal::hash_in(hash, std::hash<std::string>()(detail_->description));
  return internal::hash_in(hash, detail_->element.hash());
}

bool agree(const Type& a, const Type& b) {
  if (!a.is_known() || !b.is_known()) return true;
  if (a.kind() != b.kind()) return false;
  if (a.kind() == Type::Kind::kOpaque) return a == b;
  if (!a.is_tensor()) return agree(a.element(), b.element());
  if (a.dtype() != b.dtype() && a.dtype() != DType::kUnknown && b.dtype() != DType::kUnknown) {
    return false;
  }
  if (!a.has_rank() || !b.has_rank()) return true;
  return std::equal(
      a.shape().begin(), a.shape().end(), b.shape().begin(), b.shape().end(),
      [](const Dim& x, const Dim& y) { return x == y || !x.is_known() || !y.is_known(); });
}

void Type::refuse_shape() const { internal::die("Type::shape", to_string() + " has no rank"); }

Dim Type::num_elements() const { return has_rank_ ? product(shape_) : Dim(); }

Dim Type::byte_size() const {
  const int bits = bit_width(dtype_);
  if (bits == 0) return {};
  return bits % 8 == 0 ? num_elements() * (bits / 8) : ceil_div(num_elements(), 8 / bits);
}

}  // namespace coco
