#ifndef COCO_IR_GRAPH_TYPE_H_
#define COCO_IR_GRAPH_TYPE_H_

#include <cstddef>
#include <cstdint>
#include <string>
#include <utility>

#include "absl/container/inlined_vector.h"
#include "absl/status/status.h"
#include "absl/types/span.h"
#include "coco/core/internal/memory/ref.h"
#include "coco/ir/graph/dim.h"
#include "coco/ir/graph/dtype.h"

namespace coco {

using Shape = absl::InlinedVector<Dim, 4>;

inline constexpr size_t kMaxRank = 32;

// "[N,3,224,224]".
std::string to_string(absl::Span<const Dim> shape);
Dim product(absl::Span<const Dim> dims);

// The type of a value. An immutable value itself, which depends on no graph.
class Type {
 public:
  enum class Kind : uint8_t { kUnknown, kTensor, kSequence, kOptional, kOpaque };

  Type() = default;  // Unknown.
  // A tensor: Type(DType::kF32, {Dim::symbol("N"), 1000}).
  Type(DType dtype, Shape shape)
      : shape_(std::move(shape)), kind_(Kind::kTensor), dtype_(dtype), has_rank_(true) {}
  static Type unranked(DType dtype);
  static Type sequence(Type element);
  static Type optional(Type element);
  // A type that coco only carries. Two are equal if their descriptions are.
  static Type opaque(std::string description);

  Kind kind() const { return kind_; }
  bool is_known() const { return kind_ != Kind::kUnknown; }
  bool is_tensor() const { return kind_ == Kind::kTensor; }

  // Any type answers these. What is not a tensor has an unknown dtype and no rank.
  DType dtype() const { return dtype_; }
  bool has_rank() const { return has_rank_; }
  // Whether the rank and every dimension are numbers.
  bool is_static() const;

  // These require has_rank().
  const Shape& shape() const {
    if (ABSL_PREDICT_FALSE(!has_rank_)) refuse_shape();
    return shape_;
  }
  size_t rank() const { return shape().size(); }

  // Each is unknown for what is not a tensor of known rank, and symbolic if the shape is. Elements
  // narrower than a byte are packed, and strings have no known size.
  Dim num_elements() const;
  Dim byte_size() const;

  // Of a sequence or an optional.
  const Type& element() const;
  // Of an opaque type.
  const std::string& description() const;

  // A tensor with the same shape, or lack of one.
  Type with_dtype(DType dtype) const { return has_rank_ ? Type(dtype, shape_) : unranked(dtype); }
  // Puts `replacement(name)` in the place of each symbol.
  Type substitute(absl::FunctionRef<Dim(absl::string_view)> replacement) const;

  // Fails for a negative dimension, a rank above kMaxRank or a size that overflows.
  absl::Status validate() const;

  // "f32[N,3]", "f32[*]" with no rank, "sequence<i64[]>", or "?".
  std::string to_string() const;
  uint64_t hash() const;

  friend bool operator==(const Type& a, const Type& b) {
    return a.kind_ == b.kind_ && a.dtype_ == b.dtype_ && a.has_rank_ == b.has_rank_ &&
           a.shape_ == b.shape_ && (!a.detail_ || same_detail(a, b));
  }
  friend bool operator!=(const Type& a, const Type& b) { return !(a == b); }

 private:
  [[noreturn, gnu::cold]] void refuse_shape() const;

  struct Detail;
  static Type with_detail(Kind kind, Type element, std::string description);
  static bool same_detail(const Type& a, const Type& b);

  Shape shape_;
  internal::Ref<Detail> detail_;
  Kind kind_ = Kind::kUnknown;
  DType dtype_ = DType::kUnknown;
  bool has_rank_ = false;
};

// Whether the two say the same wherever both say something: f32[?,3] agrees with f32[N,3], but
// f32[8,3] does not.
bool agree(const Type& a, const Type& b);

}  // namespace coco

#endif  // COCO_IR_GRAPH_TYPE_H_
