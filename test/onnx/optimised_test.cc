// Optimising an imported model must not change what it computes, whatever the model declares and
// wherever runtimes differ. Expected values are ONNX Runtime's, with its own optimiser off.
#include <cstdint>
#include <memory>
#include <string>
#include <vector>

#include "absl/strings/str_cat.h"
#include "coco/ir/cpu/cpu.h"
#include "coco/ir/graph/printer.h"
#include "coco/ir/onnx/export.h"
#include "coco/ir/onnx/import.h"
#include "coco/ir/passes/passes.h"
#include "coco/test/support/status.h"
#include "gmock/gmock.h"
#include "gtest/gtest.h"
#include "protos.h"

namespace coco::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::Not;

absl::StatusOr<std::unique_ptr<Graph>> optimise(const Bytes& bytes,
                                                const OnnxImportOptions& options = {}) {
  COCO_ASSIGN_OR_RETURN(const Module module, parse_onnx(bytes, options));
  COCO_ASSIGN_OR_RETURN(std::unique_ptr<Graph> graph, module.freeze("forward"));
  const PassOptions passes{std::make_shared<Backend>(cpu::backend())};
  COCO_RETURN_IF_ERROR(builtin_passes().run(*graph, "default", passes).status());
  return graph;
}

std::string optimised_text(const Bytes& bytes, const OnnxImportOptions& options = {}) {
  const auto graph = optimise(bytes, options);
  EXPECT_OK(graph);
  return graph.ok() ? to_string(**graph) : "";
}

// Optimises the model, writes it, reads it back and runs it.
absl::StatusOr<Tensor> optimised_result(const Bytes& bytes, const Tensor& x) {
  COCO_ASSIGN_OR_RETURN(const auto graph, optimise(bytes));
  COCO_ASSIGN_OR_RETURN(const std::string written, serialize_onnx(*graph));
  OnnxImportOptions options;
  options.unit.backend = std::make_shared<Backend>(cpu::backend());
  COCO_ASSIGN_OR_RETURN(const Module module, parse_onnx(written, options));
  COCO_ASSIGN_OR_RETURN(const StackValue y, (*module.method("forward"))({x}));
  return y.to_tensor();
}

// For a graph from x, which is [0, 1, 2, 3], to y.
template <class T = int64_t>
std::vector<T> y_of(const Bytes& nodes, const Bytes& functions = "") {
  const auto y =
      optimised_result(model(nodes + input("x", "f32[4]") + output("y", "?")) + functions,
                       Tensor::of<float>({4}, {0, 1, 2, 3}));
  EXPECT_OK(y);
  if (!y.ok()) return {};
  return {y->values<T>().begin(), y->values<T>().end()};
}

Bytes list(const std::string& name, const std::vector<int64_t>& values) {
  return node(name + " = Constant", integers("value_ints", values));
}
Bytes number(const std::string& name, int64_t value) {
  return node(name + " = Constant", integer("value_int", value));
}
Bytes join(absl::string_view line) { return node(line, integer("axis", 0)); }

// A body whose first arguments are i and c, and whose first output is c.
Bytes body(const Bytes& rest, const std::string& suffix = "") {
  return subgraph("body", input("i" + suffix, "i64[]") + input("c" + suffix, "bool[]") +
                              output("c" + suffix, "bool[]") + rest);
}

TEST(DeclaredShapes, OfInnerValuesAreNotFolded) {
  const Bytes found = node("t = NonZero x") + node("y = Shape t");
  EXPECT_THAT(y_of(found + value_info("t", "i64[1,2]")), ElementsAre(1, 3));
  EXPECT_THAT(y_of(node("y = f:count x"),
                   function("count", node("t = NonZero x", "", kInFunction) +
                                         node("y = Shape t", "", kInFunction) +
                                         field(12, value_info("t", "i64[1,2]").substr(2)))),
              ElementsAre(1, 3));

  // The shape is [1, 4], from x's elements.
  const Bytes reshaped = node("n = Cast x", integer("to", 7)) + list("at", {1, 3}) +
                         list("more", {0, 1}) + node("m = Gather n at") + node("s = Add m more") +
                         node("t = Reshape x s") + node("y = Shape t");
  EXPECT_THAT(y_of(reshaped + value_info("t", "f32[2,2]")), ElementsAre(1, 4));
}

