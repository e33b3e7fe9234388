// Optimises random graphs, and compares their results. For a longer run:
//
//   tools/bazelw test //test:passes_test --test_env=COCO_RANDOM_GRAPHS=100000 --test_timeout=3600
#include <algorithm>
#include <cstdlib>
#include <numeric>
#include <random>
#include <set>
#include <vector>

#include "absl/strings/numbers.h"
#include "coco/ir/rewrite/numbers.h"
#include "coco/test/support/types.h"
#include "same_results.h"

namespace coco {
namespace {

// Proposes ops with attributes and constants near those that rules look for, and keeps the ones
// that their type rules accept.
class Generator {
 public:
  Generator(const OpSet& ops, unsigned seed) : ops_(ops), engine_(seed) {}

  std::unique_ptr<Graph> generate() && {
    values_ = {graph_->add_input("x", test::type(pick({"f32[N,2,4]", "f32[2,4,4]", "f32[N,4]",
                                                       "f32[N,2,M]", "f32[1,2,3,3]"})))};
    for (int attempt = 0; attempt < 24; ++attempt)
      propose(below(4) == 0 ? pick(values_) : values_.back());
    graph_->add_output("y", values_.back());
    if (below(2) == 0) graph_->add_output("z", pick(values_));
    return std::move(graph_);
  }

 private:
  using List = std::vector<int64_t>;

  int64_t below(size_t bound) { return static_cast<int64_t>(engine_() / 8 % bound); }
  template <class T>
  T pick(const std::vector<T>& choices) {
    return choices[below(choices.size())];
  }
  template <class T>
  T pick(std::initializer_list<T> choices) {
    return choices.begin()[below(choices.size())];
  }
  List list(size_t count, const List& choices) {
    List values(count);
    for (int64_t& value : values) value = pick(choices);
    return values;
  }
  Value* ints(const List& values) { return Builder(*graph_).constant(test::ints(values)); }
  Value* floats(const List& shape, const std::vector<double>& choices = {-1.5, -0.25, 0.5, 1, 2}) {
    std::vector<double> values(
        std::accumulate(shape.begin(), shape.end(), int64_t{1}, std::multiplies<>()));
    for (double& value : values) value = pick(choices);
    return Builder(*graph_).constant(from_doubles(DType::kF32, shape, values));
  }

  Value* add(const std::string& name, Operands operands, const NamedAttributes& attributes = {}) {
    const OpKind* kind = ops_.find(name);
    if (!kind || std::count(operands.begin(), operands.end(), nullptr) > 0) return nullptr;
    Builder builder(*graph_);
    Op* op = builder.create(*AnyAttributes::from_list(*kind, attributes), operands);
    const Type& type = op->result()->type();
    const Dim size =
        type.has_rank() ? product(type.substitute([](auto) { return Dim(3); }).shape()) : Dim();
    if (!builder.status().ok() || !size.is_static() || size.value() == 0 || size.value() > 600) {
      graph_->manager().erase(op);
      return nullptr;
    }
    return type.dtype() == DType::kF32 ? values_.emplace_back(op->result()) : op->result();
  }

