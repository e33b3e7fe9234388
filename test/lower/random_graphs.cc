#include "random_graphs.h"

#include <algorithm>
#include <functional>
#include <iterator>
#include <numeric>
#include <string>
#include <vector>

#include "coco/ir/graph/dead_ops.h"
#include "coco/ir/ir.h"
#include "coco/ir/ops/channels_last.h"
#include "coco/ir/ops/recurrent.h"

namespace coco::test {
namespace {

using Numbers = std::vector<int64_t>;

// It tries ops on random operands, and keeps those that their type rules accept.
class GraphMaker {
 public:
  explicit GraphMaker(std::mt19937& engine) : engine_(engine) {}

  std::unique_ptr<Graph> make() && {
    const int64_t side = pick(3, 4);
    const bool has_open_batch = chance(3);
    Shape shape = {has_open_batch ? 2 : pick(1, 2)};
    for (int64_t axes = chance(5) ? pick(2, 4) : 3; axes > 0; --axes)
      shape.push_back(chance(4) ? pick(2, 6) : side);
    values_.push_back(graph_->add_input("x", {DType::kF32, shape}));
    if (chance(3))
      values_.push_back(
          graph_->add_input("k", {DType::kF32, Shape(shape.begin() + pick(1, 2), shape.end())}));
    for (int64_t left = pick(2, 9), tries = 0; left > 0 && tries < 200; ++tries)
      left -= try_op() ? 1 : 0;
    graph_->add_output("y", values_.back());
    if (chance(2)) graph_->add_output("z", any_value());
    erase_dead_ops(graph_->body());
    if (has_open_batch)
      COCO_CHECK(open_batch().ok(), "random_image_graph", "the graph is not valid");
    return std::move(graph_);
  }

 private:
  int64_t pick(int64_t least, int64_t most) {
    return least + static_cast<int64_t>(engine_() % (most - least + 1));
  }
  // The graph is then sure to suit only a size of 2.
  absl::Status open_batch() {
    Shape shape = graph_->input(0)->type().shape();
    shape[0] = Dim::symbol("N");
    graph_->input(0)->set_type({DType::kF32, shape});
    return infer_types(*graph_);
  }
  bool chance(int64_t one_in) { return pick(1, one_in) == 1; }
  template <class T>
  T one_of(std::initializer_list<T> choices) {
    return choices.begin()[pick(0, static_cast<int64_t>(choices.size()) - 1)];
  }
  Value* any_value() { return values_[pick(0, static_cast<int64_t>(values_.size()) - 1)]; }
  Attribute::List numbers(size_t count, int64_t least, int64_t most) {
    Attribute::List list;
    while (list.size() < count) list.emplace_back(pick(least, most));
    return list;
  }

  Value* integers(const Numbers& list) {
    return builder_.constant(Tensor::of<int64_t>({static_cast<int64_t>(list.size())}, list));
  }
  Value* weight(const Numbers& shape, float offset = 0) {
    std::vector<float> values(
        std::accumulate(shape.begin(), shape.end(), int64_t{1}, std::multiplies<>()));
    for (float& value : values) value = static_cast<float>(pick(-64, 64)) / 100 + offset;
    return builder_.constant(Tensor::of<float>(shape, values));
  }
  Op* add(absl::string_view kind, const std::vector<Value*>& operands,
          const NamedAttributes& attributes = {}) {
    const OpKind* found = ops_.find(kind);
    return found ? builder_.create(*AnyAttributes::from_list(*found, attributes), operands)
                 : nullptr;
  }

  bool try_op() {
    Op* last = graph_->body()->back();
    x_ = chance(3) ? any_value() : values_.back();
    rank_ = static_cast<int64_t>(x_->type().rank());
    builder_ = Builder(*graph_);
    const int64_t family = pick(0, 9);
    Op* op = family < 3   ? window_op()
             : family < 5 ? elementwise_op()
             : family < 6 ? norm_or_product()
                          : axis_op();
    const auto is_usable = [](const Value* y) {
      const Dim count = y->type().num_elements();
      return count.is_static() && count.value() > 0 && count.value() < 4000 && y->type().rank() > 0;
    };
    if (op && builder_.status().ok() &&
        std::all_of(op->results().begin(), op->results().end(), is_usable)) {
      values_.insert(values_.end(), op->results().begin(), op->results().end());
      return true;
    }
    while (graph_->body()->back() != last) graph_->manager().erase(graph_->body()->back());
    return false;
  }

