// Whatever inference says of a random graph with symbolic inputs holds of the tensors that it
// computes, at every size at which it runs.
#include <cstdint>
#include <limits>
#include <optional>
#include <random>
#include <string>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "coco/ir/cpu/cpu.h"
#include "coco/ir/graph/size_analysis.h"
#include "coco/ir/ir.h"
#include "coco/test/support/types.h"
#include "gtest/gtest.h"

namespace coco::test {
namespace {

class RandomGraph {
 public:
  explicit RandomGraph(uint64_t seed, bool has_names = true) : random_(seed) {
    for (const char* text : {"f32[a]", "f32[a,b]", "f32[b,1,4]", "f32[2,a,b]", "f32[3]"}) {
      const auto size_of = [&](absl::string_view name) {
        return has_names ? Dim::symbol(name) : Dim();
      };
      tensors_.push_back(graph.add_input("", type(text).substitute(size_of)));
    }
    for (int i = 0; i < 16; ++i) {
      Value* made = next(tensors_[below(tensors_.size())]);
      if (made->type().has_rank() && made->type().rank() > 0) tensors_.push_back(made);
    }
  }

  Graph graph;

 private:
  int64_t below(size_t bound) { return static_cast<int64_t>(random_() % bound); }
  Value* list(int64_t value) { return builder_.constant(ints({value})); }
  Value* make(absl::string_view kind, Operands operands, const NamedAttributes& values = {}) {
    Op* op = builder_.create(AnyAttributes::from_list(*ops_.find(kind), values).value(), operands);
    return op->num_results() == 0 ? operands[0] : op->result(below(op->num_results()));
  }

  // A list of one integer, by way of shape arithmetic.
  Value* number() {
    constexpr int64_t kLargest = std::numeric_limits<int64_t>::max();
    Value* x = tensors_[below(tensors_.size())];
    switch (below(12)) {
      case 0:
      case 1:
      case 2:
        return list(below(7) - 3);
      case 3:
        return make(below(2) ? "Add" : "Sub", {number(), list(below(3))});
      case 4:
        return make("Mul", {number(), number()});
      case 5:
        return make("Unsqueeze", {make("Size", {x}), list(0)});
      case 6:
        return make("Slice", {make("Shape", {x}), list(-1), list(kLargest)});
      default:
        return make("Gather", {make("Shape", {x}), list(below(x->type().rank()))});
    }
  }
  Value* numbers(int64_t count) {
    std::vector<Value*> parts(count);
    for (Value*& part : parts) part = below(5) == 0 ? list(below(2) ? 1 : -1) : number();
    Value* joined = make("Concat", parts);
    return below(4) == 0 ? by_way_of_a_matrix(joined) : joined;
  }
  // The list, or its reverse.
  Value* by_way_of_a_matrix(Value* values) {
    Value* column = make("Unsqueeze", {values, list(1)});
    Value* rows =
        make("Transpose", {make("Concat", {make("Neg", {column}), column}, {{"axis", 1}})});
    if (below(2)) rows = make("Slice", {rows, list(-1), list(-9), list(1), list(-1)});
    return make("Reshape", {make("Gather", {rows, list(-1)}), list(-1)});
  }
  Value* bound() {
    if (below(4) != 0) return number();
    return list(below(2) ? std::numeric_limits<int64_t>::max()
                         : std::numeric_limits<int64_t>::min());
  }
  Value* scalar() { return make("Squeeze", {number()}); }

  Value* next(Value* x) {
    Value* other = tensors_[below(tensors_.size())];
    const auto rank = static_cast<int64_t>(x->type().rank());
    const int64_t axis = below(rank);
    switch (below(15)) {
      case 0:
      case 1:
      case 2:
        return make("Slice", {x, bound(), bound(), list(axis), list(below(2) ? 1 : below(6) - 3)});
      case 3:
      case 4:
        return make("Add", {x, other});
      case 5:
        return make("Concat", {x, other}, {{"axis", axis}});
      case 6:
      case 7:
        return make("Reshape", {x, numbers(1 + below(3))}, {{"allow_zero", below(3) == 0}});
      case 8:
        return make("Expand", {x, numbers(1 + below(2))});
      case 9:
        return make("Cast", {make("Range", {scalar(), scalar(), scalar()})}, {{"to", "f32"}});
      case 10:
        return make("Split", {x}, {{"axis", axis}, {"num_outputs", 1 + below(3)}});
      case 11:
        return make("Tile", {x, numbers(rank)});
      case 12:
        return make("SequenceAt",
                    {make("SplitToSequence", {x, scalar()}, {{"axis", axis}}), list(-1)});
      case 13: {
        Value* scale = builder_.constant(Tensor::of<float>({1}, {below(2) ? 0.75F : 2.0F}));
        return make("Resize", {x, nullptr, scale}, {{"axes", Attribute::List{axis}}});
      }
      default:
        return make(below(2) ? "Squeeze" : "Transpose", {x});
    }
  }