  void propose(Value* x) {
    using internal::to_attribute;
    const size_t rank = x->type().rank();
    if (rank < 2) return void(add("Unsqueeze", {x, ints({0})}));
    const Dim& second = x->type().shape()[1];
    const int64_t channels = second.is_static() ? second.value() : 1;
    const std::string spatial = absl::StrCat(rank - 2, "D");
    const Attribute padding = to_attribute(list(2 * (rank - 2), {0, 0, 1}));
    const int64_t group = pick({int64_t{1}, channels});
    const auto weight = [&](int64_t first, int64_t next) {
      List shape = list(rank, {1, 2});
      shape[0] = first;
      shape[1] = next;
      return floats(shape);
    };
    switch (below(15)) {
      case 0:
        add("Reshape", {x, ints(list(1 + below(4), {0, 0, -1, 1, 2, 4}))},
            {{"allow_zero", below(4) == 0}});
        break;
      case 1:
        add(pick({"Unsqueeze", "Squeeze"}), {x, ints({below(rank) - below(2)})});
        break;
      case 2: {
        List perm(rank);
        std::iota(perm.begin(), perm.end(), 0);
        std::swap(perm[below(rank)], perm[below(rank)]);
        add("Transpose", {x}, {{"perm", to_attribute(perm)}});
        break;
      }
      case 3:
        add("Slice", {x, ints({pick({0, 0, 1, -1})}), ints({pick({2, 99, -99})}),
                      ints({below(rank) - 1}), ints({pick({1, 1, 2, -1})})});
        break;
      case 4: {
        List amounts = list(2 * rank, {0, 1, 1, 1, -1});
        if (below(4) > 0) amounts[0] = amounts[1] = amounts[rank] = amounts[rank + 1] = 0;
        add("Pad", {x, ints(amounts), floats({}, {0, 0, 0, 1})},
            {{"mode", pick({"constant", "constant", "edge"})}});
        break;
      }
      case 5:
        add("Conv" + spatial, {x, weight(2 * group, channels / group)},
            {{"group", group}, {"padding", padding}});
        break;
      case 6:
        add("ConvTranspose" + spatial, {x, weight(channels, 2)},
            {{"group", group}, {"stride", 1 + below(2)}});
        break;
      case 7:
        add("AvgPool" + spatial, {x},
            {{"window", 2 + below(2)},
             {"stride", 1 + below(2)},
             {"padding", padding},
             {"ceil_mode", below(3) == 0},
             {"divisor", pick({"padding_included", "padding_excluded"})}});
        break;
      case 8:
        add("BatchNorm", {x, floats({channels}), floats({channels}), floats({channels}),
                          floats({channels}, {0.5, 2})});
        break;
      case 9:
      case 10: {
        Value* other =
            below(3) == 0 ? floats({}, {0, 1}) : floats(list(below(rank + 1), {1, 1, channels}));
        below(2) == 0 ? add(pick({"Add", "Sub", "Mul"}), {x, other})
                      : add(pick({"Add", "Sub", "Mul"}), {other, x});
        break;
      }
      case 11:
        below(2) == 0 ? add("MatMul", {x, floats({4, 4})})
                      : add("Gemm", {x, floats({4, 4}), floats(list(below(3), {1, 4}))},
                            {{"trans_b", below(2)}, {"beta", pick({1.0, 0.5})}});
        break;
      case 12:
        add("Concat", {x, pick(values_)}, {{"axis", below(rank)}});
        break;
      case 13:
        add(pick({"Reshape", "Expand"}), {x, add("Shape", {pick(values_)})});
        break;
      default:
        add(pick({"ReLU", "Identity", "Flatten", "Softmax"}), {x});
    }
  }

  const OpSet& ops_;
  std::minstd_rand engine_;
  std::unique_ptr<Graph> graph_ = std::make_unique<Graph>();
  std::vector<Value*> values_;
};

TEST(DifferentialTest, RandomGraphsKeepTheirResults) {
  unsigned count = 400;
  if (const char* wanted = std::getenv("COCO_RANDOM_GRAPHS")) {
    ASSERT_TRUE(absl::SimpleAtoi(wanted, &count));
  }
  const OpSet ops = builtin_ops();
  const PassManager manager = builtin_passes();
  PassOptions options = test::checked();
  std::set<std::string> rules_fired;
  unsigned compared = 0;
  for (unsigned seed = 1; seed <= count && !HasFailure(); ++seed) {
    SCOPED_TRACE(seed);
    const std::unique_ptr<Graph> original = Generator(ops, seed * 7919).generate();
    // A graph that no input suits has no results to keep.
    if (test::expect_same_results(*original, *original, *options.backend) == 0) continue;
    ++compared;
    const std::unique_ptr<Graph> graph = original->clone();
    options.check = seed % 4 == 0;
    const auto report = manager.run(*graph, "default", options);
    ASSERT_OK(report) << to_string(*original);
    for (const Mismatch& mismatch : report->mismatches) {
      ADD_FAILURE() << mismatch.diagnostic.to_string() << '\n' << to_string(*mismatch.reproducer);
    }
    for (const Tally& rule : report->rules) {
      if (rule.changes > 0) rules_fired.insert(rule.name);
    }
    test::expect_same_results(*original, *graph, *options.backend);
  }
  EXPECT_GT(compared, count / 2);
  EXPECT_GE(rules_fired.size(), 18);
}

}  // namespace
}  // namespace coco