TEST(DeclaredShapes, OfOutputsAreNotFolded) {
  const Bytes branch = node("r = NonZero x") + output("r", "i64[1,2]");
  EXPECT_THAT(
      y_of(node("m = ReduceMax x") + node("c = Cast m", integer("to", 9)) +
           node("t = If c", subgraph("then_branch", branch) + subgraph("else_branch", branch)) +
           node("y = Shape t")),
      ElementsAre(1, 3));
  EXPECT_THAT(
      optimised_text(model(node("t = NonZero x") + node("y = Shape t") + input("x", "f32[4]") +
                           output("t", "i64[1,2]") + output("y", "i64[2]"))),
      HasSubstr("Shape(%t)"));
}

TEST(DeclaredShapes, OfOpaqueResultsAreFoldedOnlyIfTrusted) {
  const Bytes bytes = model(node("t = f:Custom x") + node("y = Shape t") + input("x", "f32[4]") +
                            output("y", "i64[1]") + value_info("t", "f32[7]"));
  ASSERT_OK_AND_ASSIGN(const auto graph, optimise(bytes));
  EXPECT_THAT(to_string(*graph), HasSubstr("Shape(%t)"));
  EXPECT_THAT(serialize_onnx(*graph).value_or(""), HasSubstr(value_info("t", "f32[7]")));
  OnnxImportOptions options;
  options.trust_declared_shapes = true;
  EXPECT_THAT(optimised_text(bytes, options), HasSubstr("i64[1]{7}"));
}

TEST(DeclaredShapes, DoNotMakeTwoSizesEqual) {
  const auto y = optimised_result(
      model(node("t = NonZero x") + node("a = Shape x") + node("b = Shape t", integer("start", 1)) +
            join("y = Concat a b") + input("x", "f32[N]") + output("y", "i64[2]") +
            value_info("t", "i64[1,N]")),
      Tensor::of<float>({3}, {0, 0, 1}));
  ASSERT_OK(y);
  EXPECT_THAT(y->values<int64_t>(), ElementsAre(3, 1));
}

TEST(DeclaredShapes, InASequenceInputAreNotFolded) {
  const Bytes two_floats = field(1, field(1, 1) + field(2, field(1, field(1, 2))));
  const Bytes sequence = input("s", "?", field(2, field(4, field(1, two_floats))));
  ASSERT_OK_AND_ASSIGN(const auto graph,
                       optimise(model(number("o", 0) + node("t = SequenceAt s o") +
                                      node("y = Shape t") + sequence + output("y", "i64[1]"))));
  EXPECT_THAT(to_string(*graph), HasSubstr("Shape(%t)"));
  EXPECT_THAT(serialize_onnx(*graph).value_or(""), HasSubstr(sequence));
}

TEST(DeclaredShapes, GiveWayToWhatFoldingReveals) {
  ASSERT_OK_AND_ASSIGN(
      const auto graph,
      optimise(model(list("m", {-1, -4}) + node("s = Abs m") + node("y = Reshape x s") +
                     input("x", "f32[4]") + output("y", "f32[2,2]"))));
  EXPECT_THAT(serialize_onnx(*graph).value_or(""), HasSubstr(output("y", "f32[1,4]")));
}

TEST(LoopInvariants, DoNotComeFromADeclaration) {
  const Bytes doubles = input("v", "f32[4]") + join("w = Concat v v") + node("s = Size v") +
                        output("w", "f32[4]") + output("s", "i64[]");
  EXPECT_THAT(y_of(number("n", 3) + node("z y = Loop n _ x", body(doubles))),
              ElementsAre(4, 8, 16));
}

