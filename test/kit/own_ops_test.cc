// A user's ops, declared with public headers alone. Each is a built-in op under another name, so
// every pass must treat a graph of them as it treats the same graph of built-in ones.
#include <limits>
#include <memory>
#include <optional>
#include <string>
#include <type_traits>
#include <utility>
#include <vector>

#include "absl/strings/str_replace.h"
#include "coco/ir/cpu/cpu.h"
#include "coco/ir/graph/interfaces.h"
#include "coco/ir/ir.h"
#include "coco/ir/passes/passes.h"
#include "coco/ir/testing/matchers.h"
#include "coco/ir/text/parser.h"
#include "gmock/gmock.h"

namespace acme {
namespace {

using coco::Type;
using coco::TypeContext;

// It has the operands, attributes, type rule and kernel of `Builtin`, and declares nothing else of
// it.
template <class T, class Builtin>
struct Like : coco::OpOf<T> {
  static constexpr const char* kOperands = Builtin::kOperands;
  static constexpr coco::Traits kTraits = coco::kPure;
  using Attributes = typename Builtin::Attributes;

  static absl::StatusOr<Type> infer(const TypeContext& context, const Attributes& attributes) {
    if constexpr (std::is_invocable_v<decltype(&Builtin::infer), const TypeContext&>) {
      return Builtin::infer(context);
    } else {
      return Builtin::infer(context, attributes);
    }
  }
  static absl::Status kernel(coco::KernelContext& context) {
    std::vector<coco::Datum> inputs(context.num_inputs());
    for (size_t i = 0; i < inputs.size(); ++i)
      inputs[i] = context.has(i) ? context.datum(i) : coco::Datum();
    COCO_ASSIGN_OR_RETURN(const auto results,
                          coco::cpu::run<Builtin>(context.attributes<T>(), inputs));
    context.set_result(0, results[0]);
    return absl::OkStatus();
  }
};

struct Tanh : Like<Tanh, coco::Tanh> {
  static constexpr char kName[] = "acme.Tanh";
  static constexpr coco::Traits kTraits = coco::kPure | coco::kElementwise;
};

struct Xor : Like<Xor, coco::Xor> {
  static constexpr char kName[] = "acme.Xor";
  static constexpr coco::Traits kTraits = coco::kPure | coco::kElementwise | coco::kCommutative;
};

struct Flatten : Like<Flatten, coco::Flatten> {
  static constexpr char kName[] = "acme.Flatten";
  static constexpr coco::Traits kTraits = coco::kPure | coco::kView;
};

template <class Sliding>
coco::SlidingWindow window_of(const Sliding* op, coco::Dim size, double pad_value) {
  const auto& own = op->attributes();
  return {{std::move(size)}, {own.stride[0]}, {own.dilation[0]}, {own.padding[0], own.padding[1]},
          pad_value,         "padding"};
}

struct Conv1D : Like<Conv1D, coco::Conv1D> {
  static constexpr char kName[] = "acme.Conv1D";

  using Interfaces =
      coco::Implements<coco::SlidingWindow, coco::Weights, coco::Work, coco::AxisMap>;
  std::optional<coco::SlidingWindow> sliding_window() const {
    return window_of(this, kernel_shape()[2], 0);
  }
  std::optional<coco::Weights> weights() const { return coco::Weights{1, num_operands() - 1}; }
  std::optional<coco::Work> work() const {
    return coco::Work{result()->type().num_elements() * kernel_shape()[1] * kernel_shape()[2]};
  }
  std::optional<coco::AxisMap> axis_map() const {
    using Axis = coco::AxisMap::Axis;
    if (operand(2)) return std::nullopt;
    return coco::AxisMap{{{Axis::parallel(0), Axis::dropped(), Axis::mixed(2)},
                          {Axis::parallel(1), Axis::dropped(), Axis::dropped()}}};
  }

  const coco::Shape& kernel_shape() const { return operand(1)->type().shape(); }
};

struct MaxPool1D : Like<MaxPool1D, coco::MaxPool1D> {
  static constexpr char kName[] = "acme.MaxPool1D";

  using Interfaces = coco::Implements<coco::SlidingWindow, coco::AxisMap>;
  std::optional<coco::SlidingWindow> sliding_window() const {
    return window_of(this, attributes().window[0], -std::numeric_limits<double>::infinity());
  }
  std::optional<coco::AxisMap> axis_map() const { return coco::AxisMap::aligned(this, 1, {-1}); }
};

struct Gemm : Like<Gemm, coco::Gemm> {
  static constexpr char kName[] = "acme.Gemm";

