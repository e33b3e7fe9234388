#include "coco/ir/onnx/internal/notes/declared_shapes.h"

#include <cstdint>
#include <optional>
#include <string>
#include <utility>

#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_replace.h"
#include "absl/strings/str_split.h"
#include "absl/strings/strip.h"
#include "coco/ir/graph/internal/inference/refinement.h"
#include "coco/ir/graph/notes.h"
#include "coco/ir/onnx/internal/notes/carried_fields.h"

namespace coco::internal::onnx {
namespace {

constexpr char kShapeKey[] = "shape";

bool holds_another(const Type& type) {
  return type.kind() == Type::Kind::kSequence || type.kind() == Type::Kind::kOptional;
}

// `type`, with that shape for the tensor that it is or holds.
Type with_shape(const Type& type, const std::optional<Shape>& shape) {
  if (type.is_tensor()) return shape ? Type(type.dtype(), *shape) : Type::unranked(type.dtype());
  if (!holds_another(type)) return type;
  Type element = with_shape(type.element(), shape);
  return type.kind() == Type::Kind::kSequence ? Type::sequence(std::move(element))
                                              : Type::optional(std::move(element));
}

// A note is as "'batch,?,3". A symbol may be any text, so it is marked and its commas are escaped.
void append_dim(std::string* note, const Dim& dim) {
  const std::optional<absl::string_view> name = dim.symbol_name();
  *note += name ? "'" + absl::StrReplaceAll(*name, {{"%", "%25"}, {",", "%2C"}}) : dim.to_string();
}

Dim parse_dim(absl::string_view text) {
  if (absl::ConsumePrefix(&text, "'") && !text.empty())
    return Dim::symbol(absl::StrReplaceAll(text, {{"%25", "%"}, {"%2C", ","}}));
  int64_t size = 0;
  return absl::SimpleAtoi(text, &size) && size >= 0 ? Dim(size) : Dim();
}

}  // namespace

Type without_shape(const Type& type) { return with_shape(type, std::nullopt); }

void note_shape(const Type& declared, const Type& actual, absl::string_view prefix,
                Metadata& metadata) {
  const Type* tensor = &declared;
  while (holds_another(*tensor)) tensor = &tensor->element();
  if (!tensor->has_rank() || refine(actual, declared) == actual) return;
  metadata.emplace_back(absl::StrCat(prefix, kShapeKey),
                        absl::StrJoin(tensor->shape(), ",", append_dim));
}

Type with_noted_shape(const Type& actual, absl::string_view prefix, const Metadata& metadata) {
  const std::string* note = find_metadata(metadata, absl::StrCat(prefix, kShapeKey));
  if (!note) return actual;
  Shape shape;
  for (const absl::string_view text : absl::StrSplit(*note, ',', absl::SkipEmpty()))
    shape.push_back(parse_dim(text));
  const Type type = refine(actual, with_shape(actual, shape));
  return type.validate().ok() ? type : actual;
}

}  // namespace coco::internal::onnx
