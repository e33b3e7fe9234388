#include "coco/ir/quant/internal/preparing.h"

#include <string>

#include "absl/container/flat_hash_set.h"
#include "absl/strings/str_cat.h"
#include "coco/ir/graph/describe.h"
#include "coco/ir/graph/verifier.h"
#include "coco/ir/lower/lower.h"
#include "coco/ir/ops/attention.h"
#include "coco/ir/ops/builtin_ops.h"
#include "coco/ir/ops/channels_last.h"
#include "coco/ir/ops/inliner.h"
#include "coco/ir/ops/integer.h"
#include "coco/ir/passes/passes.h"

namespace coco::quant {
namespace {

// Each of these has no integer form, or a worse one than the ops that it lowers to. A global
// average would have to keep its input's scale, and a ReduceMean need not.
absl::Status check_form(const Op* op) {
  const auto* gemm = dyn_cast<Gemm>(op);
  const bool is_worse =
      isa<HardSigmoid, Swish, Neg, Sum, Mean, Attention, BatchNorm, ChannelsLast<BatchNorm>,
          GlobalAvgPool, ChannelsLast<GlobalAvgPool>>(op) ||
      (isa<Div>(op) && constant_of(op->operand(1))) ||
      (gemm && (gemm->attributes().alpha != 1 || gemm->attributes().beta != 1));
  return is_worse && op->result()->type().dtype() == DType::kF32
             ? error("other ops quantise better")
             : absl::OkStatus();
}

void name_values(Graph& graph) {
  absl::flat_hash_set<std::string> taken;
  const auto name = [&](Value* value, absl::string_view kind) {
    const std::string stem = value->name().empty() ? std::string(kind) : value->name();
    std::string own = value->name();
    for (size_t n = taken.size(); own.empty() || !taken.insert(own).second; ++n)
      own = absl::StrCat(stem, "_", n);
    value->set_name(own);
  };
  for (Value* input : graph.body()->arguments()) name(input, "input");
  for (Op* op : graph.body()->ops()) {
    if (isa<Constant>(op)) continue;
    for (Value* result : op->results()) name(result, op->kind().short_name());
  }
}

}  // namespace

absl::StatusOr<std::unique_ptr<Graph>> prepare(const Graph& graph, const QuantizeOptions& options) {
  COCO_RETURN_IF_ERROR(verify(graph));
  std::unique_ptr<Graph> simple = graph.clone();
  if (options.symbols)
    COCO_RETURN_IF_ERROR(
        inline_calls(*simple, *options.symbols,
                     {nullptr, options.symbols->max_inlined_ops(), /*inline_partitions=*/true}));
  for (const Op* op : simple->body()->ops()) {
    if (isa<QuantizeLinear>(op) || IntegerForm::is_declared_by(op->kind()))
      return error_at(op, error("the model is quantised already"));
  }

  LowerOptions lowering;
  lowering.passes.backend = options.backend;
  lowering.passes.max_fold_growth = int64_t{1} << 28;  // A weight of f16 must become a constant.
  COCO_RETURN_IF_ERROR(builtin_passes().run(*simple, "default", lowering.passes).status());

  const auto any = [](const OpKind& /*kind*/) { return true; };
  Target better("quantize");
  better.accept_kinds(any, {check_form});
  Target rest("floats");
  rest.accept_kinds(any);
  PassOptions again = lowering.passes;
  again.accepts = [&](const Op* op) { return better.accepts(op); };
  // Each would satisfy check_form() with an op that quantises no better.
  lowering.passes.skipped = {"global-pool-as-window", "explicit-broadcast"};
  COCO_ASSIGN_OR_RETURN(simple, lower(*simple, {better, rest}, lowering));
  COCO_RETURN_IF_ERROR(builtin_passes().run(*simple, "default", again).status());
  name_values(*simple);
  return simple;
}

}  // namespace coco::quant
