#ifndef COCO_IR_MODULE_SCHEMA_H_
#define COCO_IR_MODULE_SCHEMA_H_

#include <cstddef>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "absl/status/statusor.h"
#include "absl/types/span.h"
#include "coco/ir/module/stack.h"

namespace coco {

// Which stack values an argument accepts, and what it is inside a graph.
class StackType {
 public:
  // Anything.
  StackType() = default;
  // NOLINTBEGIN(google-explicit-constructor)
  // In a graph, a bool is a bool[], an int an i64[] and a float an f32[].
  StackType(StackValue::Kind kind);
  // A tensor of that type, a tuple for a sequence, and anything for an unknown or optional type.
  StackType(Type type);
  // NOLINTEND(google-explicit-constructor)

  // Empty if it accepts anything.
  const std::optional<StackValue::Kind>& kind() const { return kind_; }
  const Type& graph_type() const { return graph_type_; }
  // "Any", "int" or "f32[N,3]".
  std::string to_string() const;

  friend bool operator==(const StackType& a, const StackType& b) {
    return a.kind_ == b.kind_ && a.graph_type_ == b.graph_type_;
  }

 private:
  std::optional<StackValue::Kind> kind_;
  Type graph_type_;
};

struct Argument {
  std::string name;
  StackType type{};
  std::optional<StackValue> default_value{};
};

// A function's signature. One with several results returns a tuple, and one with none returns None.
struct FunctionSchema {
  std::vector<Argument> arguments;
  std::vector<StackType> results{};

  // The arguments in order, with defaults filled in and ints widened to floats. Fails, naming
  // `function`, for too many, a missing or unknown one, one given twice, or a wrong type.
  absl::StatusOr<Stack> normalize(absl::string_view function, Stack positional,
                                  const Keywords& keywords = {}) const;

  // Fails for a repeated name, or a default of the wrong type.
  absl::Status validate() const;

  // "(x: f32[N,3], scale: float = 2.0) -> f32[N,3]".
  std::string to_string() const;
};

namespace internal {

// For each argument, its index among the positional ones followed by the keywords, or nothing if it
// takes its default.
absl::StatusOr<std::vector<std::optional<size_t>>> match_arguments(
    absl::string_view function, absl::Span<const Argument> arguments, size_t positional,
    absl::Span<const absl::string_view> keywords);

// Checks one value for each argument, and widens ints to floats.
absl::Status check_arguments(absl::string_view function, absl::Span<const Argument> arguments,
                             absl::Span<StackValue> values);

}  // namespace internal
}  // namespace coco

#endif  // COCO_IR_MODULE_SCHEMA_H_
