#include "random_graphs.h"

#include <algorithm>
#include <vector>

#include "coco/ir/graph/inference.h"
#include "coco/ir/graph/verifier.h"
#include "coco/ir/ir.h"

namespace coco::test {
namespace {

class BlockFiller {
 public:
  BlockFiller(std::mt19937& engine, Block* block, std::vector<Value*> visible, int depth_left)
      : engine_(engine),
        block_(block),
        builder_(block),
        pool_(std::move(visible)),
        depth_left_(depth_left) {}

  void add_ops(int count) {
    for (; count > 0; --count) add_op();
    COCO_CHECK(builder_.status().ok(), "random_graph", builder_.status().message());
  }

  // Mostly a recent one.
  Value* any() {
    return pool_[pool_.size() - 1 -
                 below(below(2) == 0 ? pool_.size() : std::min<size_t>(pool_.size(), 3))];
  }
  Value* any_like(Value* model) {
    for (int tries = 0; tries < 8; ++tries) {
      if (Value* other = any(); other->type() == model->type()) return other;
    }
    return model;
  }

 private:
  size_t below(size_t limit) { return engine_() % limit; }
  Value* integers(const std::vector<int64_t>& list) {
    return builder_.constant(Tensor::of<int64_t>({static_cast<int64_t>(list.size())}, list));
  }
  Value* is_positive(Value* x) {
    Value* sum = builder_.apply<ReduceSum>({x}, {/*keepdims=*/false});
    return builder_.apply<Greater>({sum, builder_.constant(Tensor::scalar(0.0F))});
  }

  void add_op() {
    Value* x = any();
    const int64_t rows = x->type().shape()[0].value();
    switch (below(depth_left_ > 0 ? 12 : 10)) {
      case 0:
        return pool_.push_back(builder_.apply<Sin>({x}));
      case 1:
        return pool_.push_back(builder_.apply<Sub>({x, any_like(x)}));
      case 2:
        return pool_.push_back(builder_.apply<Identity>({x}));
      case 3: {
        Value* flat = builder_.apply<Reshape>({x, integers({-1})});
        if (below(2) == 0) flat = builder_.apply<Cos>({flat});
        return pool_.push_back(builder_.apply<Reshape>({flat, integers({-1, 4})}));
      }
      case 4:
        return pool_.push_back(builder_.apply<ReduceMean>({x, integers({0})}));
      case 5: {
        Value* row = builder_.apply<ReduceMax>({any(), integers({0})});
        return pool_.push_back(builder_.apply<Add>({row, x}));
      }
      case 6:
        return pool_.push_back(rows > 8 ? x : builder_.apply<Concat>({x, any(), x}));
      case 7: {
        if (rows == 1) return pool_.push_back(builder_.apply<Tile>({x, integers({5, 1})}));
        Op* split = builder_.create<Split>({x, integers({1, rows - 1})});
        return pool_.push_back(split->result(below(2)));
      }
      case 8:
        return pool_.push_back(builder_.apply<Softmax>({x}));
      case 9: {
        Value* weight = builder_.constant(Tensor::of<float>({1, 4}, {1, -2, 3, -4}));
        return pool_.push_back(below(2) == 0 ? weight : builder_.apply<Identity>({weight}));
      }
      case 10:
        return add_if(x);
      default:
        return add_loop(x);
    }
  }

  void finish(Op* op) {
    block_->append(op);
    COCO_CHECK(infer_types(op).ok(), "random_graph", "a block does not suit its op");
    pool_.insert(pool_.end(), op->results().begin(), op->results().end());
  }

  void add_if(Value* x) {
    Op* op = block_->manager().create<If>({is_positive(any())});
    for (Block* branch : op->blocks()) {
      BlockFiller inner(engine_, branch, pool_, depth_left_ - 1);
      inner.add_ops(static_cast<int>(below(5)));
      branch->add_output(inner.any_like(x));
    }
    finish(op);
  }

  // It carries two values of one type, so that it may swap them.
  void add_loop(Value* x) {
    Value* count = builder_.constant(Tensor::scalar(static_cast<int64_t>(below(4))));
    Op* op = block_->manager().create<Loop>({count, nullptr, x, any_like(x)});
    Block* body = op->block(0);
    body->add_argument(Type(DType::kI64, {}));
    body->add_output(body->add_argument(Type(DType::kBool, {})));
    std::vector<Value*> visible = pool_;
    for (int i = 0; i < 2; ++i) visible.push_back(body->add_argument(x->type()));
    BlockFiller inner(engine_, body, visible, depth_left_ - 1);
    inner.add_ops(static_cast<int>(below(6)));
    for (int i = 0; i < 2; ++i) body->add_output(inner.any_like(x));
    finish(op);
  }

  std::mt19937& engine_;
  Block* block_;
  Builder builder_;
  std::vector<Value*> pool_;
  int depth_left_;
};

}  // namespace

std::unique_ptr<Graph> random_graph(std::mt19937& engine, int ops, bool has_blocks) {
  auto graph = std::make_unique<Graph>();
  BlockFiller filler(
      engine, graph->body(),
      {graph->add_input("x", {DType::kF32, {2, 4}}), graph->add_input("y", {DType::kF32, {3, 4}})},
      has_blocks ? 2 : 0);
  filler.add_ops(ops);
  for (const char* name : {"a", "b"}) graph->add_output(name, filler.any());
  COCO_CHECK(verify(*graph).ok(), "random_graph", verify(*graph).message());
  return graph;
}

MemoryRules random_rules(std::mt19937& engine) {
  MemoryRules rules;
  rules.alignment = int64_t{1} << engine() % 7;
  if (engine() % 4 == 0) rules.is_view = nullptr;
  if (engine() % 4 == 0) rules.runs_in_place = nullptr;
  if (engine() % 2 == 0)
    rules.scratch_bytes = [](const Op* op) {
      return isa<Softmax, Sub, Identity, Loop>(op) ? 20 : 0;
    };
  rules.keeps_inputs = engine() % 4 == 0;
  return rules;
}

}  // namespace coco::test
