#include "coco/ir/lower/internal/legalizer/weight_folding.h"

#include <algorithm>

#include "absl/hash/hash.h"
#include "coco/ir/graph/cast.h"
#include "coco/ir/graph/constant.h"
#include "coco/ir/graph/graph.h"
#include "coco/ir/graph/interfaces.h"
#include "coco/ir/ops/conversion.h"
#include "coco/ir/ops/movement.h"
#include "coco/ir/ops/quantization_notes.h"

namespace coco::lowering {
namespace {

bool only_moves(const Op* op) {
  if (!op->kind().has(kPure) || op->num_blocks() > 0 || Work::is_declared_by(op->kind()))
    return false;
  if (!isa<Cast>(op)) return op->kind().has(kKeepsValues) || isa<Pad>(op);
  return kFloatTypes.contains(op->operand(0)->type().dtype()) &&
         kFloatTypes.contains(op->result()->type().dtype());
}

// A weight is known by its buffer, and a parameter by its elements.
bool is_small(const Tensor& tensor) { return tensor.bytes().size() <= 256; }

uint64_t hash_of_operand(const Tensor& tensor) {
  return !tensor || is_small(tensor)
             ? tensor.hash()
             : absl::HashOf(static_cast<const void*>(tensor.bytes().data()), tensor.type().hash());
}

bool is_same_operand(const Datum& a, const Datum& b) {
  if (!a || !b || is_small(a.tensor())) return a.tensor() == b.tensor();
  return a.tensor().bytes().data() == b.tensor().bytes().data() && a.type() == b.type();
}

}  // namespace

void WeightFolder::begin_route(const Op* op) {
  for (const uint64_t key : passing_) folded_.erase(key);
  passing_.clear();
  is_shared_ = std::any_of(op->operands().begin(), op->operands().end(), [](const Value* value) {
    const Tensor* tensor = constant_of(value);
    return tensor && !is_small(*tensor) && !value->has_one_use();
  });
}

bool WeightFolder::fold(const Op* op, Rewriter& rewriter) {
  constexpr int64_t kMostGrowth = 16;  // As when zeros are put between a window's taps.
  const PassOptions& options = rewriter.options();
  const Kernel* kernel =
      options.backend && only_moves(op) ? options.backend->find(op->kind()) : nullptr;
  if (!kernel) return false;

  Folded made{op->any_attributes(), {}, {}};
  uint64_t key = made.attributes.hash();
  Dim allowed = options.max_fold_growth;
  for (const Value* operand : op->operands()) {
    const Tensor tensor = operand ? *constant_of(operand) : Tensor();
    made.operands.emplace_back(tensor);
    key = absl::HashOf(key, hash_of_operand(tensor));
    if (tensor) allowed = allowed + kMostGrowth * static_cast<int64_t>(tensor.bytes().size());
  }
  auto known = folded_.find(key);
  if (known == folded_.end() || known->second.attributes != made.attributes ||
      !std::equal(made.operands.begin(), made.operands.end(), known->second.operands.begin(),
                  known->second.operands.end(), is_same_operand)) {
    RunOptions limits;
    if (allowed.is_static()) limits.max_tensor_bytes = allowed.value();
    absl::StatusOr<std::vector<Datum>> results =
        run_kernel(*kernel, made.attributes, made.operands, limits);
    if (!results.ok()) return false;
    made.results = *std::move(results);
    known = folded_.insert_or_assign(key, std::move(made)).first;
    if (!is_shared_) passing_.push_back(key);
  }
  std::vector<const Value*> constants;
  for (const Datum& result : known->second.results) {
    if (!result.is_tensor()) return false;
    constants.push_back(rewriter.constant(result.tensor()));
  }
  return rewriter.replace_with(constants);
}

void merge_shared_weights(Block* block) {
  absl::flat_hash_map<uint64_t, Value*> weights;
  std::vector<Op*> repeats;
  for (Op* op : block->ops()) {
    const Tensor* tensor = isa<Constant>(op) ? constant_of(op->result()) : nullptr;
    if (!tensor || is_small(*tensor)) continue;
    Value* first = weights.try_emplace(hash_of_operand(*tensor), op->result()).first->second;
    if (first == op->result() || noted_quantization(first) != noted_quantization(op->result()) ||
        !is_same_operand(*constant_of(first), *tensor))
      continue;
    op->result()->replace_all_uses_with(first);
    repeats.push_back(op);
  }
  for (Op* op : repeats) block->manager().erase(op);
}

}  // namespace coco::lowering