TEST(LoopInvariants, HoldOfAChangeThatTakesManyIterationsToArrive) {
  for (const int length : {2, 3, 4, 7}) {
    // v0 doubles, and each of the others takes its predecessor's value.
    Bytes shifts = join("w = Concat v0 v0") + output("w", "f32[4]");
    std::string results;
    std::string operands;
    for (int i = 0; i < length; ++i) {
      const std::string name = absl::StrCat("v", i);
      shifts += input(name, "f32[4]") + (i + 1 < length ? output(name, "f32[4]") : "");
      absl::StrAppend(&results, "z", i, " ");
      operands += " x";
    }
    shifts += node(absl::StrCat("s = Size v", length - 1)) + output("s", "i64[]");
    std::vector<int64_t> sizes(length, 4);
    sizes.push_back(8);
    EXPECT_EQ(y_of(number("n", length + 1) +
                   node(absl::StrCat(results, "y = Loop n _", operands), body(shifts))),
              sizes);
  }
}

TEST(LoopInvariants, KeepTheSizesThatLast) {
  const Bytes doubles = input("v", "?") + join("w = Concat v v") + output("w", "?");
  EXPECT_THAT(optimised_text(model(node("y = Loop n _ x", body(doubles)) + input("n", "i64[]") +
                                   input("x", "f32[1,3]") + output("y", "?"))),
              HasSubstr("%v: f32[?,3]"));
}

TEST(LoopInvariants, AreProvenEvenWhereDeclarationsAreTrusted) {
  const Bytes doubles = input("v", "f32[1]") + join("w = Concat v v") + output("w", "?");
  OnnxImportOptions options;
  options.trust_declared_shapes = true;
  EXPECT_THAT(optimised_text(model(node("t = f:Custom") + node("y = Loop n _ t", body(doubles)) +
                                   input("n", "i64[]") + output("y", "?")),
                             options),
              HasSubstr("Concat(%v, %v) : f32[*]"));
}

TEST(LoopInvariants, AreFoundInDeepNestsWithoutABlowUp) {
  // Every level starts afresh from x, so every level's first guess fails.
  Bytes nest = join("w0 = Concat x x");
  for (int depth = 1; depth <= 40; ++depth) {
    const std::string level = absl::StrCat(depth);
    nest += input("v" + level, "?") + output(absl::StrCat("w", depth - 1), "?");
    nest = node(absl::StrCat("w", level, " = Loop n _ x"), body(nest, level));
  }
  EXPECT_THAT(y_of(number("n", 1) + nest + node("y = Shape w40")), ElementsAre(8));
}

TEST(SubgraphInitializers, ThatAreAlsoInputsAreConstantsIfNothingFeedsThem) {
  const Bytes adds = input("v", "f32[4]") + input("k", "f32[1]") + node("w = Add v k") +
                     initializer("k", {1}, raw_floats({2})) + output("w", "f32[4]");
  EXPECT_THAT(y_of<float>(number("n", 3) + node("y = Loop n _ x", body(adds))),
              ElementsAre(6, 7, 8, 9));

  const Bytes fallback = initializer("v", {1}, raw_floats({20}));
  const Bytes doubles = input("v", "f32[4]") + node("w = Add v v") + fallback + output("w", "?");
  const Bytes fed = number("n", 2) + node("y = Loop n _ x", body(doubles));
  EXPECT_THAT(y_of<float>(fed), ElementsAre(0, 4, 8, 12));
  ASSERT_OK_AND_ASSIGN(const Module module,
                       parse_onnx(model(fed + input("x", "f32[4]") + output("y", "?"))));
  EXPECT_THAT(serialize_onnx(module).value_or(""), HasSubstr(fallback));
}

