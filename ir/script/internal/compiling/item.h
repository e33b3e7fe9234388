// What an expression stands for while a script is compiled. Errors here have no location.
#ifndef COCO_IR_SCRIPT_INTERNAL_COMPILING_ITEM_H_
#define COCO_IR_SCRIPT_INTERNAL_COMPILING_ITEM_H_

#include <cstddef>
#include <cstdint>
#include <memory>
#include <string>
#include <utility>
#include <variant>
#include <vector>

#include "coco/ir/module/function.h"
#include "coco/ir/script/internal/parsing/syntax.h"

namespace coco::internal::script {

struct Group;
struct Sequence;

// A tensor that is known now. It becomes a Constant when an op first reads it.
struct KnownTensor {
  Tensor tensor;
  Handle<Op> constant{};
};
// A Python number that is known only when the function runs, as an i64[] or an f64[]. Like a
// literal, it takes the element type of a tensor that it meets.
struct Number {
  Value* value;
};
// A tuple of integers whose length is not known either: the shape of a tensor that has no rank.
struct SizeList {
  Value* value;
};
// What range, enumerate, zip and reversed give. All but a constant range must be used at once,
// since Python's iterators run out.
struct Iterable {
  std::shared_ptr<const Sequence> sequence;
  bool can_be_kept;
};
// What a variable holds where the paths that lead there disagree. Reading it is an error.
struct Unusable {
  std::string reason;  // Follows the variable's name.
  size_t offset;       // Of the branch or loop.
};
// The module, or one inside it; a method of either; the start of a dotted op name such as `acme`.
struct ModulePath {
  std::string path;
};
struct MethodPath {
  std::string path;
};
struct Domain {
  std::string name;
};
enum class TensorMaker : uint8_t { kTensor, kFull, kRandom };
constexpr const char* enum_names(TensorMaker /*unused*/) { return "tensor, full, random"; }
enum class Builtin : uint8_t { kRange, kLen, kEnumerate, kZip, kReversed, kList, kTuple };
constexpr const char* enum_names(Builtin /*unused*/) {
  return "range, len, enumerate, zip, reversed, list, tuple";
}

struct Item {
  template <class T>
  const T* get() const {
    return std::get_if<T>(&value);
  }
  bool is_none() const { return value.index() == 0; }
  bool is_number() const { return get<int64_t>() || get<double>(); }
  // Of a number.
  double number() const {
    return get<double>() ? *get<double>() : static_cast<double>(*get<int64_t>());
  }
  Value* graph_value() const { return get<Value*>() ? *get<Value*>() : nullptr; }
  bool is_tensor() const { return get<Value*>() || get<std::shared_ptr<KnownTensor>>(); }
  // Of a graph value, a Number or a SizeList, and otherwise null.
  Value* run_time_value() const {
    return get<Number>()     ? get<Number>()->value
           : get<SizeList>() ? get<SizeList>()->value
                             : graph_value();
  }
  // Of a tensor, or of what has a run_time_value().
  const Type& type() const;
  // The same sort of item as this one, which has a run_time_value().
  Item with_value(Value* other) const {
    return get<Number>()     ? Item{Number{other}}
           : get<SizeList>() ? Item{SizeList{other}}
                             : Item{other};
  }
  const Unusable* unusable() const {
    const auto* held = get<std::shared_ptr<const Unusable>>();
    return held ? held->get() : nullptr;
  }
  const Group* group() const {
    return get<std::shared_ptr<const Group>>() ? get<std::shared_ptr<const Group>>()->get()
                                               : nullptr;
  }

  // The elements in it at any depth, where each 32 bytes of a string count as one more.
  size_t bulk() const;

  // For messages: "3", "a tuple of 2", "the op Conv2D".
  std::string describe() const;

  std::variant<std::monostate, bool, int64_t, double, std::string, Value*,
               std::shared_ptr<KnownTensor>, std::shared_ptr<const Group>, const OpKind*,
               std::shared_ptr<Function>, const Def*, ModulePath, MethodPath, Domain, TensorMaker,
               Builtin, Number, SizeList, Iterable, std::shared_ptr<const Unusable>>
      value;
};

// A tuple or a list.
struct Group {
  static constexpr size_t kMaxSize = 1 << 20;  // Of Item::bulk().

  // Fails if it would be too large, or nested deeper than a tensor's rank may be.
  static absl::StatusOr<Item> make(std::vector<Item> items, bool is_list);

  std::vector<Item> items;
  bool is_list;
  size_t depth;
  size_t size;
  // At least as many as the variables, groups and loops that hold it. A group never changes, so
  // `a += b` can only do what it does in Python to a list that nothing else holds.
  mutable size_t holders = 0;
};

inline void hold(const Item& item) {
  if (item.group()) ++item.group()->holders;
}
inline void release(const Item& item) {
  if (item.group() && item.group()->holders > 0) --item.group()->holders;
}

inline size_t Item::bulk() const {
  return group() ? group()->size : get<std::string>() ? get<std::string>()->size() / 32 : 0;
}

// The arguments of a call. The last `keywords.size()` items are the keywords'.
struct Arguments {
  size_t num_positional() const { return items.size() - keywords.size(); }

  std::vector<Item> items;
  std::vector<absl::string_view> keywords;
};

Item known_tensor(Tensor tensor);
Item unusable(size_t offset, std::string reason);
// Whether the two are certainly one thing. Two lists are not, even if their elements are.
bool identical(const Item& a, const Item& b);
// Fails for what a variable or a group cannot hold.
absl::Status check_can_be_kept(const Item& item);
absl::StatusOr<Item> from_stack_value(const StackValue& value);

// Each of these fails with "is FOUND, expected WANTED".
absl::StatusOr<StackValue> to_default_value(const Item& item);
absl::StatusOr<Attribute> to_attribute(const Item& item);
// From a number, a bool or nested lists of them. With DType::kUnknown it takes natural_dtype().
absl::StatusOr<Tensor> to_tensor(const Item& item, DType dtype);

// bool, i64 or f32 for what to_tensor() accepts, and otherwise unknown.
DType natural_dtype(const Item& item);
// The same, but also for a Number, a SizeList, and a flat list with Numbers in it: for all that
// takes its element type from its surroundings.
DType adaptable_dtype(const Item& item);

}  // namespace coco::internal::script

#endif  // COCO_IR_SCRIPT_INTERNAL_COMPILING_ITEM_H_
