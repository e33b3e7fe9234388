#include "coco/ir/onnx/internal/import/loop_invariants.h"

#include <algorithm>
#include <utility>

#include "coco/ir/graph/cast.h"
#include "coco/ir/graph/opaque.h"
#include "coco/ir/onnx/internal/operators/operator_table.h"
#include "coco/ir/ops/control_flow.h"
#include "coco/ir/ops/scan.h"

namespace coco::internal::onnx {
namespace {

// After these, nothing is guessed about shapes, which cannot fail.
constexpr int kMostFailures = 3;

bool is_loop_body(const Block* block) {
  return cast<Opaque>(block->parent())->attributes().name == "ai.onnx.Loop";
}

// `type`, with only the rank and the fixed sizes that `other` has too. A symbolic size would not
// last as an invariant, since rewriting the body may spell it another way.
Type shared_with(const Type& type, const Type& other) {
  if (!type.has_rank()) return type;
  if (!other.has_rank() || other.rank() != type.rank()) return Type::unranked(type.dtype());
  Shape shape = type.shape();
  for (size_t axis = 0; axis < shape.size(); ++axis) {
    if (!shape[axis].is_static() || shape[axis] != other.shape()[axis]) shape[axis] = Dim();
  }
  return Type(type.dtype(), std::move(shape));
}

Type first_type(const Op* loop, size_t index, const Type& declared) {
  if (index >= Loop::kFirstCarried) {
    const Value* first = index < loop->num_operands() ? loop->operand(index) : nullptr;
    return first && first->type().is_tensor() ? first->type() : Type();
  }
  // These two are scalars, except that ONNX Runtime gives them the rank that they declare.
  const DType dtype = index == Loop::kTripCount ? DType::kI64 : DType::kBool;
  return declared.has_rank() && declared.rank() > 0 ? Type::unranked(dtype) : Type(dtype, {});
}

}  // namespace

std::optional<Type> LoopInvariants::guess(const GraphOutline& body, const Block* block,
                                          const Type& declared) const {
  if (!is_loop_body(block)) return std::nullopt;
  const size_t index = block->num_arguments();
  const Type first = first_type(block->parent(), index, declared);
  const auto found = failures_.find(&body);
  if (found == failures_.end() || index == Loop::kTripCount) return shared_with(first, first);
  const auto& [count, survivors] = found->second;
  return shared_with(first, count < kMostFailures ? survivors[index] : Type());
}

bool LoopInvariants::confirm(const GraphOutline& body, const Block* block) {
  if (!is_loop_body(block)) return true;
  std::vector<Type> survivors;
  bool holds = true;
  for (const Value* argument : block->arguments()) {
    // Output 0 is the next condition, which is argument 1.
    const size_t index = argument->index();
    const bool is_fed_back = index != Loop::kTripCount && index <= block->num_outputs();
    const Type& type = argument->type();
    survivors.push_back(is_fed_back ? shared_with(type, block->output(index - 1)->type()) : type);
    holds &= survivors.back() == type;
  }
  if (holds) return true;
  Failures& failures = failures_[&body];
  failures = {failures.count + 1, std::move(survivors)};
  return false;
}

// It needs no induction, since runtimes hold a state to its first shape.
std::optional<Type> scan_argument_type(const Block* block) {
  const auto* scan = cast<Opaque>(block->parent());
  const size_t index = block->num_arguments();
  if (scan->attributes().name != "ai.onnx.Scan" || index >= scan->num_operands() ||
      !scan->operand(index))
    return std::nullopt;
  Node node{"", {}, scan->attributes().values};
  uint64_t scanned = 0;
  if (const Attribute count = node.take("num_scan_inputs"); count.get<int64_t>())
    scanned = std::min<uint64_t>(*count.get<int64_t>(), scan->num_operands());
  std::vector<int64_t> axes;
  from_attribute(node.take("scan_input_axes"), axes).IgnoreError();
  const size_t states = scan->num_operands() - scanned;
  Type type = scan->operand(index)->type();
  if (index >= states)
    type = slice_type(type, entry_or_zero(axes, index - states)).value_or(Type());
  return shared_with(type, type);
}

}  // namespace coco::internal::onnx
