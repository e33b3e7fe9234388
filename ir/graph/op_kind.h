#ifndef COCO_IR_GRAPH_OP_KIND_H_
#define COCO_IR_GRAPH_OP_KIND_H_

#include <cstddef>
#include <cstdint>
#include <optional>
#include <vector>

#include "absl/container/inlined_vector.h"
#include "absl/status/status.h"
#include "absl/strings/string_view.h"
#include "coco/ir/graph/type.h"

namespace coco {

class Builder;
class Op;
class TypeContext;
class Value;

// The interfaces of interfaces.h. An op opts in by naming them:
//   using Interfaces = coco::Implements<coco::Weights, coco::Work>;
struct AxisMap;
struct SlidingWindow;
struct Weights;
struct Work;
template <class... Interfaces>
struct Implements {};

// Null stands for an absent operand.
using Operands = absl::Span<Value* const>;

// What passes may assume about an op. Combine them with |. Bits 2 to 31 are free for a program's
// own traits.
using Traits = uint64_t;
inline constexpr Traits kImpure = 0;
// Its results depend only on its operands, attributes and blocks, and it has no other effect.
inline constexpr Traits kPure = 1 << 0;
// Its operands may be sequences, optionals or opaque, and not only tensors.
inline constexpr Traits kAnyOperandType = 1 << 1;
// Each element of its one result is the same function of the operands' elements at that position,
// after broadcasting as in NumPy.
inline constexpr Traits kElementwise = Traits{1} << 32;
// With two operands, swapping them gives the same bits.
inline constexpr Traits kCommutative = Traits{1} << 33;
// It only selects and moves: each element of its first result is an element of its first operand
// or, if its operands are variadic, of one of them. A selection from no elements is exempt.
inline constexpr Traits kKeepsValues = Traits{1} << 34;
// Its one result is all of its first operand's elements as they lie, perhaps in another shape. So
// it has kKeepsValues too.
inline constexpr Traits kView = Traits{1} << 35 | kKeepsValues;

// As a number of results or blocks: it differs from op to op.
inline constexpr int kVariadic = -1;

namespace internal {

// A program's own `1 << 31` is a negative int, which would set all of coco's high bits.
constexpr Traits without_sign(Traits traits) {
  return traits >> 63 != 0 ? static_cast<uint32_t>(traits) : traits;
}

class AttributeRecord;
using ResultTypes = absl::InlinedVector<Type, 1>;

// An operand list such as "input, weight, bias?" or "condition, values...".
struct Arity {
  static constexpr uint32_t kLastOptional = 31;

  constexpr explicit Arity(const char* list) {
    for (const char* c = list; *c != '\0'; ++c) {
      if (*c == '?' && fixed <= kLastOptional) optional_mask |= uint32_t{1} << fixed;
      if ((*c == '?' && fixed > kLastOptional) || (*c == ',' && is_variadic)) is_valid = false;
      if (*c == '.') is_variadic = true;
      if (*c == ',' || (c[1] == '\0' && !is_variadic)) ++fixed;
    }
  }
  constexpr bool is_optional(size_t index) const {
    const size_t declared = index < fixed ? index : fixed;
    return declared <= kLastOptional && (optional_mask >> declared & 1) != 0;
  }
  constexpr bool has_room_for(size_t count) const { return is_variadic || count <= fixed; }

  uint32_t fixed = 0;
  uint32_t optional_mask = 0;
  bool is_variadic = false;
  bool is_valid = true;
};

// Each is null unless the op names that interface.
struct InterfaceHooks {
  template <class Interface>
  using Hook = std::optional<Interface> (Op::*)() const;

  Hook<AxisMap> axis_map = nullptr;
  Hook<SlidingWindow> sliding_window = nullptr;
  Hook<Weights> weights = nullptr;
  Hook<Work> work = nullptr;
};

// What the library needs to handle an op whose C++ type it does not know.
struct OpMechanics {
  // The same in every shared library. 0 for a type that only one source file can name.
  uint64_t type_id;
  Arity arity;
  // Has one result, a few operands and nothing to clean up, so it needs no OpExtras.
  bool is_compact;
  // False if they can hold a tensor, which must be freed with the op.
  bool interns_attributes;
  uint16_t object_size;

  AttributeRecord* (*new_attributes)();
  Op* (*construct)(void* memory);
  void (*destruct)(Op* op);
  // Null where the op declares none.
  void (*on_dispose)(Op* op);
  absl::Status (*infer)(const TypeContext&, const AttributeRecord&, ResultTypes& results);
  std::optional<Shape> (*integers)(const TypeContext&, const AttributeRecord&);
  std::vector<Value*> (*expand)(Builder&, Operands, const AttributeRecord&);
  InterfaceHooks interfaces;
};

}  // namespace internal

// Describes a type of op. There is a constant for each, kind_of<T>(). A shared library may have
// its own copy of that, so compare kinds and not their addresses.
struct OpKind {
  bool has(Traits wanted) const { return (~traits & internal::without_sign(wanted)) == 0; }
  // Whether it is defined in terms of other ops.
  bool is_composite() const { return mechanics.expand != nullptr; }
  // Whether inference can follow the integers that it gives: see TypeContext::integers.
  bool has_shape_arithmetic() const { return mechanics.integers != nullptr; }
  // A key for tables: two kinds are equal exactly if theirs are. It may differ from run to run.
  uint64_t identity() const {
    return mechanics.type_id != 0 ? mechanics.type_id : reinterpret_cast<uintptr_t>(this);
  }
  // Whether it is of coco's own domain.
  bool is_builtin() const;
  // "Conv2D" for an op of coco's own domain, and "acme.Swish" for any other.
  absl::string_view short_name() const;
  // The declared name of the operand at `index`, without its '?' or "...".
  absl::string_view operand_name(size_t index) const;

  const char* name;        // "coco.Conv2D"
  const char* operands;    // "input, weight, bias?"
  const char* attributes;  // "stride, padding, dilation, group"
  int num_results;
  int num_blocks;
  Traits traits;
  internal::OpMechanics mechanics;
};

template <class T>
constexpr const OpKind& kind_of();

inline bool operator==(const OpKind& a, const OpKind& b) {
  return &a == &b || (a.mechanics.type_id == b.mechanics.type_id && a.mechanics.type_id != 0);
}
inline bool operator!=(const OpKind& a, const OpKind& b) { return !(a == b); }

}  // namespace coco

#endif  // COCO_IR_GRAPH_OP_KIND_H_
