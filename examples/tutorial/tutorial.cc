// The compiler that docs/tutorial.md builds, for a made-up chip.
#include <iostream>
#include <memory>
#include <string>
#include <vector>

#include "coco/ir/compare/diff.h"
#include "coco/ir/compare/random_inputs.h"
#include "coco/ir/cpu/cpu.h"
#include "coco/ir/ir.h"
#include "coco/ir/lower/integer_rules.h"
#include "coco/ir/lower/linear_rules.h"
#include "coco/ir/lower/lower.h"
#include "coco/ir/memory/plan.h"
#include "coco/ir/onnx/import.h"
#include "coco/ir/ops/integer.h"
#include "coco/ir/passes/passes.h"
#include "coco/ir/quant/quantize.h"

namespace {

using GraphPtr = std::unique_ptr<coco::Graph>;

absl::StatusOr<GraphPtr> load(const std::string& path) {
  COCO_ASSIGN_OR_RETURN(const coco::Module module, coco::load_onnx(path));
  COCO_ASSIGN_OR_RETURN(GraphPtr graph, module.freeze("forward"));
  COCO_RETURN_IF_ERROR(coco::bind_symbols(*graph, {{"N", 1}}));
  return graph;
}

void show(const coco::Graph& graph) {
  for (const coco::Op* op : graph.body()->ops()) {
    if (coco::isa<coco::Constant>(op)) continue;
    std::cout << op->kind().short_name() << ": " << op->result()->type().to_string() << '\n';
  }
}

struct SiLU : coco::OpOf<SiLU> {
  static constexpr char kName[] = "acme.SiLU";
  static constexpr char kOperands[] = "x";
  static constexpr coco::Traits kTraits = coco::kPure | coco::kElementwise;

