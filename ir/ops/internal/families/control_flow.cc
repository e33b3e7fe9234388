#include "coco/ir/ops/control_flow.h"

#include <algorithm>
#include <optional>
#include <utility>

#include "coco/ir/graph/block.h"
#include "coco/ir/graph/internal/inference/refinement.h"
#include "coco/ir/ops/scan.h"

namespace coco {
namespace {

using internal::count_of;

// What holds of a value that is either an `a` or a `b`, if they are the same sort of thing.
std::optional<Type> either(const Type& a, const Type& b) {
  if (a == b) return a;
  if (!a.is_known() || !b.is_known()) return Type();
  // As in ONNX, a value may stand for an optional that holds it.
  if (a.kind() == Type::Kind::kOptional || b.kind() == Type::Kind::kOptional) {
    const auto held = [](const Type& t) {
      return t.kind() == Type::Kind::kOptional ? t.element() : t;
    };
    const std::optional<Type> element = either(held(a), held(b));
    return element ? std::optional(Type::optional(*element)) : std::nullopt;
  }
  if (a.kind() != b.kind() || a.kind() == Type::Kind::kOpaque) return std::nullopt;
  if (!a.is_tensor()) {
    const std::optional<Type> element = either(a.element(), b.element());
    return element ? std::optional(Type::sequence(*element)) : std::nullopt;
  }
  if (!agree(Type::unranked(a.dtype()), b)) return std::nullopt;
  const DType dtype = a.dtype() == b.dtype() ? a.dtype() : DType::kUnknown;
  return internal::common_type(dtype, a, b);
}

absl::Status check_single(absl::string_view what, const Type& type, DType dtype) {
  if (agree(type, Type::unranked(dtype)) &&
      !(type.has_rank() && never_equal(product(type.shape()), 1))) {
    return absl::OkStatus();
  }
  return error(what, " is ", type.to_string(), ", expected one ", to_string(dtype));
}

Type innermost(const Type& type) {
  const bool holds_another =
      type.kind() == Type::Kind::kSequence || type.kind() == Type::Kind::kOptional;
  return holds_another ? innermost(type.element()) : type;
}

// Whether an `actual` may be the same sort of thing as a `declared`, and certainly has its shape.
bool upholds(const Type& actual, const Type& declared) {
  if (!either(declared, actual)) return false;
  const Type wanted = innermost(declared);
  const Type found = innermost(actual);
  if (!wanted.has_rank()) return true;
  return found.has_rank() &&
         std::equal(wanted.shape().begin(), wanted.shape().end(), found.shape().begin(),
                    found.shape().end(),
                    [](const Dim& a, const Dim& b) { return !a.is_known() || a == b; });
}

// After no iterations there is no step to measure, so only its fixed sizes hold.
Type stacked(const Type& step) {
  if (!step.has_rank()) return Type::unranked(step.dtype());
  Shape shape = {Dim()};
  for (const Dim& dim : step.shape()) shape.push_back(dim.is_static() ? dim : Dim());
  return Type(step.dtype(), std::move(shape));
}

absl::Status check_scan_lists(absl::string_view side, Sizes axes, Sizes directions, size_t count) {
  if ((!axes.empty() && axes.size() != count) ||
      (!directions.empty() && directions.size() != count))
    return error("a list for the ", side, " has another length, expected ", count, " or none");
  const auto is_direction = [](int64_t number) { return number == 0 || number == 1; };
  if (std::all_of(directions.begin(), directions.end(), is_direction)) return absl::OkStatus();
  return error("a direction of the ", side, " is neither 0 nor 1");
}

// Holds the block's arguments to the operands, and gives the number of steps.
absl::StatusOr<Dim> scanned_length(const TypeContext& context, Sizes axes, size_t states) {
  Dim length;
  for (size_t i = 0; i < context.num_operands(); ++i) {
    Type fed = context.type(i);
    if (i >= states && fed.has_rank()) {
      const int64_t axis = internal::entry_or_zero(axes, i - states);
      COCO_ASSIGN_OR_RETURN(fed, internal::slice_type(fed, axis));
      const Shape& shape = context.type(i).shape();
      const std::optional<Dim> shared = unify(length, shape[*resolve_axis(axis, shape.size())]);
      if (!shared) return context.mismatch(i, length.to_string(), " slices like the others");
      length = *shared;
    }
    const Type& declared = context.block(0)->argument(i)->type();
    if (!upholds(fed, declared)) {
      return error("argument ", i, " of the block is ", declared.to_string(), ", expected ",
                   fed.to_string());
    }
  }
  return length;
}

}  // namespace

absl::StatusOr<std::vector<Type>> If::infer(const TypeContext& context) {
  COCO_RETURN_IF_ERROR(check_single("condition", context.type(0), DType::kBool));
  const Block* then_block = context.block(kThen);
  const Block* else_block = context.block(kElse);
  if (const size_t count = then_block->num_arguments() + else_block->num_arguments()) {
    return error("the branches have ", count_of(count, "argument"), ", expected none");
  }
  if (then_block->num_outputs() != else_block->num_outputs()) {
    return error("the else branch has ", count_of(else_block->num_outputs(), "output"),
                 ", expected ", then_block->num_outputs(), " like the then branch");
  }
  std::vector<Type> results;
  for (size_t i = 0; i < then_block->num_outputs(); ++i) {
    const Type& then_type = then_block->output(i)->type();
    const Type& else_type = else_block->output(i)->type();
    const std::optional<Type> type = either(then_type, else_type);
    if (!type) {
      return error("output ", i, " of the else branch is ", else_type.to_string(),
                   ", expected the then branch's sort of value, ", then_type.to_string());
    }
    results.push_back(*type);
  }
  return results;
}

absl::StatusOr<std::vector<Type>> Loop::infer(const TypeContext& context) {
  const Block* body = context.block(0);
  const size_t carried = context.num_operands() - kFirstCarried;
  if (body->num_arguments() != context.num_operands()) {
    return error("the block has ", count_of(body->num_arguments(), "argument"),
                 ", expected the iteration, the condition and ",
                 count_of(carried, "carried value"));
  }
  if (body->num_outputs() < 1 + carried) {
    return error("the block has ", count_of(body->num_outputs(), "output"),
                 ", expected at least the condition and ", count_of(carried, "carried value"));
  }
  for (const auto& [index, dtype] :
       {std::pair(kTripCount, DType::kI64), {kCondition, DType::kBool}}) {
    if (context.has(index))
      COCO_RETURN_IF_ERROR(check_single(context.name(index), context.type(index), dtype));
    const Type scalar(dtype, {});
    if (const Type& declared = body->argument(index)->type(); !upholds(scalar, declared)) {
      return error("argument ", size_t{index}, " of the block is ", declared.to_string(),
                   ", expected ", scalar.to_string());
    }
  }
  COCO_RETURN_IF_ERROR(
      check_single("output 0 of the block", body->output(0)->type(), DType::kBool));

  std::vector<Type> results;
  for (size_t i = 0; i < carried; ++i) {
    const Type& first = context.type(kFirstCarried + i);
    const Type& declared = body->argument(kFirstCarried + i)->type();
    const Type& next = body->output(1 + i)->type();
    if (!upholds(first, declared)) {
      return context.mismatch(kFirstCarried + i, declared.to_string(),
                              " like the block's argument");
    }
    const std::optional<Type> last = either(first, next);
    if (!last || !upholds(next, declared)) {
      return error("output ", 1 + i, " of the block is ", next.to_string(), ", expected ",
                   (last ? declared : first).to_string(), " like the value that it carries");
    }
    results.push_back(*last);
  }
  for (size_t i = 1 + carried; i < body->num_outputs(); ++i) {
    const Type& step = body->output(i)->type();
    if (step.is_known() && !step.is_tensor()) {
      return error("output ", i, " of the block is ", step.to_string(),
                   ", expected a tensor to stack");
    }
    results.push_back(stacked(step));
  }
  return results;
}

absl::StatusOr<Type> internal::slice_type(const Type& type, int64_t axis) {
  if (!type.has_rank()) return type;
  Shape shape = type.shape();
  COCO_ASSIGN_OR_RETURN(const size_t along, resolve_axis(axis, shape.size()));
  shape.erase(shape.begin() + along);
  return Type(type.dtype(), std::move(shape));
}

absl::StatusOr<std::vector<Type>> Scan::infer(const TypeContext& context,
                                              const Attributes& attributes) {
  const Block* body = context.block(0);
  const auto count = static_cast<int64_t>(context.num_operands());
  if (attributes.num_scan_inputs < 1 || attributes.num_scan_inputs > count)
    return error("num_scan_inputs is ", attributes.num_scan_inputs, ", expected 1 to ", count);
  const size_t states = count - attributes.num_scan_inputs;
  if (body->num_arguments() != context.num_operands() || body->num_outputs() < states) {
    return error("the block has ", count_of(body->num_arguments(), "argument"), " and ",
                 count_of(body->num_outputs(), "output"), ", expected ", count, " and at least ",
                 states);
  }
  COCO_RETURN_IF_ERROR(check_scan_lists("inputs", attributes.scan_input_axes,
                                        attributes.scan_input_directions, count - states));
  COCO_RETURN_IF_ERROR(check_scan_lists("outputs", attributes.scan_output_axes,
                                        attributes.scan_output_directions,
                                        body->num_outputs() - states));
  COCO_ASSIGN_OR_RETURN(const Dim length,
                        scanned_length(context, attributes.scan_input_axes, states));

  std::vector<Type> results;
  for (size_t i = 0; i < body->num_outputs(); ++i) {
    const Type& step = body->output(i)->type();
    const Type expected = Type::unranked(i < states ? context.type(i).dtype() : DType::kUnknown);
    if (!agree(step, expected)) {
      return error("output ", i, " of the block is ", step.to_string(), ", expected ",
                   expected.to_string());
    }
    results.push_back(i < states ? context.type(i) : stacked(step));
    if (i < states || !step.has_rank()) continue;
    Shape shape = results.back().shape();
    COCO_ASSIGN_OR_RETURN(
        const size_t axis,
        resolve_axis(internal::entry_or_zero(attributes.scan_output_axes, i - states),
                     shape.size()));
    shape.erase(shape.begin());
    shape.insert(shape.begin() + axis, length);
    results.back() = Type(step.dtype(), std::move(shape));
  }
  return results;
}

}  // namespace coco
