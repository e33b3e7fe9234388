#include "coco/ir/tflite/internal/carrying/opaque_operators.h"

#include <algorithm>
#include <utility>

#include "absl/strings/numbers.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_split.h"
#include "absl/strings/strip.h"
#include "coco/core/internal/text/quoting.h"
#include "coco/ir/graph/any_attributes.h"

namespace coco::internal::tflite {
namespace {

using List = Attribute::List;

constexpr char kBuiltinPrefix[] = "tflite.";
constexpr char kCustomPrefix[] = "tflite.custom.";
constexpr char kOpaqueTypePrefix[] = "tflite type ";

// The attributes. Those that have their defaults are left out.
struct Carried : OpOf<Carried> {
  static constexpr char kName[] = "tflite.Carried";
  struct Attributes {
    int64_t version = 1;
    int64_t options_type = 0;
    std::vector<List> options;  // Each is [id, width, bits], or [id, 0, bytes].
    Tensor custom_options;
    int64_t custom_options_format = 0;
    std::vector<List> input_scales;  // Each is [scales, zero points, axis], or empty.
    std::vector<List> output_scales;
    std::vector<List> intermediates;  // Each is [name, type, shape, scales].
    std::vector<int64_t> mutating_inputs;
    COCO_ATTRIBUTES(version, options_type, options, custom_options, custom_options_format,
                    input_scales, output_scales, intermediates, mutating_inputs);
  };
};

Tensor borrowed_bytes(absl::string_view bytes, std::shared_ptr<const void> owner) {
  return *Tensor::borrow(DType::kU8, {static_cast<int64_t>(bytes.size())}, bytes, std::move(owner));
}

List scales_to_list(const Scales& scales) {
  return scales ? List{scales.scales, scales.zero_points, scales.axis} : List();
}

std::vector<List> scales_of(const std::vector<int32_t>& tensors, const Subgraph& graph) {
  std::vector<List> lists(tensors.size());
  for (size_t i = 0; i < tensors.size(); ++i) {
    if (tensors[i] != kAbsent) lists[i] = scales_to_list(graph.tensors[tensors[i]].scales);
  }
  while (!lists.empty() && lists.back().empty()) lists.pop_back();
  return lists;
}

// Whether the list has one element for each field, of that field's type.
template <class... Fields>
bool unpack(const List& list, Fields&... fields) {
  size_t index = 0;
  return list.size() == sizeof...(Fields) && (from_attribute(list[index++], fields).ok() && ...);
}

bool unpack_scales(const List& list, Scales& scales) {
  int64_t axis = 0;
  if (list.empty()) return true;
  if (!unpack(list, scales.scales, scales.zero_points, axis) || !scales.scales ||
      !scales.zero_points)
    return false;
  scales.axis = static_cast<int32_t>(axis);
  return scales.scales.dtype() == DType::kF32 && scales.zero_points.dtype() == DType::kI64;
}

bool unpack_option(const List& list, Options& options) {
  int64_t id = 0;
  int64_t width = 0;
  Attribute value;
  if (!unpack(list, id, width, value) || id < 0 || id > 0x7ff0 ||
      (!options.entries.empty() && id <= options.entries.back().id))
    return false;
  const absl::string_view layout = option_layout(options.type).value_or("");
  const bool is_list = static_cast<size_t>(id) < layout.size() && layout[id] != '.';
  const auto* bits = value.get<int64_t>();
  const auto* bytes = value.get<Tensor>();
  if (is_list ? !bytes || !*bytes : !bits || (width != 1 && width != 2 && width != 4 && width != 8))
    return false;
  options.entries.push_back({static_cast<uint16_t>(id), static_cast<uint8_t>(width),
                             is_list ? 0 : static_cast<uint64_t>(*bits),
                             is_list ? std::string(bytes->bytes()) : ""});
  return true;
}

bool unpack_intermediate(const List& list, TensorEntry& tensor) {
  int64_t type = 0;
  std::vector<int64_t> shape;
  List scales;
  if (!unpack(list, tensor.name, type, shape, scales) || shape.size() > kMaxRank) return false;
  tensor.type = static_cast<int8_t>(type);
  tensor.shape.assign(shape.begin(), shape.end());
  return unpack_scales(scales, tensor.scales);
}

template <class T>
bool unpack_each(const std::vector<List>& lists, std::vector<T>& items,
                 bool (*unpack_one)(const List&, T&)) {
  return std::all_of(lists.begin(), lists.end(),
                     [&](const List& list) { return unpack_one(list, items.emplace_back()); });
}

}  // namespace

Opaque::Attributes CarriedOperator::attributes_of(const OperatorEntry& op, const Subgraph& graph,
                                                  const Model& model) {
  Carried::Attributes carried{
      op.version,
      op.options.type,
      {},
      op.custom_options.empty() ? Tensor() : borrowed_bytes(op.custom_options, model.file),
      op.custom_options_format,
      scales_of(op.inputs, graph),
      scales_of(op.outputs, graph),
      {},
      {op.mutating_inputs.begin(), op.mutating_inputs.end()}};
  for (const Options::Entry& entry : op.options.entries) {
    const auto bytes =
        entry.width == 0 ? std::make_shared<const std::string>(entry.elements) : nullptr;
    carried.options.push_back(
        {entry.id, entry.width, bytes ? borrowed_bytes(*bytes, bytes) : Attribute(entry.bits)});
  }
  for (const int32_t index : op.intermediates) {
    const TensorEntry& tensor = graph.tensors[index];
    carried.intermediates.push_back({tensor.name, tensor.type,
                                     List(tensor.shape.begin(), tensor.shape.end()),
                                     scales_to_list(tensor.scales)});
  }
  return {
      op.code == Code::kCustom ? kCustomPrefix + op.custom_code : kBuiltinPrefix + name_of(op.code),
      AnyAttributes::of<Carried>(std::move(carried)).list_changed()};
}

absl::StatusOr<CarriedOperator> CarriedOperator::read(const Opaque::Attributes& attributes) {
  absl::string_view name = attributes.name;
  const bool is_custom = name == kVariableName || absl::ConsumePrefix(&name, kCustomPrefix);
  const std::optional<Code> code = is_custom                                    ? Code::kCustom
                                   : absl::ConsumePrefix(&name, kBuiltinPrefix) ? find_code(name)
                                                                                : std::nullopt;
  if (!code) return error("it is opaque, and did not come from TFLite");
  COCO_ASSIGN_OR_RETURN(const AnyAttributes any,
                        AnyAttributes::from_list(kind_of<Carried>(), attributes.values));
  const Carried::Attributes& carried = *any.get<Carried>();
  CarriedOperator op{
      {*code, is_custom ? std::string(name) : "", static_cast<int32_t>(carried.version)}};
  op.entry.options.type = static_cast<int>(carried.options_type & (2 * kSecondUnion - 1));
  if (carried.custom_options) op.entry.custom_options = carried.custom_options.bytes();
  op.entry.custom_options_format = static_cast<int8_t>(carried.custom_options_format);
  op.entry.mutating_inputs.assign(carried.mutating_inputs.begin(), carried.mutating_inputs.end());
  if (std::all_of(carried.options.begin(), carried.options.end(),
                  [&](const List& list) { return unpack_option(list, op.entry.options); }) &&
      unpack_each(carried.input_scales, op.input_scales, unpack_scales) &&
      unpack_each(carried.output_scales, op.output_scales, unpack_scales) &&
      unpack_each(carried.intermediates, op.intermediates, unpack_intermediate))
    return op;
  return error("its options, scales or intermediates are not as import writes them");
}

Opaque::Attributes variable_attributes(const TensorEntry& tensor, const Model& model) {
  Carried::Attributes carried;
  if (tensor.scales) carried.output_scales = {scales_to_list(tensor.scales)};
  if (!tensor.data.empty()) carried.custom_options = borrowed_bytes(tensor.data, model.file);
  return {kVariableName, AnyAttributes::of<Carried>(std::move(carried)).list_changed()};
}

Type opaque_type_of(const TensorEntry& tensor) {
  return Type::opaque(
      absl::StrCat(kOpaqueTypePrefix, int{tensor.type}, " ", absl::StrJoin(tensor.shape, " ")));
}

bool restore_opaque_type(const Type& type, TensorEntry& tensor) {
  absl::string_view text =
      type.kind() == Type::Kind::kOpaque ? type.description() : absl::string_view();
  if (!absl::ConsumePrefix(&text, kOpaqueTypePrefix)) return false;
  std::vector<int32_t> numbers;
  for (const absl::string_view item : absl::StrSplit(text, ' ', absl::SkipEmpty())) {
    if (!absl::SimpleAtoi(item, &numbers.emplace_back())) return false;
  }
  if (numbers.empty() || numbers.size() > kMaxRank + 1) return false;
  tensor.type = static_cast<int8_t>(numbers[0]);
  tensor.shape.assign(numbers.begin() + 1, numbers.end());
  return true;
}

}  // namespace coco::internal::tflite
