// A fusion into an op of your own, with its kernel, run in checked mode beside coco's passes.
#include <algorithm>
#include <iostream>
#include <memory>

#include "coco/ir/cpu/cpu.h"
#include "coco/ir/ir.h"
#include "coco/ir/passes/passes.h"

// max(a + b, 0), for two tensors of one type.
struct AddReLU : coco::OpOf<AddReLU> {
  static constexpr char kName[] = "acme.AddReLU";
  static constexpr char kOperands[] = "a, b";
  static constexpr coco::Traits kTraits = coco::kPure;

  static absl::StatusOr<coco::Type> infer(const coco::TypeContext& context) {
    COCO_RETURN_IF_ERROR(context.dtype({coco::DType::kF32}).status());
    if (context.type(1) != context.type(0)) return context.mismatch(1, "the type of a");
    return context.type(0);
  }
};

namespace {

absl::Status add_relu_kernel(coco::KernelContext& context) {
  const auto a = context.input(0).values<float>();
  const auto b = context.input(1).values<float>();
  COCO_ASSIGN_OR_RETURN(float* result, context.allocate<float>());
  for (size_t i = 0; i < a.size(); ++i) result[i] = std::max(a[i] + b[i], 0.0F);
  return absl::OkStatus();
}

// The pattern by itself refuses an Add that has another user or is an output.
bool fuse(const coco::ReLU* /*root*/, coco::Rewriter& rewriter) {
  using coco::match::any;
  using coco::match::op;
  const coco::Value* a = nullptr;
  const coco::Value* b = nullptr;
  if (!rewriter.matches(op<coco::ReLU>(op<coco::Add>(any(a), any(b))))) return false;
  if (a->type() != b->type() || a->type().dtype() != coco::DType::kF32) {
    return rewriter.decline("the sum broadcasts, or is not of f32");
  }
  return rewriter.replace_with(rewriter.apply<AddReLU>({a, b}));
}

}  // namespace

int main() {
  coco::Graph graph("residual");
  coco::Builder builder(graph);
  coco::Value* x = graph.add_input("x", {coco::DType::kF32, {coco::Dim::symbol("N"), 16}});
  builder.set_location(coco::Location("skip"));
  coco::Value* sum = builder.apply<coco::Add>({x, builder.apply<coco::Tanh>({x})});
  builder.set_location(coco::Location("activation"));
  graph.add_output("y", builder.apply<coco::ReLU>({sum}));

  coco::PassManager passes = coco::builtin_passes();
  passes.add(
      coco::Pass::of_rules("acme", {coco::Rule::of("add-relu", coco::Contract::kRounding, fuse)}));
  coco::PassOptions options;
  options.backend =
      std::make_shared<coco::Backend>(coco::cpu::backend().add<AddReLU>(add_relu_kernel));
  options.check = true;

  const absl::StatusOr<coco::PassReport> report = passes.run(graph, "default,acme", options);
  if (!report.ok()) {
    std::cerr << report.status().message() << '\n';
    return 1;
  }
  for (const coco::Mismatch& mismatch : report->mismatches) {
    std::cerr << mismatch.diagnostic.to_string() << '\n' << coco::to_string(*mismatch.reproducer);
  }
  const coco::Tally& fused = report->passes.back();
  std::cout << coco::to_string(graph) << fused.changes << " fused, " << fused.checked
            << " checked\n";
  return fused.checked == 1 ? 0 : 1;
}
