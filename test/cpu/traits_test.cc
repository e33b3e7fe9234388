// Holds what each op says of itself to what its kernel does, on every case in cases/.
#include <algorithm>
#include <set>
#include <string>
#include <vector>

#include "coco/ir/compare/tensors.h"
#include "coco/ir/cpu/cpu.h"
#include "coco/ir/exec/code.h"
#include "coco/ir/graph/builder.h"
#include "coco/ir/graph/interfaces.h"
#include "coco/ir/rewrite/numbers.h"
#include "coco/test/support/case_file.h"
#include "coco/test/support/status.h"
#include "coco/test/support/types.h"

namespace coco::test {
namespace {

using Tensors = std::vector<Tensor>;

// In a graph, since a composite op may have no kernel.
Tensors run_op(const AnyAttributes& attributes, const Tensors& inputs) {
  static const Backend backend = cpu::backend();
  Graph graph;
  Builder builder(graph);
  std::vector<Value*> operands;
  for (const Tensor& input : inputs) operands.push_back(input ? builder.constant(input) : nullptr);
  for (Value* result : builder.create(attributes, operands)->results())
    graph.body()->add_output(result);
  const auto data = Code::compile(graph, backend).value()->run({});
  Tensors tensors;
  for (const Datum& datum : data.value()) tensors.push_back(datum.tensor());
  return tensors;
}

// A case's op in a graph, with its inputs as constants.
class Subject {
 public:
  explicit Subject(const Case& c)
      : attributes_(c.attributes), inputs(c.inputs), results(run(inputs)) {
    Builder builder(graph_);
    std::vector<Value*> operands;
    for (const Tensor& input : inputs)
      operands.push_back(input ? builder.constant(input) : nullptr);
    op = builder.create(c.attributes, operands);
    inputs.resize(op->num_operands());
  }

  Tensors run(const Tensors& operands) const { return run_op(attributes_, operands); }

 private:
  Graph graph_;
  AnyAttributes attributes_;

