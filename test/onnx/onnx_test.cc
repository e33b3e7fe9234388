#include <filesystem>
#include <string>
#include <vector>

#include "absl/strings/str_cat.h"
#include "coco/core/internal/file.h"
#include "coco/ir/cpu/cpu.h"
#include "coco/ir/graph/printer.h"
#include "coco/ir/ir.h"
#include "coco/ir/onnx/export.h"
#include "coco/ir/onnx/import.h"
#include "coco/ir/onnx/opset.h"
#include "coco/ir/text/module_text.h"
#include "coco/ir/text/parser.h"
#include "coco/test/support/folder.h"
#include "coco/test/support/small_stack.h"
#include "coco/test/support/status.h"
#include "coco/test/support/types.h"
#include "gmock/gmock.h"
#include "gtest/gtest.h"
#include "protos.h"

namespace coco::test {
namespace {

using internal::write_file;
using testing::ElementsAre;
using testing::HasSubstr;

std::string text_of(const absl::StatusOr<Module>& module) {
  if (!module.ok()) return module.status().ToString();
  return to_string(**module->unit().graph_of("Model.forward"));
}

// A graph from x to y.
Bytes unary(const Bytes& nodes, absl::string_view x = "f32[2,3]", absl::string_view y = "?") {
  return nodes + input("x", x) + output("y", y);
}

Bytes external(const std::string& location, const Bytes& more = "") {
  const Bytes reference = entry(13, "location", location) + more + field(14, 1);
  return model(initializer("y", {2}, reference) + output("y", "f32[2]"));
}

Bytes nested_ifs(int depth) {
  return depth == 0 ? "" : node("y = If x", subgraph("then_branch", nested_ifs(depth - 1)));
}

Bytes nested_sequences(int depth) {
  return depth == 0 ? "" : field(4, field(1, nested_sequences(depth - 1)));
}

TEST(OnnxImport, NamesTheCauseOfEachFault) {
  const Bytes good = model(unary(node("y = Relu x")));
  const Bytes calls_a = model(unary(node("y = f:a x")));
  const std::pair<Bytes, const char*> cases[] = {
      {"", "it is empty"},
      {"<!DOCTYPE html>", "it starts with \"<!DOCTYPE html>\", and is not an ONNX model"},
      {"version https://git-lfs.github.com/spec/v1\n", "Git LFS pointer"},
      {good.substr(0, 20), "truncated"},
      {field(1, 10), "it has 0 graphs"},
      {field(1, 10) + "\x3a\x80\x80\x80\x80\x10", "truncated"},  // A graph of 2^32 bytes.
      {field(1, 10) + field(7, ""), "it imports no opset"},
      {model(unary(node("y = Add x w", field(3, "sum")))), R"(Add "sum": "w" is not defined)"},
      {model(unary("")), R"(output "y": "y" is not defined)"},
      {model(unary(node("y = Add x t") + node("t = Relu y"))), "depends on it in a cycle"},
      {model(unary(node("y = Relu x") + node("y = Neg x"))), R"("y" is defined twice)"},
      {model(unary(input("x", "f32[]"))), R"(two inputs are named "x")"},
      {model(unary(node("y = Relu x x"))), "found 2 inputs, expected (x)"},
      {model(unary(node("y = MatMul x x"))), R"(the MatMul that makes "y": )"},
      {model(initializer("w", {3}, raw_floats({1, 2}))),
       R"(initializer "w": the data of f32[3] has 8 bytes, expected 12)"},
      {model(initializer("w", {int64_t{1} << 40}, field(2, 7) + field(7, 1))), "has 8 bytes"},
      {model(initializer("w", {int64_t{1} << 40, int64_t{1} << 40}, "")), "overflows"},
      {model(initializer("w", {-1}, "")), "a dimension of -1"},
      {external("w.bin"), "the model was not read from a file"},
      {model(nested_ifs(65)), "graphs are nested more than 64 deep"},
      {model(input("x", "?", field(2, nested_sequences(100)))), "a type is nested more than"},
      {calls_a + function("a", node("y = f:b x", "", kInFunction)) +
           function("b", node("y = f:a x", "", kInFunction)),
       R"(in a cycle: "f.a" -> "f.b" -> "f.a")"},
      {calls_a + function("a", node("y = MatMul x x", "", kInFunction)),
       R"(in function "f.a": the MatMul)"},
  };
  OnnxImportOptions options;
  options.strict = true;
  for (const auto& [bytes, message] : cases)
    EXPECT_THAT(parse_onnx(bytes, options), FailsWith(message));
}

struct Case {
  Bytes model;
  const char* text;  // A part of the imported graph.
};

// Each is written as the exporter would write it, so it must come back byte for byte.
std::vector<Case> faithful_cases() {
  const auto one = [](const Bytes& nodes, int opset, absl::string_view y,
                      absl::string_view x = "f32[2,3]") {
    return model(unary(nodes, x, y), opset);
  };
  const Bytes branch = node("t = Neg x") + output("t", "f32[2,3]") + field(2, "branch");
  const Bytes odd_symbols = field(1, field(2, "Min(a, %2C)")) + field(1, field(2, "3"));
  const Bytes growing = node("w = Concat v v", integer("axis", 0)) + input("i", "i64[]") +
                        input("c", "bool[]") + input("v", "f32[1]") + output("c", "bool[]") +
                        output("w", "f32[2]") + field(2, "body");
  const Bytes named_w = initializer("w", {1}, raw_floats({5}));
  return {
      {one(node("y = Unsqueeze x", integers("axes", {0})), 11, "f32[1,2,3]"), "Unsqueeze(%x, %0)"},
      {one(node("y = ReduceMax x", integers("axes", {1})), 17, "f32[2,1]"), "value=i64[1]{1}"},
      {one(node("y = Clip x", real("max", 6)), 9, "f32[2,3]"), "Clip(%x, _, %0)"},
      {one(node("y = Pad x", integers("pads", {0, 1, 0, 0}) + real("value", 2)), 10, "f32[2,4]"),
       "Pad(%x, %0, %1)"},
      {one(node("y = Slice x", integers("starts", {1}) + integers("ends", {2})), 9, "f32[1,3]"),
       "Slice(%x, %0, %1)"},
      {one(node("y i = TopK x", integer("k", 1)), 9, "f32[2,1]"), "TopK(%x, %0)"},
      {one(node("y z = Split x"), 11, "f32[1,3]"), "Split(%x, num_outputs=2)"},
      {one(node("y = Dropout x", real("ratio", 0.25)), 9, "f32[2,3]"), "Dropout(%x, %0)"},
      {one(node("y = Softmax x", integer("axis", 1)), 11, "f32[2,3]"), " Softmax(%x, axis=1)"},
      {one(node("y = Softmax x", integer("axis", 0)), 11, "f32[2,3]"), "FlatSoftmax(%x, axis=0)"},
      {one(node("y = Cast x", integer("to", 7)), 9, "i64[2,3]"), "to=\"i64\""},
      {one(node("y i = MaxPool x", integers("kernel_shape", {2}) + text("auto_pad", "SAME_LOWER")),
           12, "f32[1,1,4]", "f32[1,1,4]"),
       "%i = MaxPoolIndices1D(%x, window=[2], auto_pad=\"same_lower\")"},
      {one(node("y = If x",
                subgraph("then_branch",
                         node("t = Not x") + output("t", "bool[]") + field(2, "yes")) +
                    subgraph("else_branch",
                             node("t = Identity x") + output("t", "bool[]") + field(2, "no"))),
           21, "bool[]", "bool[]"),
       " If(%x)"},

      // What coco does not model.
      {one(node("y _ = f:Custom x _", real("a", 1) + subgraph("body", branch)), 21, "f32[N]"),
       "f.Custom(%x, _, a=1.0, body="},
      {one(node("y = Relu x", integer("novel", 1)), 21, "f32[2,3]"), "ai.onnx.Relu(%x, novel=1)"},
      {one(node("y = Gelu x", text("approximate", "x")), 21, "f32[2,3]"), "ai.onnx.Gelu("},
      {one(node("y = Gelu x"), 19, "f32[2,3]"), "ai.onnx.Gelu("},
      {one(node("y = Relu x"), 6, "f32[2,3]"), "ai.onnx.Relu("},
      {one(node("y = Relu x"), 30, "f32[2,3]"), "ai.onnx.Relu("},
      {one(node("y = Cast x", integer("to", 257)), 21, "f32[2,3]"), "ai.onnx.Cast(%x, to=257)"},
      {one(node("y z = Relu x"), 21, "f32[2,3]"), "ai.onnx.Relu("},
      {one(node("y = Reshape x x", integer("allowzero", 1)), 13, "f32[2,3]"), "ai.onnx.Reshape("},
      {one(node("y = Neg x"), 21, "c64[2]", "c64[2]"), "ai.onnx.Neg("},
      {one(node("y = f:Custom x", field(5, field(1, "none") + field(20, 6))), 21, "f32[2]"),
       "f.Custom(%x, none="},
      {model(node("y = Relu w") + field(15, field(1, field(8, "w"))) + output("y", "f32[1]")),
       "sparse_initializer"},

      // Constants, defaults and declarations.
      {model(node("y = Relu w") + named_w + input("w", "f32[1]") + output("y", "f32[1]"), 9, 4),
       "(%w: f32[1] = f32[1]{5.0})"},
      {model(node("y = Relu w") + named_w + input("w", "f32[1]") + output("y", "f32[1]"), 9, 3),
       "%w = Constant("},
      {one(node("y = Relu x"), 21, "f32[other,?]", "f32[N,3]"), "ReLU(%x) : f32[N,3]"},
      {model(unary(node("t = f:Custom x") + node("y = Relu t"), "f32[2]", "f32[M]") +
             value_info("t", "f32[M]")),
       R"(%t meta {"onnx.shape": "'M"} = f.Custom(%x) : f32[*])"},
      {model(unary(node("t = f:Custom x") + node("y = Relu t"), "f32[2]", "f32[]") +
             field(13, field(1, "t") + field(2, field(1, field(1, 1) + field(2, odd_symbols))))),
       "ReLU(%t) : f32[*]"},
      {one(node("y = NonZero x"), 21, "i64[2,5]"), "NonZero(%x) : i64[2,?]"},
      {model(node("y = Loop n _ x", subgraph("body", growing)) + input("n", "i64[]") +
             input("x", "f32[1]") + output("y", "f32[8]")),
       "Concat(%v, %v) : f32[?]"},
      {model(unary(node("y = Relu x"), "f32[2]", "f32[2]") + output("y", "f32[2]")), "%y, %y"},
      {model(input("x", "f32[2]") + output("x", "f32[2]")), "return x = %x"},
  };
}

TEST(OnnxRoundTrip, GivesBackTheSameBytesAlsoThroughText) {
  for (const Case& example : faithful_cases()) {
    SCOPED_TRACE(example.text);
    ASSERT_OK_AND_ASSIGN(const Module module, parse_onnx(example.model));
    EXPECT_THAT(text_of(module), HasSubstr(example.text));
    ASSERT_OK_AND_ASSIGN(const std::string bytes, serialize_onnx(module));
    EXPECT_EQ(bytes, example.model);

    const Folder folder;
    ASSERT_OK(save_module(module, folder / "m.coco"));
    ASSERT_OK_AND_ASSIGN(const Module reread, load_module(folder / "m.coco"));
    EXPECT_EQ(serialize_onnx(reread).value_or(""), example.model);
  }
}

TEST(OnnxRoundTrip, KeepsNotesAndUnknownFields) {
  const Bytes denoted = field(2, field(1, field(1, 1)) + field(6, "IMAGE"));
  const std::vector<Bytes> notes = {
      field(6, "of node") + entry(9, "onnx.opset", "a trap") + field(77, 5),
      field(3, "of input") + entry(4, "unit", "m"),
      field(3, "of output"),
      field(12, "of tensor"),
      field(10, "of graph") + entry(16, "k", "v"),
      field(2, "maker") + field(5, 3) + entry(14, "licence", "\xff\n") + field(99, "novel")};
  const Bytes original = model(node("y = Add x w", notes[0]) + input("x", "?", denoted + notes[1]) +
                               output("y", "f32[1]", notes[2]) +
                               initializer("w", {1}, raw_floats({1}) + notes[3]) + notes[4]) +
                         notes[5];
  ASSERT_OK_AND_ASSIGN(const Module module, parse_onnx(original));
  ASSERT_OK_AND_ASSIGN(const std::string bytes, serialize_onnx(module));
  for (const Bytes& note : notes) EXPECT_THAT(bytes, HasSubstr(note));
  EXPECT_THAT(bytes, HasSubstr(denoted));
  EXPECT_EQ(bytes.size(), original.size());
}

TEST(OnnxRoundTrip, SurvivesDamageToAnyByte) {
  int accepted = 0;
  for (const Case& example : faithful_cases()) {
    for (size_t i = 0; i < example.model.size(); ++i) {
      Bytes bytes = example.model;
      bytes[i] = static_cast<char>(bytes[i] ^ (1 << i % 8));
      const absl::StatusOr<Module> module = parse_onnx(bytes);
      const absl::StatusOr<std::string> written =
          module.ok() ? serialize_onnx(*module) : module.status();
      if (!written.ok()) continue;
      ++accepted;
      EXPECT_OK(parse_onnx(*written)) << text_of(module);
    }
  }
  EXPECT_GT(accepted, 100);
}

std::vector<float> run(const Bytes& bytes, const Tensor& x) {
  OnnxImportOptions options;
  options.unit.backend = std::make_shared<Backend>(cpu::backend());
  const absl::StatusOr<Module> module = parse_onnx(bytes, options);
  const auto y = module.ok() ? (*module->method("forward"))({x}) : module.status();
  EXPECT_OK(y);
  if (!y.ok()) return {};
  return {y->to_tensor().values<float>().begin(), y->to_tensor().values<float>().end()};
}

TEST(OnnxImport, OldSoftmaxSpansTheTrailingAxes) {
  const Tensor x = Tensor::of<float>({1, 2, 2}, {7, 7, 7, 7});
  const Bytes graph = unary(node("y = Softmax x"), "f32[1,2,2]");
  EXPECT_THAT(run(model(graph, 12), x), ElementsAre(0.25, 0.25, 0.25, 0.25));
  EXPECT_THAT(run(model(graph, 13), x), ElementsAre(0.5, 0.5, 0.5, 0.5));
}

TEST(OnnxImport, SortsNodesByWhatTheirSubgraphsReadToo) {
  const Bytes branch = node("r = Neg t") + output("r", "?");
  const Bytes graph = node("y = If c", subgraph("else_branch", output("x", "?")) +
                                           subgraph("then_branch", branch)) +
                      node("c = Greater t x") + node("t = Add x x");
  EXPECT_THAT(run(model(unary(graph, "f32[]")), Tensor::scalar(2.F)), ElementsAre(-4));
  EXPECT_THAT(run(model(unary(graph, "f32[]")), Tensor::scalar(-2.F)), ElementsAre(-2));
}

TEST(OnnxFunctions, AreSpecialisedAndWrittenBack) {
  const Bytes reference = field(5, field(1, "alpha") + field(20, 1) + field(21, "slope"));
  const Bytes fallback = field(11, real("slope", 0.5).substr(2));
  const Bytes unused = function("unused", node("y = Neg x", "", kInFunction));
  const Bytes original =
      model(unary(
          node("a = f:outer x") + node("b = f:leak a", real("slope", 3)) + node("y = f:outer b"),
          "f32[]")) +
      function("outer", node("y = f:leak x", "", kInFunction)) +
      function("leak", node("y = LeakyRelu x", reference, kInFunction) + fallback) + unused;
  ASSERT_OK_AND_ASSIGN(const Module module, parse_onnx(original));
  EXPECT_EQ(module.unit().functions().size(), 4);  // With forward, and two of leak.
  ASSERT_OK_AND_ASSIGN(const std::string written, serialize_onnx(module));
  EXPECT_THAT(written, HasSubstr(unused));
  for (const Bytes& bytes : {original, written})
    EXPECT_THAT(run(bytes, Tensor::scalar(-8.F)), ElementsAre(-6));

  OnnxImportOptions options;
  options.max_function_nodes = 5;
  EXPECT_THAT(parse_onnx(original, options), FailsWith("more than the limit of 5 nodes"));
}

TEST(OnnxFunctions, AndNodesFormChainsOfAnyLength) {
  constexpr int kLength = 2000;
  Bytes nodes = node("y = f:0 v0");
  Bytes functions = function(absl::StrCat(kLength), node("y = Neg x", "", kInFunction));
  for (int i = 0; i < kLength; ++i) {
    nodes += node(absl::StrCat("v", i, " = Neg v", i + 1));
    functions += function(absl::StrCat(i), node(absl::StrCat("y = f:", i + 1, " x"), "", 7));
  }
  nodes += node(absl::StrCat("v", kLength, " = Neg x"));
  on_small_stack([&] {
    ASSERT_OK_AND_ASSIGN(const Module module, parse_onnx(model(unary(nodes)) + functions));
    EXPECT_OK(serialize_onnx(module));
  });
}

TEST(OnnxExternalData, StaysInsideTheFolder) {
  const Folder folder;
  std::filesystem::create_directory(folder / "in");
  const std::string path = folder / "in/m.onnx";
  const Bytes floats = "?" + raw_floats({1, 2}).substr(2);
  ASSERT_OK(write_file(folder / "in/w.bin", floats));
  ASSERT_OK(write_file(folder / "outside.bin", floats));
  std::filesystem::create_symlink("../outside.bin", folder / "in/link.bin");
  const std::pair<Bytes, const char*> cases[] = {
      {external("w.bin", entry(13, "offset", "1")), "f32[2]{1.0, 2.0}"},
      {external("w.bin", entry(13, "offset", "2")), "8 bytes at offset 2 of \"w.bin\""},
      {external("w.bin", entry(13, "offset", "-1")), "expected a number of bytes"},
      {external("w.bin", entry(13, "length", "4")), "has 4 bytes, expected 8"},
      {external("gone.bin"), "its external data is missing"},
      {external("../outside.bin"), "expected a file inside the model's folder"},
      {external(folder / "outside.bin"), "expected a file inside the model's folder"},
      {external("link.bin"), "expected a file inside the model's folder"},
  };
  for (const auto& [bytes, text] : cases) {
    ASSERT_OK(write_file(path, bytes));
    EXPECT_THAT(text_of(load_onnx(path)), HasSubstr(text));
  }
}

TEST(OnnxExternalData, OfWhatIsCarriedAsBytesComesAlong) {
  const Folder folder;
  ASSERT_OK(write_file(folder / "w.bin", "abcdefgh"));
  const Bytes tensor =
      field(1, 2) + field(2, 1) + field(8, "w") + entry(13, "location", "w.bin") + field(14, 1);
  const Bytes sparse = field(1, tensor) + field(3, 2);
  const Bytes holds_sparse = field(5, field(1, "sparse_value") + field(22, sparse) + field(20, 11));
  const Bytes holds_dense = field(5, field(1, "value") + field(5, tensor) + field(20, 4));
  const Bytes plain = model(node("y = Relu x") + input("x", "f32[2]") + output("y", "?"));
  for (const Bytes& bytes :
       {model(field(15, sparse) + node("y = f:Use w") + output("y", "?")),
        model(node("y = Constant", holds_sparse) + output("y", "?")),
        plain + function("unused", node("y = Constant", holds_dense, kInFunction)),
        plain + field(20, field(2, field(5, tensor)))}) {
    ASSERT_OK(write_file(folder / "m.onnx", bytes));
    ASSERT_OK_AND_ASSIGN(const Module module, load_onnx(folder / "m.onnx"));
    ASSERT_OK_AND_ASSIGN(const std::string written, serialize_onnx(module));
    EXPECT_THAT(written,
                testing::AllOf(HasSubstr(field(9, "abcdefgh")), testing::Not(HasSubstr("w.bin"))));
  }
}

TEST(OnnxExternalData, IsWrittenPastTheLimitEvenOverItsSource) {
  const Folder folder;
  const std::string path = folder / "m.onnx";
  const Bytes original = model(initializer("y", {500}, raw_floats(std::vector<float>(500, 3))) +
                               output("y", "f32[500]"));
  ASSERT_OK(write_file(path, original));
  OnnxExportOptions options;
  options.max_file_bytes = 1000;
  for (int round = 0; round < 2; ++round) {
    ASSERT_OK_AND_ASSIGN(const Module module, load_onnx(path));
    ASSERT_OK(save_onnx(module, path, options));
    EXPECT_THAT(folder.names(), ElementsAre("m.onnx", "m.onnx.data"));
    EXPECT_LT(std::filesystem::file_size(path), 1000);
    EXPECT_EQ(serialize_onnx(module).value_or(""), original);
    EXPECT_THAT(serialize_onnx(module, options), FailsWith("expected at most 1000"));
  }
  ASSERT_OK_AND_ASSIGN(const Module module, load_onnx(path));
  EXPECT_EQ(serialize_onnx(module).value_or(""), original);
}

TEST(OnnxExport, SpellsOpsForTheOpsetOrSaysWhyNot) {
  struct Row {
    const char* body;
    std::optional<int64_t> opset;
    const char* result;  // A part of the graph once it is read back, or of the error.
  };
  const Row rows[] = {
      {"%y = Gelu(%x)", 20, " Gelu(%x)"},
      {"%y = Gelu(%x)", 13, " Erf("},
      {"%y = Gemm(%x, %x)", 9, "Constant(value=f32[]{0.0})"},
      {"%y = Concat(%x, %x, axis=-1)", 9, "axis=1"},
      {"%y = Softmax(%x)", 11, " Softmax(%x)"},
      {"%y = Softmax(%x, axis=0)", 11, "Softmax along an inner axis needs opset 13"},
      {"%y = FlatSoftmax(%x, axis=0)", 13, " Flatten(%x, axis=0)"},
      {"%t = NonZero(%x)\n%u = Cast(%t, to=\"f32\")\n%y = FlatSoftmax(%u, axis=0)", 13,
       "allowzero needs opset 14"},
      {"%y, %z = Split(%x, num_outputs=2)", 11, "i64[2]{2, 1}"},
      {"%y = ReduceMax(%x, %n)", 17, "ReduceMax with axes computed"},
      {"%y = Trilu(%x)", 13, "opset 13 has no such operator"},
      {"%y = ReLU(%n)", 13, "Relu on integers needs opset 14"},
      {"%y = ReLU(%x)", 30, "the opset is 30, expected 7 to 29"},
      {"%y = ReLU(%x)", {}, R"("onnx.opset": "21")"},
      {"%y = CumProd(%x, %n)", {}, R"("onnx.opset": "26")"},
      {"%y = acme.Op(%x, k=[1, 2.0]) : f32[1]", {}, "which ONNX cannot hold"},
      {"%y = acme.Op(%x) : f32[1]", {}, R"("onnx.opset.acme": "1")"},
      {"%x~1 = Neg(%x) name a\n%y = Neg(%x~1) name a", {}, "Neg(%x_1) : f32[3,3] name a_1"},
  };
  for (const Row& row : rows) {
    SCOPED_TRACE(row.body);
    ASSERT_OK_AND_ASSIGN(const auto graph,
                         parse_graph(absl::StrCat("graph(%x: f32[3,3], %n: i64[1]) {\n", row.body,
                                                  "\nreturn y = %y\n}")));
    const absl::StatusOr<std::string> bytes = serialize_onnx(*graph, {row.opset});
    EXPECT_THAT(text_of(bytes.ok() ? parse_onnx(*bytes) : bytes.status()), HasSubstr(row.result));
  }
}

TEST(OnnxExport, KeepsTheNamesOfOutputs) {
  ASSERT_OK_AND_ASSIGN(const auto graph, parse_graph(R"(graph(%x: f32[]) {
      %a = Neg(%x)
      %t = Neg(%a)
      return a = %t, b = %t, c = %x
    })"));
  EXPECT_THAT(text_of(parse_onnx(serialize_onnx(*graph).value_or(""))),
              HasSubstr("  %a_1 = Neg(%x) : f32[]\n  %a = Neg(%a_1) : f32[]\n"
                        "  %b = Identity(%a) : f32[]\n  %c = Identity(%x) : f32[]\n"
                        "  return a = %a, b = %b, c = %c"));
  graph->add_output("x", graph->output(0));
  EXPECT_THAT(serialize_onnx(*graph), FailsWith(R"(output "x" has the name of an input)"));
}

struct Scale : OpOf<Scale> {
  static constexpr char kName[] = "f.Scale";
  static constexpr char kOperands[] = "x";
  struct Attributes {
    float factor = 1;
    COCO_ATTRIBUTES(factor);
  };
  static absl::StatusOr<Type> infer(const TypeContext& context, const Attributes& /*unused*/) {
    return context.type(0);
  }
};

TEST(OnnxExport, WritesAUsersOpAsANodeOfItsDomain) {
  const Bytes scaled = node("y = f:Scale x", real("factor", 3));
  Graph graph;
  Builder builder(graph);
  graph.add_output("y", builder.apply<Scale>({graph.add_input("x", type("f32[2]"))}, {3}));
  ASSERT_OK_AND_ASSIGN(const std::string bytes, serialize_onnx(graph));
  EXPECT_THAT(bytes, HasSubstr(scaled));
  EXPECT_THAT(bytes, HasSubstr(field(8, field(1, "f") + field(2, 1))));

  OpSet ops = builtin_ops();
  ops.add<Scale>();
  ASSERT_OK_AND_ASSIGN(const Module module, parse_onnx(bytes, {&ops}));
  ASSERT_OK_AND_ASSIGN(const auto reread, module.freeze("forward"));
  ASSERT_TRUE(isa<Scale>(reread->body()->front()));
  EXPECT_EQ(cast<Scale>(reread->body()->front())->attributes().factor, 3);
}

TEST(OnnxExport, WritesParametersAsInitializersWithTheirPresentValues) {
  const Module inner("Inner");
  const Module module("Outer");
  ASSERT_OK(inner.add_parameter("w", Tensor::of<float>({2}, {1, 1})));
  ASSERT_OK(module.add_module("inner", inner));
  ASSERT_OK(module.create_method("forward", [](FunctionBuilder& builder) {
    Value* x = builder.add_input("x", type("f32[2]"));
    builder.graph().add_output("y",
                               builder.apply<Mul>({x, builder.get_or_add_parameter("inner.w")}));
    return absl::OkStatus();
  }));
  ASSERT_OK(module.set_parameter("inner.w", Tensor::of<float>({2}, {2, 3})));
  ASSERT_OK_AND_ASSIGN(const std::string bytes, serialize_onnx(module));
  EXPECT_THAT(bytes, HasSubstr(initializer("inner.w", {2}, raw_floats({2, 3}))));
  EXPECT_THAT(run(bytes, Tensor::of<float>({2}, {5, 7})), ElementsAre(10, 21));
}

TEST(OnnxOpset, SaysWhatAPassMayMake) {
  ASSERT_OK_AND_ASSIGN(const Module module, parse_onnx(model(unary(node("y = Gelu x")), 20)));
  ASSERT_OK_AND_ASSIGN(const auto graph, module.freeze("forward"));
  EXPECT_EQ(onnx_opset(*graph), 20);
  EXPECT_EQ(onnx_opset(Graph()), std::nullopt);
  EXPECT_TRUE(fits_onnx_opset(graph->body()->front(), 20));
  EXPECT_FALSE(fits_onnx_opset(graph->body()->front(), 19));
  EXPECT_FALSE(fits_onnx_opset(kind_of<LayerNorm>(), 16));
  const OpSet ops = builtin_ops();
  for (const OpKind* kind : ops.kinds())
    EXPECT_TRUE(fits_onnx_opset(*kind, 26) || kind->is_composite()) << kind->name;
}

}  // namespace
}  // namespace coco::test