  // Of an axis of x.
  int64_t size(int64_t axis) const { return x_->type().shape()[std::min(axis, rank_ - 1)].value(); }

  Op* window_op() {
    if (rank_ < 3) return nullptr;
    const size_t axes = rank_ - 2;
    const std::string family =
        one_of({"Conv", "Conv", "Conv", "ConvTranspose", "AvgPool", "MaxPool"});
    const std::string kind = absl::StrCat(family, axes, "D");
    const int64_t taps = pick(1, 3);
    NamedAttributes attributes = {{"stride", chance(2) ? 1 : pick(1, 2)},
                                  {"dilation", chance(5) ? 2 : 1}};
    if (chance(6) && attributes[1].second == 1 && (family != "ConvTranspose" || taps > 1)) {
      attributes.emplace_back("auto_pad", one_of({"same_upper", "same_lower"}));
    } else if (chance(2)) {
      attributes.emplace_back("padding", numbers(2 * axes, 0, std::min<int64_t>(taps - 1, 1)));
    }
    if (family[0] != 'C') {
      attributes.insert(attributes.end(), {{"window", taps}, {"ceil_mode", chance(3)}});
      if (family == "AvgPool" && chance(2)) attributes.emplace_back("divisor", "padding_included");
      return add(kind, {x_}, attributes);
    }
    const int64_t groups = chance(3) ? one_of<int64_t>({2, size(1)}) : 1;
    const int64_t filters = chance(2) ? size(1) : groups * pick(1, 2);
    attributes.emplace_back("group", groups);
    Numbers shape =
        family == "Conv" ? Numbers{filters, size(1) / groups} : Numbers{size(1), filters / groups};
    shape.resize(rank_, taps);
    return add(kind, {x_, weight(shape), chance(2) ? weight({filters}) : nullptr}, attributes);
  }

  Op* elementwise_op() {
    if (chance(2))
      return add(one_of({"ReLU", "ReLU", "Sigmoid", "Tanh", "HardSwish", "Gelu", "Elu", "LeakyReLU",
                         "Softplus", "Abs", "Neg", "Mish"}),
                 {x_});
    Numbers shape;
    for (int64_t axis = pick(0, rank_); axis < rank_; ++axis)
      shape.push_back(chance(2) ? size(axis) : 1);
    return add(one_of({"Add", "Add", "Mul", "Sub", "Max", "PReLU", "Sum"}),
               {x_, chance(2) ? any_value() : weight(shape)});
  }

  Op* norm_or_product() {
    const int64_t last = size(rank_ - 1);
    const auto list = [&](float offset = 0) { return weight({size(1)}, offset); };
    switch (pick(0, 9)) {
      case 0:
        return add("BatchNorm", {x_, list(), list(), list(), list(1)});
      case 1:
        return add("InstanceNorm", {x_, list(), list()}, {{"epsilon", 0.1}});
      case 2:
        return add("GroupNorm", {x_, list(), list()},
                   {{"num_groups", pick(1, 2)}, {"epsilon", 0.1}});
      case 3:
        return add("LayerNorm", {x_, weight({last})}, {{"axis", pick(1, rank_)}, {"epsilon", 0.1}});
      case 4:
        return add(one_of({"GlobalAvgPool", "GlobalMaxPool"}), {x_});
      case 5:
        return add("MatMul", {x_, chance(2) ? any_value() : weight({last, pick(2, 4)})});
      case 6:
        return add(one_of({"DepthToSpace", "SpaceToDepth"}), {x_}, {{"blocksize", 2}});
      case 7:
        return add("GRU", {x_, weight({1, 6, last}), weight({1, 6, 2})},
                   {{"hidden_size", 2}, {"batch_first", chance(2)}});
      default: {
        Value* rows = builder_.apply<Flatten>({x_});
        const Dim row = rows->type().shape()[1];

        const bool is_transposed = chance(2);
        return add("Gemm",
                   {rows, weight(is_transposed ? Numbers{3, row.value()} : Numbers{row.value(), 3}),
                    weight({3})},
                   {{"trans_b", is_transposed}});
      }
    }
  }

