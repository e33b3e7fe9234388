// What functions take and return.
#ifndef COCO_IR_MODULE_STACK_H_
#define COCO_IR_MODULE_STACK_H_

#include <cstdint>
#include <memory>
#include <string>
#include <type_traits>
#include <utility>
#include <variant>
#include <vector>

#include "coco/ir/graph/tensor.h"

namespace coco {

class Object;

// None, a bool, an int, a float, a string, a tensor, a tuple or an object. Cheap to copy.
class StackValue {
 public:
  enum class Kind : uint8_t { kNone, kBool, kInt, kFloat, kString, kTensor, kTuple, kObject };

  StackValue() = default;
  // NOLINTBEGIN(google-explicit-constructor)
  template <class Number, class = std::enable_if_t<std::is_arithmetic_v<Number>>>
  StackValue(Number value)
      : value_(static_cast<
               std::conditional_t<std::is_same_v<Number, bool>, bool,
                                  std::conditional_t<std::is_integral_v<Number>, int64_t, double>>>(
            value)) {}
  StackValue(std::string value) : value_(std::make_shared<const std::string>(std::move(value))) {}
  StackValue(const char* value) : StackValue(std::string(value)) {}
  // A null tensor or object is none.
  StackValue(Tensor value);
  StackValue(std::shared_ptr<Object> value) {
    if (value) value_ = std::move(value);
  }
  // NOLINTEND(google-explicit-constructor)
  static StackValue tuple(std::vector<StackValue> elements);

  Kind kind() const { return static_cast<Kind>(value_.index()); }
  bool is_none() const { return kind() == Kind::kNone; }

  // Each requires that kind.
  bool to_bool() const { return get<Kind::kBool>(); }
  int64_t to_int() const { return get<Kind::kInt>(); }
  double to_float() const { return get<Kind::kFloat>(); }
  const std::string& to_str() const { return *get<Kind::kString>(); }
  const Tensor& to_tensor() const { return get<Kind::kTensor>(); }
  const std::vector<StackValue>& to_tuple() const { return *get<Kind::kTuple>(); }
  const std::shared_ptr<Object>& to_object() const { return get<Kind::kObject>(); }

  // For messages: "None", "3", "\"relu\"", "f32[2,3]", "a tuple of 2" or "an object".
  std::string describe() const;

 private:
  using Variant =
      std::variant<std::monostate, bool, int64_t, double, std::shared_ptr<const std::string>,
                   Tensor, std::shared_ptr<const std::vector<StackValue>>, std::shared_ptr<Object>>;

  template <Kind Wanted>
  const std::variant_alternative_t<static_cast<size_t>(Wanted), Variant>& get() const {
    if (kind() != Wanted) refuse(Wanted);
    return *std::get_if<static_cast<size_t>(Wanted)>(&value_);
  }
  [[noreturn, gnu::cold]] void refuse(Kind wanted) const;

  Variant value_;
};

constexpr const char* enum_names(StackValue::Kind /*unused*/) {
  return "None, bool, int, float, str, Tensor, tuple, object";
}

// A function takes its arguments from the top, the last one topmost, and leaves one result there.
using Stack = std::vector<StackValue>;
using Keywords = std::vector<std::pair<std::string, StackValue>>;

}  // namespace coco

#endif  // COCO_IR_MODULE_STACK_H_
