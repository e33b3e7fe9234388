#include "coco/ir/script/internal/compiling/constant_functions.h"

#include <cmath>
#include <cstring>
#include <optional>

#include "coco/core/internal/text/name_list.h"
#include "coco/ir/text/internal/parsing/type_parser.h"

namespace coco::internal::script {
namespace {

template <class T>
std::optional<bool> compare(T a, absl::string_view op, T b) {
  if (op == "<" || op == ">=") return (a < b) == (op == "<");
  if (op == ">" || op == "<=") return (a > b) == (op == ">");
  if (op == "==" || op == "!=") return (a == b) == (op == "==");
  return std::nullopt;
}

// Unknown if `op` does not give an integer.
Dim fold_integers(const Dim& a, absl::string_view op, const Dim& b) {
  if (op == "+") return a + b;
  if (op == "-") return a - b;
  if (op == "*") return a * b;
  if (op == "//") return floor_div(a, b);
  if (op == "%") return a - floor_div(a, b) * b;
  if (op != "**" || b.value() < 0) return {};
  Dim power = 1;
  for (int bit = 62; bit >= 0; --bit) power = power * power * ((b.value() >> bit & 1) != 0 ? a : 1);
  return power;
}

std::optional<double> fold_floats(double a, absl::string_view op, double b) {
  if (op == "+") return a + b;
  if (op == "-") return a - b;
  if (op == "*") return a * b;
  if (op == "/") return a / b;
  if (op == "**") return std::pow(a, b);
  return std::nullopt;
}

}  // namespace

absl::StatusOr<Item> fold(const Item& a, absl::string_view op, const Item& b) {
  const auto* x = a.get<int64_t>();
  const auto* y = b.get<int64_t>();
  if (const auto truth = x && y ? compare(*x, op, *y) : compare(a.number(), op, b.number()))
    return Item{*truth};
  if ((op == "/" || op == "//" || op == "%") && b.number() == 0) return error("division by zero");

  const auto spelled = [&] { return absl::StrCat(a.describe(), " ", op, " ", b.describe()); };
  const Dim integer = x && y ? fold_integers(*x, op, *y) : Dim();
  if (integer.is_overflow()) return error(spelled(), " does not fit 64 bits");
  if (integer.is_static()) return Item{integer.value()};
  const std::optional<double> real = fold_floats(a.number(), op, b.number());
  if (!real) return error("script cannot compute ", spelled());
  if (!std::isfinite(*real)) return error(spelled(), " is not a finite number");
  return Item{*real};
}

absl::StatusOr<Item> TensorMakers::call(TensorMaker maker, const Arguments& arguments) {
  const absl::string_view name = name_at(enum_names(maker), static_cast<size_t>(maker));
  std::vector<Argument> formals = {{maker == TensorMaker::kTensor ? "values" : "shape"}};
  if (maker == TensorMaker::kFull) formals.push_back({"value"});
  if (maker == TensorMaker::kRandom) formals.push_back({"scale", {}, StackValue()});
  formals.push_back({"dtype", {}, StackValue()});
  COCO_ASSIGN_OR_RETURN(
      const auto sources,
      match_arguments(name, formals, arguments.num_positional(), arguments.keywords));
  const auto argument = [&](size_t index) {
    return sources[index] ? arguments.items[*sources[index]] : Item();
  };

  const Item dtype_name = argument(formals.size() - 1);
  const auto dtype =
      dtype_name.get<std::string>() ? find_dtype(*dtype_name.get<std::string>()) : DType::kUnknown;
  const DTypeSet allowed = maker == TensorMaker::kRandom ? kFloatTypes : kComputableTypes;
  if (!dtype_name.is_none() && !(dtype && allowed.contains(*dtype))) {
    return error("the dtype of ", name, " is ", dtype_name.describe(), ", expected ",
                 allowed.to_string());
  }
  const absl::StatusOr<Tensor> tensor =
      maker == TensorMaker::kTensor ? to_tensor(argument(0), *dtype)
      : maker == TensorMaker::kFull ? full(argument(0), argument(1), *dtype)
                                    : random(argument(0), argument(1), *dtype);
  if (!tensor.ok()) return error("an argument of ", name, " ", tensor.status().message());
  return known_tensor(*tensor);
}

absl::StatusOr<Tensor> TensorMakers::allocate(const Item& shape, DType dtype, void** data) {
  if (!shape.group() || shape.group()->depth != 1 || natural_dtype(shape) != DType::kI64) {
    return error("is ", shape.describe(), ", expected a list of sizes");
  }
  COCO_ASSIGN_OR_RETURN(const Tensor sizes, to_tensor(shape, DType::kI64));
  double bytes = bit_width(dtype) / 8.0;
  for (const int64_t size : sizes.values<int64_t>()) {
    if (size < 0) return error("has a size of ", size, ", expected at least 0");
    bytes *= static_cast<double>(size);
  }
  if (state_.bytes + bytes > static_cast<double>(max_bytes_)) {
    return error("takes the script's tensors past their limit of ", max_bytes_, " bytes");
  }
  state_.bytes += bytes;
  absl::StatusOr<Tensor> tensor = Tensor::allocate(dtype, sizes.values<int64_t>(), data);
  return tensor.ok() ? tensor : error("is no shape: ", tensor.status().message());
}

absl::StatusOr<Tensor> TensorMakers::full(const Item& shape, const Item& value, DType dtype) {
  if (value.group()) return error("is ", value.describe(), ", expected a number");
  COCO_ASSIGN_OR_RETURN(const Tensor element, to_tensor(value, dtype));
  void* data = nullptr;
  COCO_ASSIGN_OR_RETURN(Tensor tensor, allocate(shape, element.dtype(), &data));
  const absl::string_view bytes = element.bytes();
  for (size_t at = 0; at < tensor.bytes().size(); at += bytes.size()) {
    std::memcpy(static_cast<char*>(data) + at, bytes.data(), bytes.size());
  }
  return tensor;
}

absl::StatusOr<Tensor> TensorMakers::random(const Item& shape, const Item& scale, DType dtype) {
  if (!scale.is_none() && !scale.is_number())
    return error("is ", scale.describe(), ", expected a number");
  const double bound = scale.is_none() ? 1 : scale.number();
  void* data = nullptr;
  COCO_ASSIGN_OR_RETURN(Tensor tensor,
                        allocate(shape, dtype == DType::kUnknown ? DType::kF32 : dtype, &data));
  dispatch<kFloatTypes>(tensor.dtype(), [&](auto zero) {
    using T = decltype(zero);
    for (T& element : absl::MakeSpan(static_cast<T*>(data), tensor.num_elements())) {
      element = static_cast<T>(bound * next_random());
    }
  });
  return tensor;
}

double TensorMakers::next_random() {
  state_.random = state_.random * 6364136223846793005U + 1442695040888963407U;  // Knuth's MMIX.
  return static_cast<double>(state_.random >> 40) / (1 << 23) - 1;
}

}  // namespace coco::internal::script
