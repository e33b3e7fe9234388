#include "coco/ir/passes/facts.h"

#include <algorithm>
#include <cstring>
#include <functional>
#include <utility>

#include "coco/ir/graph/constant.h"
#include "coco/ir/ops/reshape.h"

namespace coco::internal {
namespace {

bool certainly_equal(const Dim& a, const Dim& b) { return a.is_known() && a == b; }

template <class Ask>
std::optional<Shape> ask_context(const Op* op, Ask ask) {
  absl::InlinedVector<const Type*, 8> types;
  for (const Value* operand : op->operands()) types.push_back(operand ? &operand->type() : nullptr);
  return ask(TypeContext(op, types));
}

}  // namespace

bool same_shape(const Type& a, const Type& b) {
  return a.has_rank() && b.has_rank() &&
         std::equal(a.shape().begin(), a.shape().end(), b.shape().begin(), b.shape().end(),
                    certainly_equal);
}

bool stretches_to(const Type& other, const Type& type) {
  if (!other.has_rank()) return false;
  if (other.rank() == 0) return true;
  return type.has_rank() && other.rank() <= type.rank() &&
         std::equal(
             other.shape().rbegin(), other.shape().rend(), type.shape().rbegin(),
             [](const Dim& from, const Dim& to) { return from == 1 || certainly_equal(from, to); });
}

bool is_all(const Value* value, double number) {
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
  return ask_context(op, [&](const TypeContext& context) { return context.integers(index); });
}

std::optional<Shape> result_integers(const Op* op) {
  const auto hook = op->kind().mechanics.integers;
  if (!hook || op->num_results() != 1) return std::nullopt;
  const Type& type = op->result()->type();
  constexpr DTypeSet kTracked = {DType::kI64, DType::kI32, DType::kBool};
  if (!type.is_static() || type.rank() > 1 || !kTracked.contains(type.dtype())) return std::nullopt;
  std::optional<Shape> dims = ask_context(
      op, [&](const TypeContext& context) { return hook(context, *Access::record(op)); });
  if (!dims || product(type.shape()) != static_cast<int64_t>(dims->size())) return std::nullopt;
  return dims;
}

std::optional<Integers> as_numbers(const std::optional<Shape>& dims) {
  if (!dims || !std::all_of(dims->begin(), dims->end(), std::mem_fn(&Dim::is_static)))
    return std::nullopt;
  Integers numbers;
  for (const Dim& dim : *dims) numbers.push_back(dim.value());
  return numbers;
}

std::optional<If::Branch> taken_branch(const If* op) {
  const std::optional<Integers> condition = as_numbers(operand_integers(op, 0));
  if (condition && condition->size() == 1) return condition->front() != 0 ? If::kThen : If::kElse;
  const Tensor* tensor = constant_of(op->operand(0));
  if (!tensor || tensor->num_elements() != 1) return std::nullopt;
  return is_all(op->operand(0), 0) ? If::kElse : If::kThen;
}

Attribute attribute_of(const Op* op, absl::string_view name) {
  return Access::record(op)->list().at(*find_name(op->kind().attributes, name));
}

Integers integers_attribute(const Op* op, absl::string_view name) {
  Integers values;
  COCO_CHECK(from_attribute(attribute_of(op, name), values).ok(), "integers_attribute", name);
  return values;
}

AnyAttributes attributes_with(const Op* op, const NamedAttributes& changes) {
  NamedAttributes all = op->any_attributes().list();
  for (const auto& [name, value] : changes)
    all.at(*find_name(op->kind().attributes, name)).second = value;
  return *AnyAttributes::from_list(op->kind(), all);
}

const Value* integers_constant(Rewriter& rewriter, const Integers& values) {
  return rewriter.constant(Tensor::of<int64_t>({static_cast<int64_t>(values.size())}, values));
}

const Value* reshape_to(Rewriter& rewriter, const Value* x, const Shape& shape) {
  const Type& type = x->type();
  if (same_shape(type, Type(type.dtype(), shape))) return x;
  Integers spelled;
  for (const Dim& dim : shape) {
    const size_t axis = spelled.size();
    const bool is_kept =
        type.has_rank() && axis < type.rank() && certainly_equal(dim, type.shape()[axis]);
    spelled.push_back(dim.is_static() ? dim.value() : is_kept ? 0 : -1);
  }
  // Beside a size that turns out to be 0, a -1 has no meaning.
  const auto free_axes = std::count(spelled.begin(), spelled.end(), -1);
  const bool may_be_empty = std::count(spelled.begin(), spelled.end(), 0) > 0;
  if (free_axes > (may_be_empty ? 0 : 1) || product(shape) == 0) {
    rewriter.decline("no constant spells the shape ", to_string(shape));
    return nullptr;
  }
  return rewriter.apply<Reshape>({x, integers_constant(rewriter, spelled)});
}

}  // namespace coco::internal
