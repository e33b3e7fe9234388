#include "coco/ir/graph/attribute.h"

#include "coco/ir/graph/attribute_field.h"

namespace coco {

// Out of line, because every op declaration would otherwise compile the variant's visitors.
Attribute::Attribute(const char* value) : value_(std::string(value)) {}
Attribute::Attribute(std::string value) : value_(std::move(value)) {}
Attribute::Attribute(Tensor value) {
  if (value) value_ = std::move(value);
}
Attribute::Attribute(Type value) : value_(std::move(value)) {}
Attribute::Attribute(List value) : value_(std::move(value)) {}
[[gnu::noinline]] Attribute::Attribute(const Attribute& other) = default;
[[gnu::noinline]] Attribute::Attribute(Attribute&& other) noexcept = default;
[[gnu::noinline]] Attribute::~Attribute() = default;
[[gnu::noinline]] Attribute& Attribute::operator=(Attribute other) noexcept {
  value_ = std::move(other.value_);
  return *this;
}

uint64_t Attribute::hash() const {
  return std::visit(
      [&](const auto& value) -> uint64_t {
        if constexpr (std::is_empty_v<std::decay_t<decltype(value)>>) {
          return 0;
        } else {
          return internal::hash_field(value_.index(), value);
        }
      },
      value_);
}

bool Attribute::operator==(const Attribute& other) const {
  return std::visit(
      [&](const auto& value) {
        const auto* theirs = other.get<std::decay_t<decltype(value)>>();
        return theirs && internal::same_field(value, *theirs);
      },
      value_);
}

}  // namespace coco
