#ifndef COCO_IR_GRAPH_ATTRIBUTE_H_
#define COCO_IR_GRAPH_ATTRIBUTE_H_

#include <cstdint>
#include <string>
#include <type_traits>
#include <utility>
#include <variant>
#include <vector>

#include "coco/ir/graph/tensor.h"
#include "coco/ir/graph/type.h"

namespace coco {

// One attribute's value, for code that does not know the op's C++ type: none, a bool, an int64, a
// float, a string (which is also how an enum appears), a Tensor, a Type, or a list of these.
class Attribute {
 public:
  using List = std::vector<Attribute>;

  Attribute() = default;  // None.
  // NOLINTBEGIN(google-explicit-constructor)
  template <class Number, class = std::enable_if_t<std::is_arithmetic_v<Number>>>
  Attribute(Number value)
      : value_(static_cast<
               std::conditional_t<std::is_same_v<Number, bool>, bool,
                                  std::conditional_t<std::is_integral_v<Number>, int64_t, float>>>(
            value)) {}
  Attribute(const char* value);
  Attribute(std::string value);
  Attribute(Tensor value);
  Attribute(Type value);
  Attribute(List value);
  // NOLINTEND(google-explicit-constructor)

  Attribute(const Attribute& other);
  Attribute(Attribute&& other) noexcept;
  Attribute& operator=(Attribute other) noexcept;
  ~Attribute();

  bool is_none() const { return value_.index() == 0; }
  // The value if it is a T, or null.
  template <class T>
  const T* get() const {
    return std::get_if<T>(&value_);
  }

  uint64_t hash() const;
  // Compares floats by their bits.
  bool operator==(const Attribute& other) const;
  bool operator!=(const Attribute& other) const { return !(*this == other); }

 private:
  std::variant<std::monostate, bool, int64_t, float, std::string, Tensor, Type, List> value_;
};

using NamedAttributes = std::vector<std::pair<std::string, Attribute>>;

}  // namespace coco

#endif  // COCO_IR_GRAPH_ATTRIBUTE_H_
