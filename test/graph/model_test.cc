// Plays random edits on a graph and on a model made of vectors, and compares the two.
#include <algorithm>
#include <map>
#include <memory>
#include <random>
#include <string>
#include <vector>

#include "coco/ir/graph/graph.h"
#include "coco/ir/graph/opaque.h"
#include "coco/ir/ops/activation.h"
#include "coco/ir/ops/elementwise.h"
#include "coco/test/support/status.h"

namespace coco::test {
namespace {

constexpr int kNone = -1;
constexpr int kBody = -2;

// Ops have numbers, and an op's result and its block go by the same number.
struct ModelOp {
  std::vector<int> operands;
  bool has_block;
  int parent = kNone;
};

class Game {
 public:
  void step() {
    const int id = any_op();
    const size_t move = below(100);
    if (id == kNone || (move < 25 && model_.size() < 30)) return create();
    if (move < 35) return set_operand(id);
    if (move < 40) return replace_uses(id);
    if (move < 62) return place(id);
    if (move < 68) return detach(id);
    if (move < 99) return destroy(id);
    clone();
  }

  void compare() {
    const Audit audit = graph_->manager().audit();
    ASSERT_OK(audit.links);
    ASSERT_EQ(graph_->manager().size(), model_.size());
    size_t detached = 0;
    size_t operands = 0;
    size_t uses = 0;
    for (const auto& [id, expected] : model_) {
      detached += expected.parent == kNone ? 1 : 0;
      ASSERT_EQ(op(id)->parent(), block(expected.parent));
      ASSERT_EQ(op(id)->num_operands(), expected.operands.size());
      for (size_t i = 0; i < expected.operands.size(); ++i) {
        ASSERT_EQ(op(id)->operand(i), value(expected.operands[i]));
        operands += expected.operands[i] == kNone ? 0 : 1;
      }
      for (Use* use : value(id)->uses()) {
        ASSERT_EQ(use->user()->operand(use->index()), value(id));
        ++uses;
      }
    }
    ASSERT_EQ(audit.detached.size(), detached);
    ASSERT_EQ(uses, operands);
    for (const auto& [holder, order] : orders_) {
      Op* next = block(holder)->front();
      for (const int id : order) ASSERT_EQ(std::exchange(next, op(id)->next()), op(id));
      ASSERT_EQ(next, nullptr);
    }
  }

  int destroyed = 0;
  int refused = 0;

 private:
  size_t below(size_t bound) { return random_() % bound; }
  int any_op() {
    return model_.empty() ? kNone : std::next(model_.begin(), below(model_.size()))->first;
  }
  int any_operand() { return below(3) == 0 ? kNone : any_op(); }

  Op* op(int id) { return ops_.at(id); }
  Value* value(int id) { return id == kNone ? nullptr : op(id)->result(); }
  Block* block(int id) {
    return id == kNone ? nullptr : id == kBody ? graph_->body() : op(id)->block(0);
  }
  bool is_within(int id, int root) {
    while (id >= 0 && id != root) id = model_.at(id).parent;
    return id == root;
  }

  // The op's number is kept in its type, because a name would take it off the fast paths.
  void create() {
    const size_t kind = below(4);
    ModelOp made{std::vector<int>(kind < 2 ? kind + 1 : below(6)), kind == 3};
    std::vector<Value*> values;
    values.reserve(made.operands.size());
    for (int& operand : made.operands) values.push_back(value(operand = any_operand()));

    const int id = next_id_++;
    const Type type(DType::kF32, {id});
    OpManager& ops = graph_->manager();
    ops_[id] = kind == 0   ? static_cast<Op*>(ops.create<ReLU>(values, {}, type))
               : kind == 1 ? static_cast<Op*>(ops.create<Add>(values, {}, type))
                           : ops.create<Opaque>(values, {}, type);
    if (below(4) == 0) op(id)->set_name("named");
    if (made.has_block) {
      op(id)->add_block();
      orders_[id] = {};
    }
    model_[id] = made;
  }

