// coco's side of pass_workloads.h.
#include <algorithm>

#include "bench/coco/adapter.h"
#include "bench/pass_workloads.h"
#include "coco/ir/passes/passes.h"

namespace coco::bench {
namespace {

bool relu_to_sigmoid(const ReLU* relu, Rewriter& rewriter) {
  return rewriter.replace_with(rewriter.apply<Sigmoid>({relu->operand(0)}));
}

class Passes {
 public:
  using Contestant = Coco;

  bool rewrite(const Coco& graph) const {
    PassOptions options;
    options.allow_lossy = true;
    PassContext context(options);
    return apply_rules(graph.graph(), {rule_}, context).ok();
  }
  bool cse(const Coco& graph) const { return run("cse", graph); }
  bool dce(const Coco& graph) const { return run("dce", graph); }
  static bool is_sigmoid(const Op* op) { return isa<Sigmoid>(op); }

 private:
  // The pass alone: PassManager::run would verify before and after, as MLIR's does.
  bool run(absl::string_view name, const Coco& graph) const {
    const auto pass = std::find_if(manager_.passes().begin(), manager_.passes().end(),
                                   [&](const Pass& each) { return each.name == name; });
    PassContext context;
    return pass != manager_.passes().end() && pass->run(graph.graph(), context).ok();
  }

  Rule rule_ = Rule::of("relu-to-sigmoid", Contract::kLossy, relu_to_sigmoid);
  PassManager manager_ = builtin_passes();
};

}  // namespace

void register_passes() { register_pass_workloads<Passes>("coco"); }

}  // namespace coco::bench
