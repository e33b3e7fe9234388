// coco as a contestant (see workloads.h), through its public API with every check on.
#ifndef COCO_BENCH_COCO_ADAPTER_H_
#define COCO_BENCH_COCO_ADAPTER_H_

#include <memory>
#include <string>
#include <string_view>
#include <utility>

#include "bench/workloads.h"
#include "coco/ir/ir.h"
#include "coco/ir/text/parser.h"

namespace coco::bench {

inline Type image_type() { return Type(DType::kF32, {1, 8, 16, 16}); }

inline Conv2D::Attributes conv_attributes() {
  Conv2D::Attributes attributes;
  attributes.padding = Padding2D::all(1);
  return attributes;
}

inline AvgPool2D::Attributes pool_attributes() {
  AvgPool2D::Attributes attributes;
  attributes.window = {3, 3};
  attributes.padding = Padding2D::all(1);
  return attributes;
}

inline std::unique_ptr<Graph> graph_with_inputs(const Shape& image = {1, 8, 16, 16},
                                                const Shape& weight = {8, 8, 3, 3}) {
  auto graph = std::make_unique<Graph>();
  graph->add_input("image", Type(DType::kF32, image));
  graph->add_input("weight", Type(DType::kF32, weight));
  graph->add_input("bias", Type(DType::kF32, {8}));
  return graph;
}

class Coco {
 public:
  using Op = coco::Op*;
  using Value = coco::Value*;

  Coco() : graph_(graph_with_inputs()) {}
  explicit Coco(std::unique_ptr<Graph> graph) : graph_(std::move(graph)) {}
  Coco(const Coco& other) : graph_(other.graph_->clone()) {}

  template <Kind K>
  Op append(Value x) {
    Op op = create<K>(x);
    body_->append(op);
    return op;
  }
  template <Kind K>
  Op insert_before(Op position, Value x) {
    Op op = create<K>(x);
    body_->insert_before(position, op);
    return op;
  }
  template <Kind K>
  Op append_plain(Value x) {
    if (K == Kind::kConv) return builder_.create<Conv2D>({x, weight_, bias_}, conv_attributes());
    if (K == Kind::kPool) return builder_.create<AvgPool2D>({x}, pool_attributes());
    return builder_.create<ReLU>({x});
  }
  template <Kind K>
  Op append_named(Value x, std::string_view name) {
    builder_.set_location(Location(absl::string_view(name.data(), name.size())));
    return append_plain<K>(x);
  }
  static std::string_view name_of(Op op) {
    const auto places = op->location().places();
    return places.size() == 1 ? places[0].name : std::string_view();
  }
  static void replace_uses(Op from, Op to) { from->result()->replace_all_uses_with(to->result()); }
  void erase(Op op) { ops_.erase(op); }
  void set_output(Value x) { graph_->add_output("output", x); }
  bool verify() const { return coco::verify(*graph_).ok(); }
  std::string print() const { return to_string(*graph_); }
  static std::unique_ptr<Coco> parse(const std::string& text) {
    absl::StatusOr<std::unique_ptr<Graph>> graph = parse_graph(text);
    return graph.ok() ? std::make_unique<Coco>(*std::move(graph)) : nullptr;
  }

  Graph& graph() const { return *graph_; }
  Value input() const { return graph_->input(0); }
  Value weight() const { return weight_; }
  Value output() const { return graph_->output(0); }
  static Value result(Op op) { return op->result(); }
  static Value first_operand(Op op) { return op->operand(0); }
  template <Kind K>
  static bool is(Op op) {
    return K == Kind::kConv   ? isa<Conv2D>(op)
           : K == Kind::kPool ? isa<AvgPool2D>(op)
                              : isa<ReLU>(op);
  }
  template <class F>
  void for_each_op(F f) const {
    for (Op op : body_->ops()) f(op);
  }
  template <class F>
  static void for_each_operand(Op op, F f) {
    for (Value value : op->operands()) f(value);
  }

 private:
  template <Kind K>
  Op create(Value x) {
    if constexpr (K == Kind::kConv) return ops_.create<Conv2D>({x, weight_, bias_}, conv_, type_);
    if constexpr (K == Kind::kPool) return ops_.create<AvgPool2D>({x}, pool_, type_);
    if constexpr (K == Kind::kRelu) return ops_.create<ReLU>({x}, relu_, type_);
  }

  std::unique_ptr<Graph> graph_;
  OpManager& ops_ = graph_->manager();
  Block* body_ = graph_->body();
  Value weight_ = graph_->input(1);
  Value bias_ = graph_->input(2);
  Prepared<Type> type_ = ops_.prepare(image_type());
  Prepared<Conv2D> conv_ = ops_.prepare<Conv2D>(conv_attributes());
  Prepared<AvgPool2D> pool_ = ops_.prepare<AvgPool2D>(pool_attributes());
  Prepared<ReLU> relu_ = ops_.prepare<ReLU>();
  Builder builder_{*graph_};
};

// Each is in a file of its own.
void register_modules();
void register_passes();
void register_formats();
void register_growth();

}  // namespace coco::bench

#endif  // COCO_BENCH_COCO_ADAPTER_H_