  Op* axis_op() {
    const int64_t axis = pick(-rank_, rank_ - 1);
    Numbers each(rank_);
    std::iota(each.begin(), each.end(), 0);
    switch (pick(0, 10)) {
      case 0:
        return add("Concat", {x_, chance(2) ? x_ : any_value()}, {{"axis", axis}});
      case 1:
        return add("Split", {x_, integers({1, size((axis + rank_) % rank_) - 1})},
                   {{"axis", pick(1, 3)}});
      case 2:
        return add("Slice", {x_, integers({0, 1}), integers({9, 9}),
                             chance(2) ? integers({0, pick(1, 3)}) : nullptr});
      case 3:
        return add(one_of({"Softmax", "LogSoftmax"}), {x_}, {{"axis", axis}});
      case 4:
        return add(one_of({"ReduceMean", "ReduceMax", "ReduceSum"}),
                   {x_, integers(chance(2) ? Numbers{axis} : Numbers{2, 3})},
                   {{"keepdims", chance(2)}});
      case 5:
        each.resize(2 * rank_);
        for (int64_t& amount : each) amount = chance(3) ? 1 : 0;
        return add("Pad", {x_, integers(each)},
                   {{"mode", one_of({"constant", "constant", "edge"})}});
      case 6: {
        std::vector<float> scales(rank_, 1);
        scales.back() = 2;
        return add("Resize", {x_, nullptr, builder_.constant(Tensor::of<float>({rank_}, scales))},
                   {{"mode", one_of({"nearest", "linear"})}});
      }
      case 7:
        return add("Reshape", {x_, chance(2) ? builder_.apply<ShapeOf>({any_value()})
                                             : integers({0, size(1), 1, size(2), -1})});
      case 8:
        return add("CumSum", {x_, builder_.constant(Tensor::scalar(axis))});
      default:
        for (int64_t i = chance(2) ? 1 : 0; i < rank_; ++i)
          std::swap(each[i], each[pick(i, rank_ - 1)]);
        return add("Transpose", {x_}, {{"perm", Attribute::List(each.begin(), each.end())}});
    }
  }

  std::mt19937& engine_;
  const OpSet ops_ = builtin_ops();
  std::unique_ptr<Graph> graph_ = std::make_unique<Graph>("random");
  Builder builder_{*graph_};
  std::vector<Value*> values_;
  Value* x_ = nullptr;  // The first operand of the op that is being tried.
  int64_t rank_ = 0;
};

}  // namespace

std::unique_ptr<Graph> random_image_graph(std::mt19937& engine) {
  return GraphMaker(engine).make();
}

Target random_target(std::mt19937& engine) {
  const auto chance = [&](unsigned one_in) { return engine() % one_in == 0; };
  const auto where_present = [](const char* name, const Attribute& value) -> OpLimit {
    return [name, limit = limit::attribute(name, value)](const Op* op) {
      return op->any_attributes().find(name) ? limit(op) : absl::OkStatus();
    };
  };
  const std::vector<OpLimit> limits = {
      limit::max_rank(4),
      limit::max_padding(0),
      limit::max_dilation(1),
      limit::max_window(3),
      limit::no_broadcast(),
      where_present("group", 1),
      where_present("trans_b", true),
      where_present("ceil_mode", false),
      where_present("auto_pad", "explicit"),
      where_present("divisor", chance(2) ? "padding_included" : "padding_excluded")};
  std::vector<OpLimit> chosen;
  std::copy_if(limits.begin(), limits.end(), std::back_inserter(chosen),
               [&](const OpLimit&) { return chance(3); });
  const bool has_channels_last = chance(2);
  const unsigned lacks_one_in = chance(2) ? 3 : 8;
  Target target("chip");
  const OpSet ops = builtin_ops();
  for (const OpKind* kind : ops.kinds()) {
    const AnyAttributes defaults(*kind);
    if (has_channels_last ? with_channels_last(defaults) : with_channels_first(defaults)) continue;
    const bool is_basic = *kind == kind_of<Reshape>() || *kind == kind_of<Transpose>() ||
                          *kind == kind_of<Add>() || *kind == kind_of<Mul>();
    if (!chance(is_basic ? 16 : lacks_one_in))
      target.accept(*kind,
                    *kind == kind_of<Reshape>() && chance(2) ? std::vector<OpLimit>() : chosen);
  }
  return has_channels_last ? target.prefer_channels_last() : target;
}

}  // namespace coco::test