 public:
  Tensors inputs;
  const Tensors results;
  const Op* op;
};

// Calls `check` on each case that runs, and returns the kinds for which it said true.
template <class Check>
std::set<std::string> kinds_checked_by(Check check) {
  std::set<std::string> kinds;
  for (const std::string& line : all_case_lines()) {
    const Case c = *parse_case(line);
    const auto is_usable = [](const Tensor& x) {
      return !x || (x.num_elements() > 0 && x.num_elements() < 10000 &&
                    kComputableTypes.contains(x.dtype()));
    };
    if (!c.error.empty() || !std::all_of(c.inputs.begin(), c.inputs.end(), is_usable)) continue;
    if (!kComputableTypes.contains(c.results[0].dtype())) continue;
    SCOPED_TRACE(line.substr(0, 200));
    if (check(Subject(c))) kinds.emplace(c.attributes.kind().short_name());
  }
  return kinds;
}

Tensor reversed(const Tensor& x, size_t axis) {
  const Tensor along = ints({static_cast<int64_t>(axis)});
  return cpu::run<Slice>({}, {x, ints({-1}), ints({INT64_MIN}), along, ints({-1})})
      ->front()
      .tensor();
}

TEST(TraitsTest, AParallelAxisCanBeReversed) {
  const std::set<std::string> checked = kinds_checked_by([](const Subject& subject) {
    const std::optional<AxisMap> map = AxisMap::of(subject.op);
    if (!map) return false;
    for (size_t axis = 0; axis < subject.results[0].rank(); ++axis) {
      Tensors inputs = subject.inputs;
      bool is_parallel = false;
      for (size_t i = 0; i < inputs.size(); ++i) {
        for (size_t own = 0; own < map->operands[i].size(); ++own) {
          const AxisMap::Axis& fate = map->operands[i][own];
          if (fate.result_axis != axis || !fate.is_parallel) continue;
          inputs[i] = reversed(inputs[i], own);
          is_parallel = true;
        }
      }
      const Tensors results = is_parallel ? subject.run(inputs) : Tensors();
      for (size_t i = 0; i < results.size(); ++i)
        EXPECT_PRED2(is_close, reversed(subject.results[i], axis), results[i]) << "axis " << axis;
    }
    return true;
  });
  EXPECT_THAT(
      checked,
      testing::IsSupersetOf(
          {"Add",       "ArgMax", "AvgPool2D", "BatchNorm", "Concat", "Conv2D",   "ConvTranspose2D",
           "Einsum",    "Gather", "Gemm",      "LayerNorm", "MatMul", "Pad",      "QuantizeLinear",
           "ReduceSum", "Resize", "Slice",     "Softmax",   "Split",  "Transpose"}));
}

TEST(TraitsTest, ACommutativeOpTakesItsOperandsEitherWayRound) {
  const std::set<std::string> checked = kinds_checked_by([](const Subject& subject) {
    if (!subject.op->kind().has(kCommutative) || subject.inputs.size() != 2) return false;
    EXPECT_EQ(
        compare_tensors(subject.results[0], subject.run({subject.inputs[1], subject.inputs[0]})[0])
            ->num_different,
        0);
    return true;
  });
  EXPECT_THAT(checked, testing::IsSupersetOf({"Add", "And", "Equal", "Mul"}));
}

TEST(TraitsTest, AnOpThatKeepsValuesMakesNoNewOnes) {
  const std::set<std::string> checked = kinds_checked_by([](const Subject& subject) {
    const OpKind& kind = subject.op->kind();
    if (!kind.has(kKeepsValues)) return false;
    if (kind.has(kView)) {
      EXPECT_EQ(subject.results[0].bytes(), subject.inputs[0].bytes());
    }
    std::vector<double> pool;
    for (size_t i = 0; i < (kind.mechanics.arity.is_variadic ? subject.inputs.size() : 1); ++i) {
      for (const double x : to_doubles(subject.inputs[i])) pool.push_back(x);
    }
    for (const double x : to_doubles(subject.results[0]))
      EXPECT_THAT(pool, testing::Contains(testing::NanSensitiveDoubleEq(x)));
    return true;
  });
  EXPECT_THAT(checked,
              testing::IsSupersetOf({"Concat", "Gather", "Max", "MaxPool2D", "Reshape", "TopK"}));
}

TEST(TraitsTest, AFillerAroundTheInputStandsForPadding) {
  const std::set<std::string> checked = kinds_checked_by([](const Subject& subject) {
    const std::optional<SlidingWindow> window = SlidingWindow::of(subject.op);
    if (!window) return false;
    const Tensor& x = subject.inputs[0];
    if (!window->pad_value || window->padding_attribute.empty() || window->ceil_mode ||
        x.dtype() != DType::kF32)
      return false;
    if (*std::max_element(window->padding.begin(), window->padding.end()) > 100) return false;
    std::vector<int64_t> axes;
    for (size_t axis = 2; axis < x.rank(); ++axis) axes.push_back(static_cast<int64_t>(axis));
    Tensors inputs = subject.inputs;
    inputs[0] =
        cpu::run<Pad>({}, {x, ints(window->padding),
                           Tensor::scalar(static_cast<float>(*window->pad_value)), ints(axes)})
            ->front()
            .tensor();
    const AnyAttributes unpadded =
        *subject.op->any_attributes().with({{window->padding_attribute, 0}});
    EXPECT_PRED2(is_close, subject.results[0], run_op(unpadded, inputs)[0]);
    return true;
  });
  EXPECT_THAT(checked, testing::IsSupersetOf({"AvgPool2D", "Conv2D", "MaxPool2D"}));
}

TEST(TraitsTest, WorkIsWhatTheDefinitionsCount) {
  Graph graph;
  Builder builder(graph);
  const auto x = [&](const char* text) { return graph.add_input("", type(text)); };
  const auto work = [](const Op* op) {
    return Work::of(op)->multiply_adds.to_string() + " " + Work::of(op)->other_steps.to_string();
  };
  Conv2D::Attributes grouped;
  grouped.group = 2;
  MaxPool1D::Attributes pool;
  pool.window = {3};
  EXPECT_EQ(work(builder.create<Conv2D>({x("f32[N,4,5,5]"), x("f32[6,2,3,3]")}, grouped)),
            "972*N 0");  // 6*3*3 * 2*3*3
  EXPECT_EQ(work(builder.create<ConvTranspose1D>({x("f32[1,2,5]"), x("f32[2,3,4]")})), "120 0");
  EXPECT_EQ(work(builder.create<Gemm>({x("f32[3,2]"), x("f32[3,5]")}, {1, 1, true})), "30 0");
  EXPECT_EQ(work(builder.create<MatMul>({x("f32[7,2,3]"), x("f32[3]")})), "42 0");
  EXPECT_EQ(work(builder.create<MatMulInteger>({x("i8[2,?]"), x("i8[3,4]")})), "? 0");
  EXPECT_EQ(work(builder.create<Einsum>({x("f32[2,3]"), x("f32[3,5]")}, {"ij,jk"})), "30 30");
  EXPECT_EQ(work(builder.create<MaxPool1D>({x("f32[1,2,6]")}, pool)), "0 24");
  EXPECT_EQ(work(builder.create<Sum>({x("f32[4]"), x("f32[4]"), x("f32[]")})), "0 8");
  EXPECT_FALSE(Work::of(builder.create<ReLU>({x("f32[4]")})));
  EXPECT_OK(builder.status());
}

}  // namespace
}  // namespace coco::test