  std::mt19937_64 random_;
  OpSet ops_ = builtin_ops();
  Builder builder_{graph};
  std::vector<Value*> tensors_;
};

// Runs op by op, skipping what depends on a failure. Counts the symbolic types that it checked.
void check_at(const Graph& graph, const Backend& backend, int64_t a, int64_t b, int& checked) {
  const auto sized = [&](const Value* value) {
    return value->type().substitute([&](absl::string_view name) { return name == "a" ? a : b; });
  };
  absl::flat_hash_map<const Value*, Datum> data;
  for (const Value* input : graph.body()->arguments()) {
    const Type type = sized(input);
    std::vector<int64_t> shape;
    for (const Dim& dim : type.shape()) shape.push_back(dim.value());
    data[input] = Tensor::zeros(DType::kF32, shape).value();
  }
  RunOptions options;
  options.max_tensor_bytes = 1 << 12;
  for (const Op* op : graph.body()->ops()) {
    if (const Tensor* value = op->num_results() == 1 ? constant_of(op->result()) : nullptr) {
      data[op->result()] = *value;
      continue;
    }
    std::vector<Datum> inputs;
    bool is_ready = true;
    for (const Value* operand : op->operands()) {
      inputs.push_back(data[operand]);
      is_ready &= !operand || inputs.back();
    }
    if (!is_ready) continue;
    const auto results =
        run_kernel(*backend.find(op->kind()), op->any_attributes(), inputs, options);
    ASSERT_FALSE(absl::IsInternal(results.status())) << results.status();
    if (!results.ok()) continue;
    ASSERT_TRUE(op->num_results() > 0 &&
                (op->result(0)->type().is_known() || !op->operand(0)->type().is_known()))
        << "refused, but it runs at a=" << a << " b=" << b << ": " << to_string(op)
        << to_string(graph);
    for (const Value* result : op->results()) {
      data[result] = (*results)[result->index()];
      ASSERT_TRUE(agree(sized(result), data[result].type()))
          << "found " << data[result].type().to_string() << " at a=" << a << " b=" << b << " for "
          << to_string(op) << to_string(graph);
      checked += sized(result) != result->type() ? 1 : 0;
    }
  }
}

TEST(Soundness, SymbolicTypesHoldAtEverySize) {
  const Backend backend = cpu::backend();
  int checked = 0;
  for (uint64_t seed = 0; seed < 150; ++seed) {
    const RandomGraph random(seed);
    for (const int64_t a : {0, 1, 2, 5}) {
      for (const int64_t b : {0, 1, 3, 4}) {
        ASSERT_NO_FATAL_FAILURE(check_at(random.graph, backend, a, b, checked)) << "seed " << seed;
      }
    }
  }
  EXPECT_GT(checked, 5000);
}

// Runs op by op, with each input's sizes chosen apart. Each identity takes the size at which it is
// first seen.
class IdentityCheck {
 public:
  IdentityCheck(const Graph& graph, int& checked)
      : graph_(graph), sizes_(graph), checked_(checked) {}

  void run(const Backend& backend, std::mt19937_64& random) {
    for (const Value* input : graph_.body()->arguments()) {
      std::vector<int64_t> shape;
      for (const Dim& dim : input->type().shape())
        shape.push_back(dim.is_static() ? dim.value() : static_cast<int64_t>(random() % 4));
      note(input, Tensor::zeros(DType::kF32, shape).value());
    }
    for (const Op* op : graph_.body()->ops()) {
      if (isa<Constant>(op)) {
        note(op->result(), *constant_of(op->result()));
        continue;
      }
      std::vector<Datum> inputs;
      bool is_ready = true;
      for (const Value* operand : op->operands()) {
        inputs.push_back(data_[operand]);
        is_ready &= !operand || inputs.back();
      }
      const auto results =
          is_ready ? run_kernel(*backend.find(op->kind()), op->any_attributes(), inputs, {1 << 12})
                   : error("");
      for (size_t i = 0; results.ok() && i < op->num_results(); ++i)
        note(op->result(i), (*results)[i]);
    }
  }

 private:
  void note(const Value* value, const Datum& datum) {
    data_[value] = datum;
    const Type& claimed = sizes_.type(value);
    if (!datum.is_tensor() || !claimed.has_rank()) return;
    ASSERT_EQ(claimed.rank(), datum.tensor().rank());
    for (size_t axis = 0; axis < claimed.rank(); ++axis)
      expect(claimed.shape()[axis], datum.tensor().shape()[axis]);
    const Shape* elements = sizes_.integers(value);
    for (size_t i = 0; elements && i < elements->size(); ++i) {
      if ((*elements)[i].is_known()) expect((*elements)[i], datum.tensor().values<int64_t>()[i]);
    }
    if (const Value* twin = sizes_.earlier_equal(value); twin && data_[twin]) {
      EXPECT_EQ(data_[twin].tensor(), datum.tensor());
    }
  }

  void expect(const Dim& claimed, int64_t found) {
    if (const auto name = claimed.symbol_name(); name && bound_.emplace(*name, found).second)
      return;
    const Dim size = claimed.substitute(
        [&](absl::string_view name) { return bound_.contains(name) ? Dim(bound_[name]) : Dim(); });
    if (!size.is_static()) return;
    EXPECT_EQ(size.value(), found) << claimed.to_string() << " in " << to_string(graph_);
    checked_ += claimed.is_symbolic() ? 1 : 0;
  }

  const Graph& graph_;
  const SizeAnalysis sizes_;
  int& checked_;
  absl::flat_hash_map<const Value*, Datum> data_;
  absl::flat_hash_map<std::string, int64_t> bound_;
};

TEST(Soundness, SizesWithOneIdentityAreEqual) {
  const Backend backend = cpu::backend();
  int checked = 0;
  for (uint64_t seed = 0; seed < 500 && !HasFailure(); ++seed) {
    const RandomGraph graph(seed, /*has_names=*/false);
    if (!verify(graph.graph).ok()) continue;
    std::mt19937_64 random(seed);
    for (int i = 0; i < 12; ++i) IdentityCheck(graph.graph, checked).run(backend, random);
  }
  EXPECT_GT(checked, 5000);
}

}  // namespace
}  // namespace coco::test
