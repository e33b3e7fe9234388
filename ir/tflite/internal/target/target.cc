#include "coco/ir/tflite/target.h"

#include <algorithm>
#include <utility>
#include <vector>

#include "coco/ir/cpu/cpu.h"
#include "coco/ir/graph/builder.h"
#include "coco/ir/graph/cast.h"
#include "coco/ir/graph/constant.h"
#include "coco/ir/graph/dead_ops.h"
#include "coco/ir/graph/describe.h"
#include "coco/ir/graph/notes.h"
#include "coco/ir/graph/opaque.h"
#include "coco/ir/lower/integer_rules.h"
#include "coco/ir/lower/linear_rules.h"
#include "coco/ir/ops/builtin_ops.h"
#include "coco/ir/ops/quantization.h"
#include "coco/ir/tflite/internal/carrying/model_notes.h"
#include "coco/ir/tflite/internal/export/subgraph_exporter.h"
#include "coco/ir/tflite/internal/operators/integer_operators.h"
#include "coco/ir/tflite/internal/operators/operator_table.h"
#include "coco/ir/tflite/internal/target/rules.h"

namespace coco {
namespace internal::tflite {
namespace {

// TFLite Micro's DEQUANTIZE would read only the first of several scales.
absl::Status fold_channel_scales(Graph& graph) {
  const Backend backend = cpu::backend();
  Builder builder(graph);
  for (Op* op : graph.body()->ops()) {
    if (!isa<DequantizeLinear>(op) ||
        op->operand(DequantizeLinear::kScale)->type().num_elements() == 1)
      continue;
    std::vector<Datum> operands(op->num_operands());
    for (size_t i = 0; i < operands.size(); ++i) {
      if (!op->operand(i)) continue;
      if (!constant_of(op->operand(i)))
        return error_at(op, error("TFLite Micro's DEQUANTIZE takes one scale alone"));
      operands[i] = *constant_of(op->operand(i));
    }
    COCO_ASSIGN_OR_RETURN(const std::vector<Datum> floats,
                          run_kernel(*backend.find(op->kind()), op->any_attributes(), operands));
    builder.move_before(op);
    op->result()->replace_all_uses_with(builder.constant(floats[0].tensor()));
  }
  erase_dead_ops(graph.body());
  return absl::OkStatus();
}

Target runtime_target(const TfliteCustomOperators& custom, bool is_micro) {
  const OpLimit has_operator = [is_micro](const Op* op) {
    const absl::StatusOr<Translation> made = translate(op);
    absl::Status status = made.ok() && is_micro ? check_in_micro(*made) : made.status();
    const std::optional<Translation> absorber = status.ok() ? std::nullopt : translate_absorber(op);
    return absorber && (!is_micro || check_in_micro(*absorber).ok()) ? absl::OkStatus() : status;
  };
  const OpLimit is_claimed = [custom](const Op* op) {
    return is_written_as_custom(op, custom) ? absl::OkStatus()
                                            : error("no custom operator is given for it");
  };
  Target target(is_micro ? "tflite-micro" : "tflite");
  target
      .accept<ChannelsLast<Conv2D>, ChannelsLast<Conv3D>, ChannelsLast<ConvTranspose2D>,
              ChannelsLast<MaxPool2D>, ChannelsLast<AvgPool2D>, ChannelsLast<DepthToSpace>,
              ChannelsLast<SpaceToDepth>, Linear, MatMul, Softmax, LogSoftmax, ReduceMean,
              ReduceSum, ReduceProd, ReduceMax, ReduceMin, ReduceL2, CumSum, Resize, ReLU, Clip,
              LeakyReLU, Elu, Gelu, Sum, Mod, coco::Range, DequantizeLinear, Reshape, Flatten,
              Squeeze, Unsqueeze, Identity, Transpose, Concat, Pad, Slice, Split, Expand, Tile,
              Gather, GatherND, ArgMax, ArgMin, TopK, Cast, IsNaN, ConstantOfShape, ShapeOf,
              Opaque>({has_operator})
      .accept_kinds(
          [](const OpKind& kind) { return find_row(kind) || IntegerForm::is_declared_by(kind); },
          {has_operator})
      .add_dtype_fallback(DType::kI64, DType::kI32)
      .prefer_channels_last()
      .add_finalizer([](Graph& graph) {
        Metadata metadata = graph.metadata();
        if (!find_metadata(metadata, kSubgraphKey)) metadata.emplace_back(kSubgraphKey, "0");
        graph.set_metadata(std::move(metadata));
        return absl::OkStatus();
      });
  for (const TfliteCustomOperators::ForOp& own : custom.ops) {
    COCO_CHECK(own.kind, "TfliteCustomOperators", "a kind is null");
    target.accept(*own.kind, {is_claimed});
  }
  if (!custom.partitions.empty()) target.accept<Call>({is_claimed});
  if (is_micro) {
    target.add_finalizer(fold_channel_scales);
    // An opaque op may have resources, which have no shapes.
    target.require([is_fixed = limit::static_shapes()](const Op* op) {
      return isa<Opaque>(op) ? absl::OkStatus() : is_fixed(op);
    });
  }
  add_linear_rules(target);
  for (Rule& rule : arithmetic_lowerings()) target.add_lowering(std::move(rule));
  for (Rule& rule : movement_lowerings()) target.add_lowering(std::move(rule));
  target.add_fusion(resize_sizing());
  add_integer_rules(target, tflite_rounding);
  return target;
}

}  // namespace
}  // namespace internal::tflite

Target tflite_target(const TfliteCustomOperators& custom) {
  return internal::tflite::runtime_target(custom, /*is_micro=*/false);
}

Target tflite_micro_target(const TfliteCustomOperators& custom) {
  return internal::tflite::runtime_target(custom, /*is_micro=*/true);
}

}  // namespace coco
