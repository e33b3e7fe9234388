#include "coco/ir/graph/known_values.h"

#include <algorithm>
#include <cstring>
#include <functional>

#include "coco/ir/graph/internal/inference/tracked_integers.h"
#include "coco/ir/graph/internal/structure/access.h"
#include "coco/ir/graph/type_context.h"

namespace coco {
namespace {

template <class Ask>
std::optional<Shape> ask_context(const Op* op, Ask ask) {
  absl::InlinedVector<const Type*, 8> types;
  for (const Value* operand : op->operands()) types.push_back(operand ? &operand->type() : nullptr);
  return ask(TypeContext(op, types));
}

}  // namespace

bool is_splat_of(const Value* value, double number) {
  const Tensor* tensor = constant_of(value);
  bool all = false;
  if (!tensor) return all;
  dispatch<kComputableTypes>(tensor->dtype(), [&](auto zero) {
    // Element by element from the bytes, which spares a misaligned weight its copy.
    const absl::string_view bytes = tensor->bytes();
    all = true;
    for (size_t at = 0; all && at < bytes.size(); at += sizeof zero) {
      std::memcpy(&zero, bytes.data() + at, sizeof zero);
      all = static_cast<double>(zero) == number;
    }
  });
  return all;
}

std::optional<Shape> operand_integers(const Op* op, size_t index) {
  COCO_CHECK(op, "operand_integers", "the op is null");
  return ask_context(op, [&](const TypeContext& context) { return context.integers(index); });
}

std::optional<Shape> result_integers(const Op* op) {
  COCO_CHECK(op, "result_integers", "the op is null");
  const auto hook = op->kind().mechanics.integers;
  if (!hook || op->num_results() != 1) return std::nullopt;
  const Type& type = op->result()->type();
  if (!type.is_static() || type.rank() > 1 || !internal::kTrackedTypes.contains(type.dtype()))
    return std::nullopt;
  std::optional<Shape> dims = ask_context(
      op, [&](const TypeContext& context) { return hook(context, *internal::Access::record(op)); });
  if (!dims || product(type.shape()) != static_cast<int64_t>(dims->size())) return std::nullopt;
  return dims;
}

std::optional<std::vector<int64_t>> as_static(const std::optional<Shape>& dims) {
  if (!dims || !std::all_of(dims->begin(), dims->end(), std::mem_fn(&Dim::is_static)))
    return std::nullopt;
  std::vector<int64_t> numbers;
  for (const Dim& dim : *dims) numbers.push_back(dim.value());
  return numbers;
}

std::optional<bool> known_condition(const Op* op, size_t index) {
  const std::optional<std::vector<int64_t>> numbers = as_static(operand_integers(op, index));
  if (numbers && numbers->size() == 1) return numbers->front() != 0;
  const Tensor* tensor = constant_of(op->operand(index));
  if (!tensor || tensor->num_elements() != 1) return std::nullopt;
  return !is_splat_of(op->operand(index), 0);
}

}  // namespace coco