TEST(WhereRuntimesDiffer, NoSizeIsFolded) {
  struct Row {
    Bytes nodes;  // From x, which is f32[1,1,6], to t.
    bool is_disputed;
  };
  const auto backwards = [](const Bytes& end) {
    return list("m", {-1}) + end + node("t = Slice x m e m m");
  };
  const Bytes same = text("auto_pad", "SAME_UPPER");
  const auto transposed = [&](int64_t stride, const Bytes& more = "") {
    return initializer("w", {1, 1, 2}, raw_floats({1, 2})) +
           node("t = ConvTranspose x w", same + integers("strides", {stride}) + more);
  };
  const auto pool = [&](const std::string& name, int64_t dilation) {
    return node("t = " + name + " x",
                same + integers("kernel_shape", {2}) + integers("dilations", {dilation}));
  };
  const auto piece = [](int64_t keepdims) {
    return number("k", 1) + number("o", 0) +
           node("s = SplitToSequence x k", integer("keepdims", keepdims)) +
           node("t = SequenceAt s o");
  };
  const Row rows[] = {
      // The last size is 6 in ONNX Runtime, and 0 in the specification.
      {backwards(list("e", {INT64_MAX})), true},
      {backwards(list("e", {INT32_MAX})), true},
      {backwards(list("f", {-INT64_MAX}) + node("e = Abs f")), true},
      {backwards(list("e", {INT64_MAX - 1})), false},
      {backwards(list("e", {INT64_MIN})), false},
      {transposed(3), true},  // 17 and 18.
      {transposed(2), false},
      {transposed(3, integers("output_padding", {1})), false},
      {pool("MaxPool", 2), true},  // 5 and 6.
      {pool("AveragePool", 2), true},
      {pool("LpPool", 2), true},
      {pool("MaxPool", 1), false},
      {piece(0), true},  // The rank is 2 and 3.
      {piece(1), false},
  };
  for (const auto& [nodes, is_disputed] : rows) {
    const std::string result = optimised_text(
        model(nodes + node("y = Shape t") + input("x", "f32[1,1,6]") + output("y", "?")));
    EXPECT_EQ(result.find("Shape(") != std::string::npos, is_disputed)
        << "row " << &nodes - &rows[0].nodes << ": " << result;
  }
}

TEST(WhereRuntimesDiffer, NoElementIsFolded) {
  const Bytes x = initializer("x", {4}, raw_floats({0, 1, 2, 3})) + output("y", "?");
  EXPECT_THAT(optimised_text(model(x + list("m", {-1}) + list("f", {-INT64_MAX}) +
                                   node("e = Abs f") + node("y = Slice x m e m m"))),
              HasSubstr("Slice("));
  // [1] in ONNX Runtime, and [0] in the specification.
  const auto pooled = [&](int64_t stride) {
    return optimised_text(
        model(initializer("x", {1, 1, 4}, raw_floats({0, 1, 2, 3})) + output("y", "?") +
              node("y = MaxPool x", text("auto_pad", "SAME_UPPER") + integers("kernel_shape", {1}) +
                                        integers("strides", {stride}))));
  };
  EXPECT_THAT(pooled(4), HasSubstr("MaxPool1D("));
  EXPECT_THAT(pooled(2), Not(HasSubstr("MaxPool1D(")));
}

// ONNX Runtime stops after one iteration, and the specification after all five.
TEST(WhereRuntimesDiffer, ALoopWithNoConditionKeepsItsBlocks) {
  const Bytes stops =
      subgraph("body", input("i", "i64[]") + input("c", "bool[]") + input("v", "f32[4]") +
                           node("d = Less n i") + node("w = Add v v") + output("d", "bool[]") +
                           output("w", "f32[4]"));
  const Bytes loop = number("n", 5) + node("y = Loop n _ x", stops);
  EXPECT_THAT(optimised_text(model(loop + input("x", "f32[4]") + output("y", "?"))),
              testing::AllOf(HasSubstr("Loop(%n, _, %x)"), HasSubstr("%d = Less(%n, %i)"),
                             HasSubstr("return %d, %w")));
  EXPECT_THAT(y_of<float>(loop), ElementsAre(0, 32, 64, 96));
}

TEST(NarrowSizes, AreNotTakenToFit) {
  // N * 2^30 wraps to 0 in i32 when N is 4.
  const Bytes to_i32 = integer("to", 6);
  const auto y = optimised_result(
      model(node("n = Shape x") + list("k", {1 << 30}) + node("wide = Mul n k") +
            node("narrow = Cast wide", to_i32) + node("back = Cast narrow", integer("to", 7)) +
            join("y = Concat wide back") + input("x", "f32[N]") + output("y", "i64[2]")),
      Tensor::of<float>({4}, {0, 1, 2, 3}));
  ASSERT_OK(y);
  EXPECT_THAT(y->values<int64_t>(), ElementsAre(int64_t{1} << 32, 0));
}

}  // namespace
}  // namespace coco::test
