#include "coco/ir/script/internal/compiling/item.h"

#include <algorithm>
#include <cmath>
#include <optional>
#include <type_traits>

#include "coco/ir/module/internal/calling/stack_conversion.h"

namespace coco::internal::script {
namespace {

using Kind = StackValue::Kind;

// None for anything but a bool, a number or a string.
StackValue scalar_of(const Item& item) {
  if (const auto* value = item.get<bool>()) return *value;
  if (const auto* value = item.get<int64_t>()) return *value;
  if (const auto* value = item.get<double>()) return *value;
  if (const auto* value = item.get<std::string>()) return *value;
  return {};
}

const Tensor* tensor_of(const Item& item) {
  const auto* known = item.get<std::shared_ptr<KnownTensor>>();
  return known ? &(*known)->tensor : nullptr;
}

absl::Status append_elements(const Item& item, Sizes shape, DType dtype, std::string& bytes) {
  const Group* group = item.group();
  if (shape.empty() != !group || (group && group->items.size() != static_cast<size_t>(shape[0]))) {
    return error("has rows of different lengths, expected a rectangular list");
  }
  if (group) {
    for (const Item& row : group->items)
      COCO_RETURN_IF_ERROR(append_elements(row, shape.subspan(1), dtype, bytes));
    return absl::OkStatus();
  }
  COCO_ASSIGN_OR_RETURN(const Datum element, to_datum(scalar_of(item), Type(dtype, {})));
  absl::StrAppend(&bytes, element.tensor().bytes());
  return absl::OkStatus();
}

template <class T>
bool is_same_alternative(const T& a, const T& b) {
  if constexpr (std::is_same_v<T, Number> || std::is_same_v<T, SizeList>) {
    return a.value == b.value;
  } else if constexpr (std::is_same_v<T, ModulePath> || std::is_same_v<T, MethodPath>) {
    return a.path == b.path;
  } else if constexpr (std::is_same_v<T, Domain>) {
    return a.name == b.name;
  } else if constexpr (std::is_same_v<T, Iterable>) {
    return a.sequence == b.sequence;
  } else if constexpr (std::is_same_v<T, double>) {
    return a == b && std::signbit(a) == std::signbit(b);
  } else {
    return a == b;
  }
}

}  // namespace

const Type& Item::type() const {
  return run_time_value() ? run_time_value()->type() : tensor_of(*this)->type();
}

std::string Item::describe() const {
  if (get<Number>()) return type().dtype() == DType::kI64 ? "a run-time int" : "a run-time float";
  if (get<SizeList>()) return "a shape of unknown rank";
  if (get<Iterable>()) return get<Iterable>()->can_be_kept ? "a range" : "an iterator";
  if (graph_value())
    return graph_value()->type().is_known() ? graph_value()->type().to_string() : "a tensor";
  if (const Tensor* tensor = tensor_of(*this)) return tensor->type().to_string();
  if (group())
    return absl::StrCat(group()->is_list ? "a list of " : "a tuple of ", group()->items.size());
  if (const auto* kind = get<const OpKind*>())
    return absl::StrCat("the op ", (*kind)->short_name());
  if (const auto* domain = get<Domain>()) return "the domain " + domain->name;
  if (get<ModulePath>()) return "a module";
  if (get<MethodPath>()) return "a method";
  const StackValue scalar = scalar_of(*this);
  return is_none() || !scalar.is_none() ? scalar.describe() : "a function";
}

absl::StatusOr<Item> Group::make(std::vector<Item> items, bool is_list) {
  size_t depth = 1;
  size_t size = items.size();
  for (const Item& item : items) {
    if (item.group()) depth = std::max(depth, item.group()->depth + 1);
    size += item.bulk();
    COCO_RETURN_IF_ERROR(check_can_be_kept(item));
    hold(item);
  }
  if (depth > kMaxRank) return error("tuples and lists are nested more than ", kMaxRank, " deep");
  if (size > kMaxSize) return error("a tuple or list has more than ", kMaxSize, " elements");
  return Item{std::make_shared<const Group>(Group{std::move(items), is_list, depth, size})};
}

Item known_tensor(Tensor tensor) {
  return {std::make_shared<KnownTensor>(KnownTensor{std::move(tensor)})};
}

Item unusable(size_t offset, std::string reason) {
  return {std::make_shared<const Unusable>(Unusable{std::move(reason), offset})};
}

bool identical(const Item& a, const Item& b) {
  const auto equals_b = [&](const auto& held) {
    const auto* other = b.get<std::decay_t<decltype(held)>>();
    return other && is_same_alternative(held, *other);
  };
  return std::visit(equals_b, a.value);
}

absl::Status check_can_be_kept(const Item& item) {
  if (!item.get<Iterable>() || item.get<Iterable>()->can_be_kept) return absl::OkStatus();
  return error(
      "script cannot keep an iterator or a run-time range; loop over it at once, or put it in "
      "list()");
}

absl::StatusOr<Item> from_stack_value(const StackValue& value) {
  switch (value.kind()) {
    case Kind::kNone:
      return Item();
    case Kind::kBool:
      return Item{value.to_bool()};
    case Kind::kInt:
      return Item{value.to_int()};
    case Kind::kFloat:
      return Item{value.to_float()};
    case Kind::kString:
      return Item{value.to_str()};
    case Kind::kTensor:
      return known_tensor(value.to_tensor());
    case Kind::kTuple: {
      std::vector<Item> items;
      for (const StackValue& element : value.to_tuple()) {
        COCO_ASSIGN_OR_RETURN(items.emplace_back(), from_stack_value(element));
      }
      return Group::make(std::move(items), /*is_list=*/false);
    }
    case Kind::kObject:
      break;
  }
  return error("script cannot use an object as a constant");
}

absl::StatusOr<StackValue> to_default_value(const Item& item) {
  if (const Tensor* tensor = tensor_of(item)) return StackValue(*tensor);
  if (item.is_number() || item.get<bool>()) return scalar_of(item);
  return error("is ", item.describe(), ", expected a number, a bool or a tensor");
}

absl::StatusOr<Attribute> to_attribute(const Item& item) {
  if (item.is_none()) return Attribute();
  if (const auto* value = item.get<bool>()) return Attribute(*value);
  if (const auto* value = item.get<int64_t>()) return Attribute(*value);
  if (const auto* value = item.get<std::string>()) return Attribute(*value);
  if (const Tensor* tensor = tensor_of(item)) return Attribute(*tensor);
  if (item.get<double>()) {
    COCO_ASSIGN_OR_RETURN(const Tensor narrowed, to_tensor(item, DType::kF32));
    return Attribute(narrowed.values<float>()[0]);
  }
  if (item.run_time_value()) {
    return error(
        "is known only when the function runs, expected a constant or an argument after '*'");
  }
  if (!item.group()) return error("is ", item.describe(), ", expected a constant");
  Attribute::List list;
  for (const Item& element : item.group()->items) {
    COCO_ASSIGN_OR_RETURN(list.emplace_back(), to_attribute(element));
  }
  return Attribute(std::move(list));
}

DType natural_dtype(const Item& item) {
  if (!item.group()) {
    return item.get<bool>()      ? DType::kBool
           : item.get<int64_t>() ? DType::kI64
           : item.get<double>()  ? DType::kF32
                                 : DType::kUnknown;
  }
  std::optional<DType> shared;
  for (const Item& element : item.group()->items) {
    const DType dtype = natural_dtype(element);
    if (dtype == DType::kUnknown) return dtype;
    if (!shared || dtype == DType::kF32) shared = dtype;
  }
  return shared.value_or(DType::kI64);
}

DType adaptable_dtype(const Item& item) {
  if (item.get<SizeList>()) return DType::kI64;
  if (item.get<Number>()) return item.type().dtype() == DType::kI64 ? DType::kI64 : DType::kF32;
  const DType natural = natural_dtype(item);
  if (natural != DType::kUnknown || !item.group()) return natural;
  DType shared = DType::kI64;
  for (const Item& element : item.group()->items) {
    if (!element.is_number() && !element.get<Number>()) return DType::kUnknown;
    if (adaptable_dtype(element) == DType::kF32) shared = DType::kF32;
  }
  return shared;
}

absl::StatusOr<Tensor> to_tensor(const Item& item, DType dtype) {
  const DType natural = natural_dtype(item);
  if (natural == DType::kUnknown) {
    return error("is ", item.describe(), ", expected a tensor, a number or a list of numbers");
  }
  if (dtype == DType::kUnknown) dtype = natural;
  std::vector<int64_t> shape;
  for (const Group* group = item.group(); group;
       group = group->items.empty() ? nullptr : group->items[0].group()) {
    shape.push_back(static_cast<int64_t>(group->items.size()));
  }
  const auto bytes = std::make_shared<std::string>();
  COCO_RETURN_IF_ERROR(append_elements(item, shape, dtype, *bytes));
  return Tensor::borrow(dtype, shape, *bytes, bytes);
}

}  // namespace coco::internal::script
