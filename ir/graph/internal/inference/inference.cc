#include "coco/ir/graph/inference.h"

#include <utility>
#include <vector>

#include "coco/ir/graph/describe.h"
#include "coco/ir/graph/graph.h"
#include "coco/ir/graph/internal/inference/type_log.h"

namespace coco {
namespace internal {

absl::Status infer(const AttributeRecord& attributes, const TypeContext& context,
                   ResultTypes& results) {
  const OpKind& kind = *attributes.kind;
  const Arity& arity = kind.mechanics.arity;
  if (!arity.has_room_for(context.num_operands())) {
    return error("found ", count_of(context.num_operands(), "operand"), ", expected (",
                 kind.operands, ")");
  }
  for (size_t i = 0; i < std::max<size_t>(context.num_operands(), arity.fixed); ++i) {
    if (!context.has(i)) {
      if (!arity.is_optional(i)) return error(context.name(i), " is absent, expected an operand");
    } else if (const Type& type = context.type(i);
               !type.is_tensor() && type.is_known() && !kind.has(kAnyOperandType)) {
      return context.mismatch(i, "a tensor");
    } else {
      COCO_RETURN_IF_ERROR(type.validate());
    }
  }
  if (!kind.mechanics.infer) return absl::OkStatus();
  COCO_RETURN_IF_ERROR(kind.mechanics.infer(context, attributes, results));
  for (const Type& type : results) COCO_RETURN_IF_ERROR(type.validate());
  return absl::OkStatus();
}

absl::Status SignatureCache::infer(const Op* op, ResultTypes& results, bool& is_cacheable) {
  absl::InlinedVector<const Type*, 8> types;
  for (const Value* value : op->operands()) types.push_back(value ? &value->type() : nullptr);
  const TypeContext context(op, types);
  COCO_RETURN_IF_ERROR(internal::infer(*Access::record(op), context, results));
  is_cacheable = op->kind().mechanics.infer && Signature::fits(op) && !context.has_read_values_;
  return absl::OkStatus();
}

absl::Status check_result_count(const Op* op, size_t inferred, bool may_add) {
  const bool grows = may_add && op->kind().num_results == kVariadic && op->num_results() < inferred;
  if (grows || op->num_results() == inferred || !op->kind().mechanics.infer)
    return absl::OkStatus();
  return error("found ", count_of(op->num_results(), "result"), ", expected ", inferred);
}

absl::Status assign_types(Op* op, SignatureCache& cache) {
  if (const InternedType* type = cache.find(op)) {
    Access::set_type(op->result(), type);
    return absl::OkStatus();
  }
  ResultTypes types;
  bool is_cacheable = false;
  COCO_RETURN_IF_ERROR(SignatureCache::infer(op, types, is_cacheable));
  COCO_RETURN_IF_ERROR(check_result_count(op, types.size(), /*may_add=*/true));
  for (size_t i = 0; i < types.size(); ++i) {
    if (i < op->num_results()) {
      op->result(i)->set_type(types[i]);
    } else {
      op->add_result(types[i]);
    }
  }
  if (is_cacheable) cache.remember(op);
  return absl::OkStatus();
}

}  // namespace internal

namespace {

using internal::Access;

// Infers op by op, an op after those inside it.
class Inference {
 public:
  template <class OpOrBlock>
  absl::Status run_or_undo(OpOrBlock* root) {
    return log_.keep_if(run(root, 0));
  }

 private:
  absl::Status run(Op* op, int depth) {
    if (op->num_blocks() > 0 && depth == kMaxBlockDepth) {
      return error_at(op, error("blocks are nested more than ", kMaxBlockDepth, " deep"));
    }
    for (Block* block : op->blocks()) COCO_RETURN_IF_ERROR(run(block, depth + 1));
    log_.save(op);
    const absl::Status status = assign_types(op, cache_);
    return status.ok() ? status : error_at(op, status);
  }

  absl::Status run(Block* block, int depth) {
    for (Op* op : block->ops()) COCO_RETURN_IF_ERROR(run(op, depth));
    return absl::OkStatus();
  }

  internal::SignatureCache cache_;
  internal::TypeLog log_;
};

}  // namespace

absl::Status infer_types(Op* op) {
  COCO_CHECK(op && Access::owner(op), "infer_types", "the op is null or has been destroyed");
  return Inference().run_or_undo(op);
}

absl::Status infer_types(Graph& graph) { return Inference().run_or_undo(graph.body()); }

}  // namespace coco
