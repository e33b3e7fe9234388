// Recursion would overflow the stack here, and quadratic time would never finish.
#include <memory>

#include "coco/ir/graph/builder.h"
#include "coco/ir/graph/opaque.h"
#include "coco/ir/graph/printer.h"
#include "coco/ir/graph/verifier.h"
#include "coco/ir/ops/activation.h"
#include "coco/ir/ops/elementwise.h"
#include "coco/test/support/small_stack.h"
#include "coco/test/support/status.h"
#include "coco/test/support/types.h"

namespace coco::test {
namespace {

constexpr size_t kMillion = 1'000'000;

std::unique_ptr<Graph> verified_clone(const Graph& graph) {
  EXPECT_OK(verify(graph));
  std::unique_ptr<Graph> copy = graph.clone();
  EXPECT_EQ(copy->manager().size(), kMillion);
  EXPECT_OK(verify(*copy));
  EXPECT_OK(copy->manager().audit().links);
  return copy;
}

TEST(Scale, AChainOfAMillionOps) {
  on_small_stack([] {
    Graph graph;
    Builder builder(graph);
    Value* x = graph.add_input("x", type("f32[N,8]"));
    for (size_t i = 0; i < kMillion; ++i) x = builder.apply<ReLU>({x});
    EXPECT_OK(infer_types(*verified_clone(graph)));

    graph.body()->detach(x->producer());
    graph.manager().destroy_all(x->producer());
    EXPECT_EQ(graph.manager().size(), 0U);
  });
}

TEST(Scale, AValueWithAMillionUsers) {
  on_small_stack([] {
    Graph graph;
    Builder builder(graph);
    Value* x = graph.add_input("x", type("f32[N,8]"));
    Value* y = graph.add_input("y", x->type());
    for (size_t i = 0; i < kMillion; ++i) builder.apply<ReLU>({x});
    EXPECT_EQ(verified_clone(graph)->input(0)->uses().size(), kMillion);

    x->replace_all_uses_with(y);
    EXPECT_EQ(y->uses().size(), kMillion);
    for (Op* op : graph.body()->ops()) graph.manager().erase(op);
    EXPECT_FALSE(y->has_uses());
  });
}

TEST(Scale, BlocksNestedFarPastTheLimit) {
  on_small_stack([] {
    Graph graph;
    Op* outermost = graph.manager().create<Opaque>();
    for (int depth = 0; depth < 20'000; ++depth) {
      Op* holder = graph.manager().create<Opaque>();
      holder->add_block()->append(outermost);
      outermost = holder;
    }
    graph.body()->append(outermost);
    EXPECT_THAT(verify(*graph.clone()), FailsWith("nested more than 64 deep"));
    EXPECT_TRUE(absl::StrContains(to_string(graph), "{...}"));
    graph.manager().erase(outermost);
    EXPECT_EQ(graph.manager().size(), 0U);
  });
}

TEST(Scale, AChainOfViewsOfATensor) {
  on_small_stack([] {
    for (Tensor view : {ints({1}), *Tensor::borrow(DType::kI64, {0}, {})}) {
      const char* data = view.bytes().data();
      for (int i = 0; i < 20'000; ++i) view = *view.reshape(view.shape());
      EXPECT_EQ(static_cast<const void*>(view.bytes().data()), data);
    }
  });
}

}  // namespace
}  // namespace coco::test