  void set_operand(int id) {
    std::vector<int>& operands = model_[id].operands;
    if (operands.empty()) return;
    const size_t index = below(operands.size());
    operands[index] = any_operand();
    op(id)->set_operand(index, value(operands[index]));
  }

  void replace_uses(int id) {
    const int replacement = any_op();
    value(id)->replace_all_uses_with(value(replacement));
    for (auto& [user, entry] : model_) {
      std::replace(entry.operands.begin(), entry.operands.end(), id, replacement);
    }
  }

  void leave_order(int id) {
    const int parent = std::exchange(model_[id].parent, kNone);
    if (parent == kNone) return;
    std::vector<int>& order = orders_[parent];
    order.erase(std::find(order.begin(), order.end(), id));
  }

  void place(int id) {
    const int holder = std::next(orders_.begin(), below(orders_.size()))->first;
    if (is_within(holder, id)) return;
    const bool moves = model_[id].parent != kNone;
    leave_order(id);
    std::vector<int>& order = orders_[holder];
    const size_t index = below(order.size() + 1);
    Block* to = block(holder);
    if (index == order.size()) {
      moves ? to->move_to_end(op(id)) : to->append(op(id));
    } else if (index == 0 && !moves) {
      to->prepend(op(id));
    } else if (index == 0 || below(2) == 0) {
      Op* next = op(order[index]);
      moves ? to->move_before(next, op(id)) : to->insert_before(next, op(id));
    } else {
      Op* previous = op(order[index - 1]);
      moves ? to->move_after(previous, op(id)) : to->insert_after(previous, op(id));
    }
    order.insert(order.begin() + index, id);
    model_[id].parent = holder;
  }

  void detach(int id) {
    if (model_[id].parent != kNone) block(model_[id].parent)->detach(op(id));
    leave_order(id);
  }

  void destroy(int id) {
    std::vector<int> dying;
    bool is_used = false;
    for (const auto& [user, entry] : model_) {
      if (is_within(user, id)) dying.push_back(user);
      for (const int operand : entry.operands) {
        is_used |= operand == id || (is_within(operand, id) && !is_within(user, id));
      }
    }
    OpManager& ops = graph_->manager();
    const Handle<Op> handle = ops.handle(op(id));
    const bool is_attached = model_[id].parent != kNone;
    if (is_used || is_attached) {
      ASSERT_FALSE(ops.try_destroy(op(id)).ok());
      ++refused;
      if (is_used) return;
    }
    is_attached ? ops.erase(op(id)) : ops.destroy(op(id));
    ASSERT_EQ(ops.get(handle), nullptr);
    ++destroyed;
    leave_order(id);
    for (const int gone : dying) {
      model_.erase(gone);
      orders_.erase(gone);
      ops_.erase(gone);
    }
  }

  // The game goes on in the copy.
  void clone() {
    graph_ = graph_->clone();
    ops_.clear();
    for (Op* copy : graph_->manager()) ops_[copy->result()->type().shape()[0].value()] = copy;
    ASSERT_EQ(ops_.size(), model_.size());
  }

  std::mt19937 random_{1};  // NOLINT(*-random-generator-seed)
  int next_id_ = 0;
  std::map<int, ModelOp> model_;
  std::map<int, std::vector<int>> orders_ = {{kBody, {}}};
  std::unique_ptr<Graph> graph_ = std::make_unique<Graph>();
  std::map<int, Op*> ops_;
};

TEST(Model, AgreesWithTheGraphAfterEachOf100000Edits) {
  Game game;
  for (int step = 0; step < 100'000; ++step) {
    game.step();
    game.compare();
    ASSERT_FALSE(HasFailure()) << "at step " << step;
  }
  // The game did not get stuck.
  EXPECT_GT(game.destroyed, 5000);
  EXPECT_GT(game.refused, 5000);
}

}  // namespace
}  // namespace coco::test
