#ifndef COCO_IR_GRAPH_ANY_ATTRIBUTES_H_
#define COCO_IR_GRAPH_ANY_ATTRIBUTES_H_

#include <cstdint>
#include <optional>
#include <utility>

#include "absl/status/statusor.h"
#include "coco/core/internal/memory/ref.h"
#include "coco/ir/graph/attribute_field.h"
#include "coco/ir/graph/op_kind.h"

// Lists every field of an op's Attributes struct, inside it. Leaving one out does not compile.
#define COCO_ATTRIBUTES(...)                        \
  template <class F>                                \
  auto coco_with_fields(F&& coco_use) {             \
    {                                               \
      [[maybe_unused]] auto& [__VA_ARGS__] = *this; \
    } /* Is every field listed? */                  \
    return coco_use(__VA_ARGS__);                   \
  }                                                 \
  static constexpr const char* kFieldNames = #__VA_ARGS__

namespace coco {

struct NoAttributes {
  template <class F>
  auto coco_with_fields(F&& use) {
    return use();
  }
  static constexpr const char* kFieldNames = "";
};

namespace internal {

struct AreFields {
  template <class... Fields>
  auto operator()(Fields&... /*unused*/) const {
    return std::bool_constant<(is_field<Fields>() && ...)>();
  }
};

template <class A, class = void>
inline constexpr bool kHasValidFields = false;
template <class A>
inline constexpr bool kHasValidFields<A, std::void_t<decltype(A::kFieldNames)>> =
    decltype(std::declval<A&>().coco_with_fields(AreFields()))::value;

// Calls use(field...). A struct that is declared wrongly has none, so that its op's static_assert
// is the only error.
template <class A, class F>
auto with_fields(const A& attributes, F&& use) {
  if constexpr (kHasValidFields<A>) {
    return const_cast<A&>(attributes).coco_with_fields([&](const auto&... fields) {
      return use(fields...);
    });
  } else {
    return use();
  }
}

template <class A>
uint64_t hash_fields(const A& attributes) {
  return with_fields(attributes, [](const auto&... fields) {
    uint64_t hash = 0;
    ((hash = hash_field(hash, fields)), ...);
    return hash;
  });
}

// A kind and its Attributes struct. It never changes once it is shared.
class AttributeRecord : public RefCounted {
 public:
  explicit AttributeRecord(const OpKind& kind) : kind(&kind), kind_identity(kind.identity()) {}

  virtual const void* address() const = 0;
  virtual bool equals(const void* address_of_same_type) const = 0;
  virtual uint64_t hash() const = 0;
  virtual AnyField field(const void* address_of_same_type, size_t index) const = 0;

  const OpKind* const kind;
  const uint64_t kind_identity;  // Saves isa() a load.
};

template <class A>
class AttributeRecordOf final : public AttributeRecord {
 public:
  AttributeRecordOf(const OpKind& kind, A values)
      : AttributeRecord(kind), values(std::move(values)) {}

  static const A& in(const AttributeRecord& record) {
    return static_cast<const AttributeRecordOf&>(record).values;
  }

  const void* address() const override { return &values; }
  bool equals(const void* other) const override {
    return with_fields(values, [&](const auto&... ours) {
      return with_fields(*static_cast<const A*>(other),
                         [&](const auto&... theirs) { return (same_field(ours, theirs) && ...); });
    });
  }
  uint64_t hash() const override { return hash_fields(values); }
  // These two go through a table, so that all kinds share the code for each type of field.
  AnyField field(const void* address, size_t index) const override {
    return with_fields(*static_cast<const A*>(address), [&](const auto&... fields) {
      const AnyField all[] = {any_field(fields)..., {}};
      return all[index];
    });
  }

  A values;
};

struct Access;

}  // namespace internal

// A kind of op together with values for its attributes, for code that does not know the op's C++
// type. Immutable, cheap to copy, and independent of any graph.
class AnyAttributes {
 public:
  // The defaults.
  explicit AnyAttributes(const OpKind& kind) : record_(kind.mechanics.new_attributes()) {}
  template <class T>
  static AnyAttributes of(typename T::Attributes values) {
    using Record = internal::AttributeRecordOf<typename T::Attributes>;
    return AnyAttributes(new Record(kind_of<T>(), std::move(values)));
  }
  // The defaults, changed by `values`. Fails for an unknown or repeated name, or a wrong type.
  static absl::StatusOr<AnyAttributes> from_list(const OpKind& kind, const NamedAttributes& values);

  const OpKind& kind() const { return *record().kind; }
  // The struct, if the kind is T, or null.
  template <class T>
  const typename T::Attributes* get() const {
    if (record().kind_identity != kind_of<T>().identity()) return nullptr;
    return &internal::AttributeRecordOf<typename T::Attributes>::in(*record_);
  }
  // One attribute's value, or nothing if the kind has none of that name.
  std::optional<Attribute> find(absl::string_view name) const;
  // A copy with some values changed. It fails as from_list does.
  absl::StatusOr<AnyAttributes> with(const NamedAttributes& changes) const;
  // Every attribute, in declared order.
  NamedAttributes list() const;
  // Those that differ from their defaults.
  NamedAttributes list_changed() const;

  uint64_t hash() const { return record().hash(); }
  // Compares kinds, and floats by their bits.
  bool operator==(const AnyAttributes& other) const;
  bool operator!=(const AnyAttributes& other) const { return !(*this == other); }

 private:
  friend class Op;
  friend class OpManager;
  friend struct internal::Access;
  explicit AnyAttributes(const internal::AttributeRecord* record) : record_(record) {}
  NamedAttributes list_unless_as_in(const void* other) const;
  const internal::AttributeRecord& record() const {
    COCO_CHECK(record_, "AnyAttributes", "it has been moved from");
    return *record_;
  }

  internal::Ref<internal::AttributeRecord> record_;
};

}  // namespace coco

#endif  // COCO_IR_GRAPH_ANY_ATTRIBUTES_H_
