// The floor: a bare slab pool with intrusive use lists. It has no parents, locations or checks, so
// it shows what touching the memory of an op costs.

#include <array>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <new>
#include <vector>

#include "bench/growth_workloads.h"
#include "bench/workloads.h"

namespace coco::bench {
namespace {

struct Node;

struct Use {
  void link(Node* to);
  void unlink() const {
    *back = next;
    if (next != nullptr) next->back = back;
  }

  Node* value;
  Use* next;
  Use** back;  // The pointer that points here.
};

// An op and its one result. Its operands follow it in memory.
struct Node {
  Use* operands() { return reinterpret_cast<Use*>(this + 1); }

  Node* prev;
  Node* next;
  Use* uses;
  std::uint32_t type;  // An index, as if interned beforehand. So is `attributes`.
  std::uint32_t attributes;
  std::uint32_t num_operands;
  Kind kind;
};

void Use::link(Node* to) {
  value = to;
  next = to->uses;
  back = &to->uses;
  if (next != nullptr) next->back = &next;
  to->uses = this;
}

// Storage for nodes with `Operands` operands.
template <std::size_t Operands>
class Pool {
 public:
  void* take() {
    if (free_ != nullptr) {
      Node* node = free_;
      free_ = node->next;
      return node;
    }
    if (unused_ == end_) grow();
    return unused_++;
  }

  void release(Node* node) {
    node->next = free_;
    free_ = node;
  }

 private:
  struct Slot {
    Node node;
    std::array<Use, Operands> operands;
  };
  using Slab = std::array<Slot, 256>;

  void grow() {
    // Not make_unique, which would zero the slab.
    slabs_.push_back(std::unique_ptr<Slab>(new Slab));
    unused_ = slabs_.back()->data();
    end_ = unused_ + slabs_.back()->size();
  }

  Node* free_ = nullptr;
  Slot* unused_ = nullptr;
  Slot* end_ = nullptr;
  std::vector<std::unique_ptr<Slab>> slabs_;
};

class Floor {
 public:
  using Op = Node*;
  using Value = Node*;

  Floor() { ends_.prev = ends_.next = &ends_; }
  // Only for chains, in which each op reads the one before, so no map is needed.
  Floor(const Floor& other) : Floor() {
    Value x = input();
    other.for_each_op([&](Op op) {
      x = op->kind == Kind::kConv   ? append<Kind::kConv>(x)
          : op->kind == Kind::kPool ? append<Kind::kPool>(x)
                                    : append<Kind::kRelu>(x);
    });
    set_output(x);
  }
  Floor& operator=(const Floor&) = delete;

  template <Kind K>
  Op append(Value x) {
    return insert_before<K>(&ends_, x);
  }

  template <Kind K>
  Op insert_before(Op position, Value x) {
    constexpr bool kIsConv = K == Kind::kConv;
    Op op = new (kIsConv ? ternary_.take() : unary_.take()) Node{
        position->prev, position, nullptr, 0, static_cast<std::uint32_t>(K), kIsConv ? 3 : 1, K};
    op->prev->next = op;
    position->prev = op;
    op->operands()[0].link(x);
    if constexpr (kIsConv) {
      op->operands()[1].link(&weight_);
      op->operands()[2].link(&bias_);
    }
    return op;
  }

  static void replace_uses(Op from, Op to) {
    while (Use* use = from->uses) {
      use->unlink();
      use->link(to);
    }
  }

  void erase(Op op) {
    op->prev->next = op->next;
    op->next->prev = op->prev;
    op->operands()[0].unlink();
    if (op->kind == Kind::kConv) {
      op->operands()[1].unlink();
      op->operands()[2].unlink();
      ternary_.release(op);
    } else {
      unary_.release(op);
    }
  }

  void set_output(Value x) { output_.link(x); }

  Value input() const { return &input_; }
  Value weight() const { return &weight_; }
  Value output() const { return output_.value; }
  static Value result(Op op) { return op; }
  static Value first_operand(Op op) { return op->operands()[0].value; }

  template <Kind K>
  static bool is(Op op) {
    return op->kind == K;
  }

  template <class F>
  void for_each_op(F f) const {
    for (Op op = ends_.next; op != &ends_; op = op->next) f(op);
  }

  template <class F>
  static void for_each_operand(Op op, F f) {
    for (std::uint32_t i = 0; i < op->num_operands; ++i) f(op->operands()[i].value);
  }

 private:
  Pool<1> unary_;
  Pool<3> ternary_;
  Node ends_{};  // Closes the ring of ops.
  mutable Node input_{};
  mutable Node weight_{};
  Node bias_{};
  Use output_{};
};

// What the growth of coco's stages is held against.
class Build {
 public:
  explicit Build(std::size_t cycles) : cycles_(cycles) {}
  void run() { append_chain(graph_, cycles_); }
  void check(benchmark::State& state) const { require_chain(state, graph_, cycles_); }

 private:
  std::size_t cycles_;
  Floor graph_;
};

}  // namespace
}  // namespace coco::bench

int main(int argc, char** argv) {
  coco::bench::register_basic<coco::bench::Floor>("floor");
  coco::bench::register_clone<coco::bench::Floor>("floor");
  coco::bench::register_stage<coco::bench::Build>("floor", "build");
  return coco::bench::run(argc, argv);
}