  static absl::StatusOr<coco::Type> infer(const coco::TypeContext& context) {
    COCO_RETURN_IF_ERROR(context.dtype(coco::kFloatTypes).status());
    return context.type(0);
  }
  static std::vector<coco::Value*> expand(coco::Builder& builder, coco::Operands operands) {
    coco::Value* x = operands[0];
    return {builder.apply<coco::Mul>({x, builder.apply<coco::Sigmoid>({x})})};
  }
};

bool fuse_silu(const coco::Mul* mul, coco::Rewriter& rewriter) {
  const coco::Value* x = mul->operand(0);
  const auto* sigmoid = rewriter.producer<coco::Sigmoid>(mul->operand(1));
  if (!sigmoid) return false;
  if (sigmoid->operand(0) != x) return rewriter.decline("the Sigmoid reads another value");
  return rewriter.replace_with(rewriter.apply<SiLU>({x}));
}

coco::PassOptions checked() {
  coco::PassOptions options;
  options.backend = std::make_shared<coco::Backend>(coco::cpu::backend());
  options.check = true;
  return options;
}

absl::Status optimize(coco::Graph& graph, const coco::Rule& rule) {
  coco::PassManager passes = coco::builtin_passes();
  passes.add(coco::Pass::of_rules("acme", {rule}));
  COCO_ASSIGN_OR_RETURN(const coco::PassReport report,
                        passes.run(graph, "default,acme", checked()));
  if (report.mismatches.empty()) return absl::OkStatus();
  return coco::error(report.mismatches[0].diagnostic.to_string());
}

bool fuse_carelessly(const coco::Mul* mul, coco::Rewriter& rewriter) {
  if (!rewriter.producer<coco::Sigmoid>(mul->operand(1))) return false;
  return rewriter.replace_with(rewriter.apply<SiLU>({mul->operand(0)}));
}

using Conv = coco::ChannelsLast<coco::Conv2D>;

coco::Target float_chip() {
  coco::Target chip("chip");
  chip.accept<Conv>({coco::limit::max_window(3)})
      .accept<coco::Linear, coco::ReduceMean, coco::Mul, coco::Sigmoid, SiLU>()
      .accept<coco::Reshape, coco::Transpose>()
      .require(coco::limit::static_shapes())
      .prefer_channels_last();
  coco::add_linear_rules(chip);
  return chip;
}

absl::StatusOr<GraphPtr> quantize(const coco::Graph& graph) {
  coco::QuantizeOptions options;
  options.backend = checked().backend;
  options.data.size = 64;
  options.data.sample = [&](size_t index) { return coco::random_inputs(graph, {index}); };
  return coco::quantize(graph, options);
}

coco::Target integer_chip() {
  coco::Target chip = float_chip();
  chip.accept_kinds(coco::IntegerForm::is_declared_by).accept<coco::DequantizeLinear>();
  coco::add_integer_rules(chip, [](const coco::AnyAttributes& /*float_op*/, coco::DType operand) {
    return operand == coco::DType::kF32 ? coco::IntegerRounding::kAwayFromZero
                                        : coco::IntegerRounding::kTwice;
  });
  return chip;
}

absl::Status compare(const coco::Graph& original, const coco::Graph& compiled) {
  COCO_ASSIGN_OR_RETURN(const auto inputs, coco::random_inputs(original, {/*seed=*/1000}));
  coco::DiffOptions options;
  options.tolerance = 0.05;
  COCO_ASSIGN_OR_RETURN(
      const coco::Diff diff,
      coco::diff_graphs(original, compiled, coco::cpu::backend(), inputs, options));
  if (!diff.agrees()) return coco::error(diff.to_string());
  std::cout << "The outputs agree to within 5%.\n";
  return absl::OkStatus();
}

void emit(const coco::Graph& graph, const coco::MemoryPlan& plan) {
  std::cout << "arena " << plan.arena_bytes << '\n';
  for (const coco::Op* op : graph.body()->ops()) {
    if (coco::isa<coco::Constant>(op)) continue;
    std::cout << op->kind().short_name() << " @" << plan.at(op->result()).offset;
    for (const coco::Value* operand : op->operands()) {
      if (!operand) continue;
      if (const coco::Tensor* constant = coco::constant_of(operand)) {
        std::cout << ", " << constant->type().to_string();
      } else {
        std::cout << ", @" << plan.at(operand).offset;
      }
    }
    std::cout << '\n';
  }
}

absl::Status compile(const std::string& path) {
  COCO_ASSIGN_OR_RETURN(const GraphPtr original, load(path));
  show(*original);

  std::cout << "\nFused:\n";
  const GraphPtr graph = original->clone();
  const auto rule = coco::Rule::of("fuse-silu", coco::Contract::kRounding, fuse_silu);
  COCO_RETURN_IF_ERROR(optimize(*graph, rule));
  show(*graph);

  std::cout << "\nWith a wrong rule:\n";
  const auto wrong = coco::Rule::of("careless", coco::Contract::kRounding, fuse_carelessly);
  std::cout << optimize(*original->clone(), wrong).message() << '\n';

  std::cout << "\nLowered:\n";
  COCO_ASSIGN_OR_RETURN(const GraphPtr floats, coco::lower(*graph, {float_chip()}, {checked()}));
  show(*floats);

  std::cout << "\nQuantised and lowered:\n";
  COCO_ASSIGN_OR_RETURN(const GraphPtr quantized, quantize(*graph));
  COCO_ASSIGN_OR_RETURN(const GraphPtr integers,
                        coco::lower(*quantized, {integer_chip()}, {checked()}));
  show(*integers);
  COCO_RETURN_IF_ERROR(compare(*original, *integers));

  std::cout << "\nThe program:\n";
  COCO_ASSIGN_OR_RETURN(const coco::MemoryPlan plan, coco::plan_memory(*integers));
  emit(*integers, plan);
  return absl::OkStatus();
}

}  // namespace

int main(int argc, char** argv) {
  const absl::Status status =
      argc == 2 ? compile(argv[1]) : coco::error("usage: tutorial MODEL.onnx");
  if (!status.ok()) std::cerr << status.message() << '\n';
  return status.ok() ? 0 : 1;
}
