#include "coco/ir/lower/internal/shared/retyping.h"

#include <algorithm>

#include "coco/ir/graph/builder.h"
#include "coco/ir/graph/cast.h"
#include "coco/ir/graph/constant.h"
#include "coco/ir/graph/graph.h"
#include "coco/ir/graph/interfaces.h"
#include "coco/ir/ops/bit_cast.h"
#include "coco/ir/ops/bitwise.h"
#include "coco/ir/ops/builtin_ops.h"
#include "coco/ir/ops/qlinear.h"
#include "coco/ir/ops/quantization.h"

namespace coco::lowering {
namespace {

bool depends_on_element_types(const Op* op) {
  return isa<Cast, CastLike, BitCast, BitShift, QuantizeLinear, DequantizeLinear,
             DynamicQuantizeLinear, QLinearConv1D, QLinearConv2D, QLinearConv3D, QLinearMatMul>(op);
}

std::vector<size_t> data_operands(const Op* op, DType dtype) {
  const std::optional<AxisMap> map = op->kind().has(kElementwise) ? std::nullopt : AxisMap::of(op);
  const auto is_data = [&](size_t i) {
    if (i == 0 || op->kind().has(kElementwise)) return true;
    if (map && !map->operands[i].empty()) return true;
    // Other integers are sizes or places, and so is a list of floats for an op that has a map.
    const Type& type = op->operand(i)->type();
    return kFloatTypes.contains(dtype) && (!map || type.num_elements() == 1);
  };
  std::vector<size_t> operands;
  for (size_t i = 0; i < op->num_operands(); ++i) {
    if (op->operand(i) && op->operand(i)->type().dtype() == dtype && is_data(i))
      operands.push_back(i);
  }
  return operands;
}

// Tries a copy of the op, alone in a graph.
bool takes(const Op* op, const std::vector<size_t>& retyped, DType to,
           const std::function<bool(const Op*)>& accepts) {
  Graph alone;
  Builder builder(alone);
  std::vector<Value*> operands;
  auto next = retyped.begin();
  for (const Value* x : op->operands()) {
    const bool is_retyped = next != retyped.end() && *next == operands.size();
    if (is_retyped) ++next;
    if (!x) {
      operands.push_back(nullptr);
    } else if (const Tensor* tensor = constant_of(x); tensor && !is_retyped) {
      operands.push_back(builder.constant(*tensor));
    } else {
      operands.push_back(alone.add_input("", is_retyped ? x->type().with_dtype(to) : x->type()));
    }
  }
  const Op* copy = builder.create(op->any_attributes(), operands);
  const auto is_tensor = [](const Value* result) { return result->type().is_tensor(); };
  return builder.status().ok() && copy->num_results() == op->num_results() &&
         std::all_of(copy->results().begin(), copy->results().end(), is_tensor) &&
         (!accepts || accepts(copy));
}

}  // namespace

std::optional<std::vector<size_t>> operands_to_retype(
    const Op* op, DType from, DType to, const std::function<bool(const Op*)>& accepts) {
  // An operand of unknown type may have to match the others.
  const auto is_unknown = [](const Value* x) { return x && x->type().dtype() == DType::kUnknown; };
  if (!op->kind().has(kPure) || op->num_blocks() > 0 || depends_on_element_types(op) ||
      std::any_of(op->operands().begin(), op->operands().end(), is_unknown))
    return std::nullopt;
  std::vector<size_t> operands = data_operands(op, from);
  if (operands.empty()) return std::nullopt;
  if (takes(op, operands, to, accepts)) return operands;
  if (operands.size() > 1 && operands[0] == 0 && takes(op, {0}, to, accepts))
    return std::vector<size_t>{0};
  return std::nullopt;
}

// A weight or a bias may have tiny elements, and they are lost in the sum. A factor's are not.
bool minds_vanishing(const Op* op, size_t index, bool all_vanish) {
  if (isa<Mul>(op) || (isa<Div>(op) && index == 1) ||
      (isa<BatchNorm>(op) && index == BatchNorm::kVariance))
    return true;
  return all_vanish && (index == 1 || !Weights::is_declared_by(op->kind()));
}

bool holds_all_of(DType wide, DType narrow) {
  if (wide == narrow || narrow == DType::kBool) return true;
  if (kFloatTypes.contains(wide))
    return kNumberTypes.contains(narrow) && bit_width(narrow) < bit_width(wide);
  return kIntegerTypes.contains(wide) && kIntegerTypes.contains(narrow) &&
         bit_width(narrow) < bit_width(wide) &&
         (kSignedTypes.contains(wide) || kUnsignedTypes.contains(narrow));
}

}  // namespace coco::lowering
