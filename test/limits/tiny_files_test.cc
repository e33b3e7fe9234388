// A tiny file that asks for a vast amount of memory or time is refused, or left as it is.
#include <string>
#include <utility>

#include "absl/strings/str_cat.h"
#include "child.h"
#include "files.h"
#include "gmock/gmock.h"
#include "gtest/gtest.h"

namespace coco::test {
namespace {

using absl::StrCat;
using testing::HasSubstr;

constexpr int64_t kVast = int64_t{1} << 50;
constexpr char kOptimize[] = "opt $ -o out.coco --check";

std::string script(absl::string_view value) {
  return StrCat("def ones(*, shape): return Expand(1.0, shape)\n",
                "def forward():\n n = 2 ** 50\n m = 2 ** 25\n return ", value, "\n");
}

// Templates that each call the next twice, with different values of k.
std::string doubling(int levels, absl::string_view last) {
  return StrCat(repeat("def t$this(x, *, k): return t$next(t$next(x, k=2*k), k=2*k+1)\n", levels),
                "def t", levels, "(x, *, k): return ", last, "\n");
}

TEST(TinyFiles, DeclareVastTensors) {
  const std::string type = StrCat("f32[", kVast, "]");
  const auto constant = [&](absl::string_view elements) {
    return try_file("a.coco", StrCat("graph() { %y = Constant(value=", type, elements, ") }"),
                    "verify $");
  };
  EXPECT_THAT(constant("{1}"), HasSubstr("found 1 element, expected 1125899906842624"));
  EXPECT_THAT(constant("{hex \"00\"}"), HasSubstr("has 1 byte, expected 4503599627370496"));
  EXPECT_THAT(try_file("a.npy", npy_header(StrCat(kVast, ",")), "run any.coco $"),
              HasSubstr("has 0 bytes"));
  EXPECT_THAT(try_file("a.py", script("full([n], 1)"), "verify $"),
              HasSubstr("limit of 1073741824 bytes"));
  EXPECT_THAT(try_file("a.py", script("random([n])"), "verify $"),
              HasSubstr("limit of 1073741824 bytes"));

  const std::string external =
      field(14, 1) + field(13, field(1, "location") + field(2, "any.coco"));
  const std::pair<std::string, const char*> tensors[] = {
      {field(2, 1) + field(9, "abcd"), "has 4 bytes"},
      {field(2, 7) + field(7, 1), "has 8 bytes"},
      {field(2, 8) + field(6, "a"), "is not 1125899906842624 strings"},
      {field(2, 1) + external, "which has only 26"}};
  for (const auto& [data, refusal] : tensors) {
    const std::string tensor = field(1, kVast) + field(8, "w") + data;
    EXPECT_THAT(try_file("a.onnx", onnx_model(field(5, tensor)), "verify $"), HasSubstr(refusal));
    EXPECT_THAT(try_file("a.pb", tensor, "run any.coco $"), HasSubstr(refusal));
  }

  const std::string model =
      StrCat("graph(%x: ", type, ") {\n%0 = Neg(%x)\n%y = Neg(%0)\nreturn %y\n}");
  EXPECT_THAT(try_file("a.coco", model, "run $"), HasSubstr("out of memory"));
  for (const char* arguments : {kOptimize, "stats $", "dot $", "convert $ -o out.onnx"}) {
    EXPECT_EQ(try_file("a.coco", model, arguments), "OK") << arguments;
  }
}

TEST(TinyFiles, ComputeVastTensors) {
  for (const char* value : {
           "ConstantOfShape([n])",
           "Expand(1.0, [n])",
           "Range(0, n, 1)",
           "Tile([1.0], [n])",
           "Pad([1.0], [0, n])",
           "OneHot([0], n, [0.0, 1.0])",
           "Resize([1.0], sizes=[n])",
           "MatMul(full([m, 0], 1.0), full([0, m], 1.0))",
           "ReduceSum(full([0, n], 1.0), [0])",
           "Conv1D([[[1.0]]], [[[1.0]]], padding=n)",
           "ConvTranspose1D([[[1.0, 1.0]]], [[[1.0]]], stride=n)",
           "AvgPool1D([[[1.0]]], window=1, padding=n)",
       }) {
    EXPECT_EQ(try_file("a.py", script(value), kOptimize), "OK") << value;
    EXPECT_THAT(try_file("a.py", script(value), "run $"), HasSubstr("out of memory")) << value;
  }
}

// Each would take many minutes, or days.
TEST(TinyFiles, TakeAgesToFold) {
  for (const char* value : {
           "Einsum(ones(shape=[9999]), ones(shape=[9999]), ones(shape=[9999]), equation='a,b,c->')",
           "MatMul(full([8000, 8000], 1, i32), full([8000, 8000], 1, i32))",
           "Conv1D(full([1, 1, 8000000], 1.0), full([1, 1, 4000000], 1.0))",
           "ConvTranspose1D(full([1, 1, 4000000], 1.0), full([1, 1, 4000000], 1.0))",
           "MaxPool1D(full([1, 1, 8000000], 1.0), window=4000000)",
           "LRN(full([1, 4000000, 1], 1.0), size=4000000)",
       }) {
    EXPECT_EQ(try_file("a.py", script(value), kOptimize), "OK") << value;
  }
}

TEST(LongTinyFiles, LoopWithoutEnd) {
  const auto loop = [](absl::string_view stacked) {
    return StrCat("graph() {\n%n = Constant(value=i64[1]{100000})\n%big = ConstantOfShape(%n)\n",
                  "%y = Loop(_, _) block(%i: i64[], %go: bool[]) { return %go, ", stacked,
                  " }\nreturn %y\n}");
  };
  EXPECT_EQ(try_file("a.coco", loop("%i"), kOptimize), "OK");
  if (!kCapsMemory) return;
  EXPECT_THAT(try_file("a.coco", loop("%big"), "run $", 256 << 20), HasSubstr("out of memory"));
}

// Each of these makes a tensor that fits, and needs as much again to work in.
TEST(TinyFiles, LeaveAKernelNoRoom) {
  if (!kCapsMemory) GTEST_SKIP() << "the memory cannot be capped";
  for (const char* value : {
           "ReduceSum(ones(shape=[25000000, 2]), [0])",
           "TopK(ones(shape=[40000000]), [1])[0]",
           "Gather([True], Expand(0, [20000000]))",
           "GatherND([True], Expand(0, [20000000, 1]))",
           "Conv1D([[[1.0]]], ones(shape=[1, 1, 40000000]), padding=20000000)",
       }) {
    EXPECT_THAT(try_file("a.py", script(value), "run $", 256 << 20), HasSubstr("out of memory"))
        << value;
  }
  for (const char* value : {
           "ones(shape=[40000000])",
           "OneHot(Expand(0, [20000000]), 1, [False, True])",
           "Resize(ones(shape=[10000000]), sizes=[1], mode='cubic', antialias=True)",
       }) {
    EXPECT_EQ(try_file("a.py", script(value), "run $ -o .", 256 << 20), "OK") << value;
  }
}

TEST(LongTinyFiles, MultiplyWhatIsWithinTheLimits) {
  const std::string start = "def forward(x: f32[65536]): return t0(x, k=1)\n";
  const std::string long_list =
      StrCat("def big(*, a=[1.0]):\n", repeat(" a = [a, a]\n", 16), " return a\n");
  for (const std::string& source : {
           start + doubling(17, "Concat(Split(x, num_outputs=65536), axis=0)"),
           StrCat(start, doubling(17, "x + ReduceSum(big(), keepdims=False)"), long_list),
           doubling(17, "-x") + repeat("def f$this(x): return t0(x, k=1)\n", 200),
           repeat("def g$this(x): return g$next(g$next(x))\n", 15) + "def g15(x): return -x\n" +
               repeat("def f$this(x: f32[1]): return g0(x)\n", 500),
           start + doubling(17, "wide(x)") +
               "def wide(x): return Concat(Split(x, num_outputs=65536), axis=0)",
           StrCat("def f():\n a = ['", repeat("a", 4000), "']\n", repeat(" a = [*a, *a]\n", 20)),
       }) {
    EXPECT_THAT(try_file("a.py", source, "verify $"), HasSubstr("expands past its limit"))
        << source.substr(source.size() - 100);
  }
}

TEST(TinyFiles, GiveAnOpAVastNumberOfLiterals) {
  const std::string source = StrCat("def forward(x: f32[1]):\n a = [x, 1.0]\n",
                                    repeat(" a = [*a, *a]\n", 17), " return Max(*a)\n");
  EXPECT_EQ(try_file("a.py", source, "verify $"), "OK");
}

TEST(TinyFiles, FoldManyConstantsThatAreEachWithinTheLimit) {
  const std::string source =
      "def forward(x: f32[512,512]): return t0(x, k=1)\n" +
      doubling(13, "Max(-x, ConstantOfShape([512, 512], value=tensor([k], f32)))");
  EXPECT_EQ(try_file("a.py", source, "opt $ -o out.coco"), "OK");
}

}  // namespace
}  // namespace coco::test
