// The classic manager: each op comes from make_unique, and ordered maps and sets record its owner,
// its parent and its users.

#include <array>
#include <cstddef>
#include <cstdint>
#include <map>
#include <memory>
#include <set>
#include <unordered_map>
#include <utility>

#include "bench/workloads.h"

namespace coco::bench {
namespace {

struct Node;

struct Use {
  void set(Node* to);

  Node* value = nullptr;
};

// An op and its one result.
struct Node {
  Kind kind{};
  std::uint8_t num_operands = 0;
  std::uint32_t type = 0;  // An index, as if interned beforehand. So is `attributes`.
  std::uint32_t attributes = 0;
  Node* prev = this;
  Node* next = this;
  std::array<Use, 3> operands;
  std::set<Use*> uses;
};

void Use::set(Node* to) {
  if (value != nullptr) value->uses.erase(this);
  value = to;
  if (value != nullptr) value->uses.insert(this);
}

class Classic {
 public:
  using Op = Node*;
  using Value = Node*;

  Classic() = default;
  Classic& operator=(const Classic&) = delete;

  Classic(const Classic& other) {
    std::unordered_map<Value, Value> copies = {
        {other.input(), input()}, {other.weight(), weight()}, {other.bias(), bias()}};
    copies.reserve(copies.size() + other.owned_.size());
    other.for_each_op([&](Op op) {
      Op copy = create(op->kind, op->num_operands, block_.get());
      for (std::size_t i = 0; i < op->num_operands; ++i) {
        copy->operands[i].set(copies.at(op->operands[i].value));
      }
      copies.emplace(op, copy);
    });
    set_output(copies.at(other.output()));
  }

  template <Kind K>
  Op append(Value x) {
    return insert_before<K>(block_.get(), x);
  }

  template <Kind K>
  Op insert_before(Op position, Value x) {
    Op op = create(K, K == Kind::kConv ? 3 : 1, position);
    op->operands[0].set(x);
    if constexpr (K == Kind::kConv) {
      op->operands[1].set(weight());
      op->operands[2].set(bias());
    }
    return op;
  }

  static void replace_uses(Op from, Op to) {
    for (Use* use : from->uses) use->value = to;
    to->uses.merge(from->uses);
  }

  void erase(Op op) {
    op->prev->next = op->next;
    op->next->prev = op->prev;
    for (Use& use : op->operands) use.set(nullptr);
    parents_.erase(op);
    owned_.erase(op);
  }

  void set_output(Value x) { output_.set(x); }

  Value input() const { return input_.get(); }
  Value weight() const { return weight_.get(); }
  Value output() const { return output_.value; }
  static Value result(Op op) { return op; }
  static Value first_operand(Op op) { return op->operands[0].value; }

  template <Kind K>
  static bool is(Op op) {
    return op->kind == K;
  }

  template <class F>
  void for_each_op(F f) const {
    for (Op op = block_->next; op != block_.get(); op = op->next) f(op);
  }

  template <class F>
  static void for_each_operand(Op op, F f) {
    for (std::size_t i = 0; i < op->num_operands; ++i) f(op->operands[i].value);
  }

 private:
  Value bias() const { return bias_.get(); }

  Op create(Kind kind, std::uint8_t num_operands, Op position) {
    auto node = std::make_unique<Node>();
    Op op = node.get();
    op->kind = kind;
    op->num_operands = num_operands;
    op->attributes = static_cast<std::uint32_t>(kind);
    op->prev = position->prev;
    op->next = position;
    op->prev->next = op;
    position->prev = op;
    owned_.emplace(op, std::move(node));
    parents_.emplace(op, block_.get());
    return op;
  }

  std::map<Op, std::unique_ptr<Node>> owned_;
  std::map<Op, Node*> parents_;
  std::unique_ptr<Node> block_ = std::make_unique<Node>();  // Closes the ring of ops.
  std::unique_ptr<Node> input_ = std::make_unique<Node>();
  std::unique_ptr<Node> weight_ = std::make_unique<Node>();
  std::unique_ptr<Node> bias_ = std::make_unique<Node>();
  Use output_;
};

}  // namespace
}  // namespace coco::bench

int main(int argc, char** argv) {
  coco::bench::register_basic<coco::bench::Classic>("classic");
  coco::bench::register_clone<coco::bench::Classic>("classic");
  return coco::bench::run(argc, argv);
}