  using Interfaces = coco::Implements<coco::Weights, coco::Work>;
  std::optional<coco::Weights> weights() const {
    return coco::Weights{1, 2, attributes().trans_b ? 0U : 1U};
  }
  std::optional<coco::Work> work() const {
    return coco::Work{result()->type().num_elements() * operand(0)->type().shape()[1]};
  }
};

template <class... Types>
std::pair<coco::OpSet, std::shared_ptr<coco::Backend>> with_ops() {
  auto backend = std::make_shared<coco::Backend>(coco::cpu::backend());
  (backend->add<Types>(Types::kernel), ...);
  return {coco::builtin_ops().add<Types...>(), backend};
}

// The graph after the default passes, and then the rules that changed it. "$" stands for a domain.
std::string after_passes(const std::string& text, const char* domain) {
  const auto [ops, backend] = with_ops<Tanh, Xor, Flatten, Conv1D, MaxPool1D, Gemm>();
  const auto graph = coco::parse_graph(absl::StrReplaceAll(text, {{"$", domain}}), {&ops}).value();
  const auto original = graph->clone();
  coco::PassOptions options{backend};
  options.check = true;
  options.max_fold_steps = 5;
  const coco::PassReport report = coco::builtin_passes().run(*graph, "default", options).value();
  EXPECT_THAT(graph, coco::matchers::HasSameResultsAs(*original, *backend));
  std::string outcome = to_string(*graph);
  for (const coco::Tally& rule : report.rules) {
    if (rule.changes > 0)
      absl::StrAppend(&outcome, rule.name, " ", rule.changes, " ", rule.checked, "\n");
  }
  return absl::StrReplaceAll(outcome, {{"acme.", ""}});
}

void expect_alike(const char* sign, const std::string& arguments, const std::string& body) {
  const std::string text = absl::StrCat("graph(", arguments, ") {\n",
                                        absl::StrReplaceAll(body, {{";", "\n"}}), "\nreturn %y\n}");
  const std::string own = after_passes(text, "acme.");
  EXPECT_EQ(own, after_passes(text, ""));
  EXPECT_THAT(own, testing::HasSubstr(sign));
}

TEST(OwnOpsTest, AnElementwiseOpLetsTransposesMeet) {
  expect_alike("merge-transposes-around 1 1", "%x: f32[2,3]",
               "%t = Transpose(%x); %a = $Tanh(%t); %y = Transpose(%a)");
}

TEST(OwnOpsTest, ACommutativeOpIsMergedEitherWayRound) {
  expect_alike("equal-ops 1 1", "%a: bool[4], %b: bool[4]",
               "%p = $Xor(%a, %b); %q = $Xor(%b, %a); %y = Concat(%p, %q)");
}

TEST(OwnOpsTest, AViewIsDroppedMergedAndLookedThrough) {
  expect_alike("idle-reshape 1 1", "%x: f32[N,3]", "%y = $Flatten(%x)");
  expect_alike("merge-reshapes 1 1", "%x: f32[2,3,4]",
               "%a = $Flatten(%x); %y = $Flatten(%a, axis=0)");
  expect_alike("flattened-gemm-to-matmul 1 1", "%x: f32[2,3,4], %w: f32[4,5]",
               "%a = $Flatten(%x, axis=2); %b = Gemm(%a, %w); %s = Constant(value=i64[3]{2, 3, "
               "5}); %y = Reshape(%b, %s)");
}

TEST(OwnOpsTest, AWindowTakesInAPad) {
  const std::string pads = "%p = Constant(value=i64[6]{0, 0, 1, 0, 0, 1});";
  expect_alike("pad-into-conv 1 1", "%x: f32[N,2,5], %w: f32[3,2,2]",
               pads + "%a = Pad(%x, %p); %y = $Conv1D(%a, %w)");
  expect_alike("pad-into-pool 1 1", "%x: f32[N,2,5]",
               pads +
                   "%v = Constant(value=f32[]{-inf}); %a = Pad(%x, %p, %v); %y = $MaxPool1D(%a, "
                   "window=[3])");
  expect_alike("Pad(", "%x: f32[N,2,5]",
               pads + "%a = Pad(%x, %p); %y = $MaxPool1D(%a, window=[3])");
}

TEST(OwnOpsTest, WeightsTakeInAScaleAndAShift) {
  expect_alike(
      "affine-into-conv 2 2", "%x: f32[N,1,5]",
      "%w = Constant(value=f32[2,1,2]{1.0, 2.0, 3.0, 4.0}); %k = Constant(value=f32[2,1]{0.5, "
      "-2.0}); %a = $Conv1D(%x, %w) name conv; %b = Mul(%k, %a); %y = Sub(%b, %k)");
  expect_alike("affine-into-gemm 1 1", "%x: f32[N,2]",
               "%w = Constant(value=f32[2,2]{1.0, 2.0, 3.0, 4.0}); %k = Constant(value=f32[2]{0.5, "
               "-2.0}); %a = $Gemm(%x, %w); %y = Div(%a, %k)");
}

TEST(OwnOpsTest, WorkCountsAgainstTheBudgetForFolding) {
  expect_alike("fold-constants 1", "", "%w = Constant(value=f32[1,1]{3.0}); %y = $Gemm(%w, %w)");
  expect_alike("Gemm(", "",
               "%w = Constant(value=f32[2,2]{1.0, 2.0, 3.0, 4.0}); %y = $Gemm(%w, %w)");
}

TEST(OwnOpsTest, AxesMapAsTheBuiltInsDo) {
  coco::Graph graph;
  coco::Builder builder(graph);
  coco::Value* x = graph.add_input("x", {coco::DType::kF32, {2, 2, 5}});
  const auto text_of = [](const coco::Op* op) {
    std::string text;
    const coco::AxisMap map = coco::AxisMap::of(op).value();
    for (const auto& axes : map.operands) {
      for (const auto& axis : axes)
        absl::StrAppend(&text, axis.result_axis ? absl::StrCat(*axis.result_axis) : "-",
                        axis.is_parallel ? "" : "!");
      text += ' ';
    }
    return text;
  };
  EXPECT_EQ(text_of(builder.create<Tanh>({x})), "012 ");
  EXPECT_EQ(text_of(builder.create<MaxPool1D>({x})), text_of(builder.create<coco::MaxPool1D>({x})));
  EXPECT_EQ(text_of(builder.create<Conv1D>({x, x})), text_of(builder.create<coco::Conv1D>({x, x})));
}

}  // namespace
}  // namespace acme
