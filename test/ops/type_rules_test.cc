// The type rules of a convolutional network's ops. The shapes are those that ONNX specifies.
#include <cstdint>
#include <string>
#include <utility>
#include <vector>

#include "absl/strings/str_split.h"
#include "coco/ir/graph/permutation.h"
#include "coco/ir/ir.h"
#include "coco/test/support/status.h"
#include "coco/test/support/types.h"

namespace coco::test {
namespace {

using List = Attribute::List;

struct Case {
  // Each is a type, "_" if it is absent, or a constant list such as "{2,-1}".
  absl::string_view operands;
  NamedAttributes attributes;
  // A type, or "!" and a part of the error.
  absl::string_view expected;
};

Value* make_operand(Builder& builder, absl::string_view text) {
  if (text == "_") return nullptr;
  if (text[0] != '{') return builder.block()->add_argument(type(text));
  const Type list = type(absl::StrCat("i64[", text.substr(1, text.size() - 2), "]"));
  std::vector<int64_t> values;
  for (const Dim& value : list.shape()) values.push_back(value.value());
  return builder.constant(ints(values));
}

absl::StatusOr<Type> infer(const OpKind& kind, absl::string_view operands,
                           const NamedAttributes& values) {
  COCO_ASSIGN_OR_RETURN(const AnyAttributes attributes, AnyAttributes::from_list(kind, values));
  Graph graph;
  Builder builder(graph);
  std::vector<Value*> made;
  for (const absl::string_view text : absl::StrSplit(operands, ' ', absl::SkipEmpty())) {
    made.push_back(make_operand(builder, text));
  }
  const Op* op = builder.create(attributes, made);
  EXPECT_EQ(verify(graph), builder.status());
  COCO_RETURN_IF_ERROR(builder.status());
  return op->result()->type();
}

void check(const OpKind& kind, const std::vector<Case>& cases) {
  for (const Case& c : cases) {
    SCOPED_TRACE(absl::StrCat(kind.name, " ", c.operands));
    const absl::StatusOr<Type> result = infer(kind, c.operands, c.attributes);
    if (c.expected[0] == '!') {
      EXPECT_THAT(result, FailsWith(c.expected.substr(1)));
    } else {
      EXPECT_EQ(result.ok() ? result->to_string() : result.status().ToString(), c.expected);
    }
  }
}

TEST(TypeRules, Conv) {
  constexpr char kSmall[] = "f32[1,1,7,5] f32[1,1,3,3]";
  check(
      kind_of<Conv2D>(),
      {
          {kSmall, {}, "f32[1,1,5,3]"},
          {kSmall, {{"stride", 2}, {"padding", 1}}, "f32[1,1,4,3]"},
          {kSmall, {{"stride", 2}, {"padding", List{1, 0, 1, 0}}}, "f32[1,1,4,2]"},
          {kSmall, {{"dilation", List{3, 2}}}, "f32[1,1,1,1]"},
          {kSmall, {{"stride", 2}, {"auto_pad", "same_lower"}}, "f32[1,1,4,3]"},
          {"f16[N,6,8,8] f16[4,3,1,1] f16[4]", {{"group", 2}}, "f16[N,4,8,8]"},
          {"f32[N,3,H,?] f32[64,3,7,7]", {{"stride", 2}, {"padding", 3}}, "f32[N,64,(H+1)//2,?]"},
          {"f32[*] f32[8,3,1,1]", {}, "f32[?,8,?,?]"},
          {"f32[1,4,8,8] f32[8,3,1,1]", {}, "!input is f32[1,4,8,8], expected 3 channels"},
          {"f32[1,4,8,8] f32[3,2,1,1]", {{"group", 2}}, "!to be a multiple of group 2"},
          {"f32[1,1,8,8] f32[2,1,1,1] f32[3]", {}, "!bias is f32[3], expected [2]"},
          {"f32[1,8,8] f32[1,1,1,1]", {}, "!input is f32[1,8,8], expected rank 4"},
          {"f32[1,1,8,8] f64[1,1,1,1]", {}, "!expected elements of f32 like input"},
          {"f32[1,1,8,8] f32[1,1,0,1]", {}, "!expected a window of at least 1"},
          {"f32[1,1,8,8]", {}, "!weight is absent"},
          {kSmall, {{"stride", List{1, 0}}}, "!stride is [1, 0], expected at least 1"},
          {kSmall, {{"dilation", 0}}, "!dilation is [0, 0], expected at least 1"},
          {kSmall, {{"group", 0}}, "!group is 0, expected at least 1"},
          {kSmall, {{"padding", -1}}, "!padding is [-1, -1, -1, -1], expected at least 0"},
          {kSmall, {{"padding", 1}, {"auto_pad", "same_upper"}}, "!expected zeros with auto_pad"},
          {kSmall, {{"dilation", 3}}, "!spans 7 on axis 3, expected at most the padded input's 5"},
          {kSmall, {{"dilation", INT64_MAX}}, "!overflows on axis 2"},
          {kSmall, {{"padding", INT64_MAX}}, "!overflows on axis 2"},
          {kSmall,
           {{"padding", int64_t{1} << 40}},
           "!overflows, expected fewer than 2^63 elements"},
      });
  check(kind_of<Conv1D>(), {{"f32[2,3,9] f32[4,3,2]", {{"stride", 3}}, "f32[2,4,3]"}});
  check(kind_of<Conv3D>(), {{"f32[2,3,4,5,6] f32[4,3,1,2,3]", {}, "f32[2,4,4,4,4]"}});
}

TEST(TypeRules, Pools) {
  const NamedAttributes ceil = {{"window", 3}, {"stride", 2}, {"ceil_mode", true}};
  for (const OpKind* kind : {&kind_of<AvgPool2D>(), &kind_of<MaxPool2D>()}) {
    check(*kind,
          {
              {"f32[1,3,32,32]", {{"window", 5}, {"stride", 3}}, "f32[1,3,10,10]"},
              {"f32[1,3,28,28]", {{"window", 3}, {"padding", 2}}, "f32[1,3,30,30]"},
              {"f32[1,1,4,4]", {{"window", 2}, {"dilation", 2}}, "f32[1,1,2,2]"},
              {"f32[1,1,5,5]",
               {{"window", 3}, {"stride", 2}, {"auto_pad", "same_upper"}},
               "f32[1,1,3,3]"},
              {"f32[1,1,4,2]", ceil, "f32[1,1,2,1]"},
              {"f32[1,1,2,2]", {{"stride", 2}, {"ceil_mode", true}}, "f32[1,1,1,1]"},
              {"f32[1,1,4,1]", ceil, "!the window spans 3 on axis 3"},
              {"f32[1,1,2,2]", {{"window", 3}, {"stride", 2}}, "!the window spans 3 on axis 2"},
              {"f32[1,1,2,2]", {{"window", 0}}, "!window is [0, 0], expected at least 1"},
              {"i32[1,1,2,2]", {}, "!input is i32[1,1,2,2], expected elements of "},
          });
  }
  check(kind_of<MaxPool1D>(), {{"u8[1,3,32]", {{"window", 2}}, "u8[1,3,31]"}});
  check(kind_of<GlobalAvgPool>(), {
                                      {"f32[N,3,H,5]", {}, "f32[N,3,1,1]"},
                                      {"f32[*]", {}, "f32[*]"},
                                      {"f32[3]", {}, "!expected rank 2 or more"},
                                  });
}

// Slides the window. In ceil mode, one that overhangs counts if the one before it stopped short of
// the end, and if it starts before the padding after the input.
int count_windows(int input, int window, int stride, int before, int after, bool ceil_mode) {
  const int end = before + input + after;
  int count = 0;
  while (count * stride + window <= end) ++count;
  const int start = count * stride;
  return count + (ceil_mode && start - stride + window < end && start < before + input ? 1 : 0);
}

TEST(TypeRules, PoolsCountWindowsForStaticAndSymbolicSizesAlike) {
  for (int i = 0; i < 2 * 4 * 4 * 4 * 4; ++i) {
    const int window = 1 + i % 4, stride = 1 + i / 4 % 4, before = i / 16 % 4, after = i / 64 % 4;
    if (before >= window || after >= window) continue;
    const bool ceil_mode = i >= 256;
    const NamedAttributes attributes = {{"window", window},
                                        {"stride", stride},
                                        {"padding", List{before, after}},
                                        {"ceil_mode", ceil_mode}};
    ASSERT_OK_AND_ASSIGN(const Type general, infer(kind_of<AvgPool1D>(), "f32[1,1,W]", attributes));
    for (int size = 1; size < 10; ++size) {
      SCOPED_TRACE(absl::StrCat("case ", i, ", size ", size));
      const int count = count_windows(size, window, stride, before, after, ceil_mode);
      const auto result =
          infer(kind_of<AvgPool1D>(), absl::StrCat("f32[1,1,", size, "]"), attributes);
      ASSERT_EQ(result.ok(), count > 0);
      if (count == 0) continue;
      ASSERT_EQ(*result, Type(DType::kF32, {1, 1, count}));
      ASSERT_EQ(general.substitute([&](absl::string_view) { return Dim(size); }), *result);
    }
  }
}

TEST(TypeRules, Elementwise) {
  check(kind_of<ReLU>(),
        {
            {"i8[N,?]", {}, "i8[N,?]"},
            {"u8[2]",
             {},
             "!x is u8[2], expected elements of f32, i8, i16, i32, i64, f16, f64 or bf16"},
        });
  for (const OpKind* kind : {&kind_of<Add>(), &kind_of<Sub>(), &kind_of<Mul>(), &kind_of<Div>()}) {
    check(*kind, {
                     {"f32[1,4,5] f32[2,3,1,1]", {}, "f32[2,3,4,5]"},
                     {"u8[] u8[0,2]", {}, "u8[0,2]"},
                     {"f32[N,N,N,1,?] f32[N,M,3,M,2]", {}, "f32[N,?,3,M,2]"},
                     {"? f32[2]", {}, "f32[*]"},
                     {"f32[2,3] f32[2]", {}, "!shapes [2,3] and [2] do not broadcast"},
                     {"bool[2] bool[2]", {}, "!a is bool[2], expected elements of "},
                     {"f32[4294967296,1] f32[4294967296]", {}, "!overflows"},
                 });
  }
}

TEST(TypeRules, Normalization) {
  check(kind_of<BatchNorm>(),
        {
            {"f16[N,3,4,5] f32[3] f32[3] f64[3] f64[3]", {}, "f16[N,3,4,5]"},
            {"f32[7] f32[1] f32[1] f32[1] f32[1]", {}, "f32[7]"},
            {"f32[N,3] f32[3] f32[3] f32[4] f32[3]", {}, "!mean is f32[4], expected [3]"},
            {"f32[*] f32[3] f32[2] f32[3] f32[3]", {}, "!bias is f32[2], expected [3]"},
            {"f32[N,3] f32[3] f16[3] f32[3] f32[3]", {}, "!expected elements of f32 like scale"},
        });
  check(kind_of<Softmax>(), {
                                {"f32[N,10]", {{"axis", -2}}, "f32[N,10]"},
                                {"f32[N,10]", {{"axis", 2}}, "!axis is 2, expected -2 to 1"},
                                {"f32[]", {}, "!a scalar has no axes"},
                            });
}

TEST(TypeRules, MatrixProducts) {
  check(kind_of<Gemm>(),
        {
            {"f32[N,5] f32[5,4] f32[4]", {}, "f32[N,4]"},
            {"f32[4,3] f32[5,4] f32[3,1]", {{"trans_a", true}, {"trans_b", true}}, "f32[3,5]"},
            {"f32[3,5] f32[4,5]", {}, "!b is f32[4,5], expected an inner dimension of 5"},
            {"f32[1,5] f32[5,4] f32[2,4]",
             {},
             "!c is f32[2,4], expected a shape that broadcasts to [1,4]"},
            {"f32[1,5] f32[5,4] f32[1,1,4]", {}, "!broadcasts to [1,4]"},
        });
  check(kind_of<MatMul>(),
        {
            {"f32[3,1,3,4] f32[2,4,5]", {}, "f32[3,2,3,5]"},
            {"f32[4] f32[N,4,1]", {}, "f32[N,1]"},
            {"f32[N,3,4] f32[4]", {}, "f32[N,3]"},
            {"i32[3] i32[3]", {}, "i32[]"},
            {"f32[2,3] f32[2,3]", {}, "!expected an inner dimension of 3"},
            {"f32[2,1,1] f32[3,1,1]", {}, "!shapes [2] and [3] do not broadcast"},
            {"f32[] f32[2]", {}, "!a is f32[], expected rank 1 or more"},
        });
}

TEST(TypeRules, Movement) {
  check(kind_of<Concat>(),
        {
            {"f32[?,2] f32[N,3] f32[N,S]", {{"axis", -1}}, "f32[N,S+5]"},
            {"f32[*] f32[2,3]", {}, "f32[?,3]"},
            {"f32[2,3] f32[2,4]", {}, "!inputs[1] is f32[2,4], expected 3 on axis 1"},
            {"f32[2,3] f32[2]", {}, "!inputs[1] is f32[2], expected rank 2"},
            {"f32[2] _", {}, "!inputs[1] is absent"},
            {"", {}, "!found 0 operands, expected at least 1"},
            {"f32[9223372036854775807] f32[1]", {}, "!overflows"},
        });
  check(kind_of<Pad>(), {
                            {"f32[1,3,4,5] {0,0,1,3,0,0,2,4} f32[]", {}, "f32[1,3,7,12]"},
                            {"f32[N,4,W] {1,-1,2,-2} _ {-1,1}", {}, "f32[N,1,W+3]"},
                            {"f32[2,3] i64[4]", {}, "f32[?,?]"},
                            {"f32[2,3] {1,1}", {}, "!pads is i64[2], expected 4 amounts"},
                            {"f32[2] {-2,-1}", {}, "!has a dimension of -1"},
                            {"f32[2] {1,1} f32[2]", {}, "!value is f32[2], expected one element"},
                            {"f32[2,3] {1,1,1,1} _ {1,-1}", {}, "!expected no axis twice"},
                        });
}

TEST(TypeRules, Reshaping) {
  check(kind_of<Reshape>(),
        {
            {"f32[2,3,4] {2,0,1,-1}", {}, "f32[2,3,1,4]"},
            {"f32[0,3,4] {3,4,0}", {{"allow_zero", true}}, "f32[3,4,0]"},
            {"f32[1,1] {}", {}, "f32[]"},
            {"f32[N,8,2] {-1,16}", {}, "f32[N,16]"},
            {"f32[N,8,2] {0,-1}", {}, "f32[N,16]"},
            {"f32[?,8,2] {0,-1}", {}, "f32[?,16]"},
            {"f32[*] {0,-1,3}", {}, "f32[?,?,3]"},
            {"f32[6] i64[2]", {}, "f32[?,?]"},
            {"f32[6] i64[?]", {}, "f32[*]"},
            {"f32[2,5] {3,-1}", {}, "!shape is [3,-1], expected room for exactly the 10 elements"},
            {"f32[6] {-1,-1}", {}, "!at most one -1"},
            {"f32[6] {6,0}", {}, "!a 0 only on an axis of f32[6]"},
            {"f32[0,2] {0,-1}", {{"allow_zero", true}}, "!no 0 beside a -1"},
            {"f32[6] {4294967296,4294967296}", {}, "!overflows"},
            {"f32[6] i32[1]", {}, "!shape is i32[1], expected elements of i64"},
        });
  check(kind_of<Flatten>(), {
                                {"f32[N,3,4,5]", {}, "f32[N,60]"},
                                {"f32[N,3,4,5]", {{"axis", 0}}, "f32[1,60*N]"},
                                {"f32[2,3,4,5]", {{"axis", -1}}, "f32[24,5]"},
                                {"f32[2,3]", {{"axis", 2}}, "f32[6,1]"},
                                {"f32[2,3]", {{"axis", 3}}, "!axis is 3, expected -2 to 2"},
                            });
}

TEST(TypeRules, Constant) {
  check(kind_of<Constant>(), {
                                 {"", {{"value", ints({1, 2})}}, "i64[2]"},
                                 {"", {}, "!value is none, expected a tensor"},
                             });
}

TEST(Transpose, SpellsOutItsPermutation) {
  Graph graph;
  Builder builder(graph);
  const auto permutation = [&](const Type& type, const std::vector<int64_t>& perm) {
    return builder.create<Transpose>({graph.add_input("", type)}, {perm})->permutation();
  };
  const Type cube(DType::kF32, {2, 3, 4});
  EXPECT_EQ(permutation(cube, {}), Permutation::of({2, 1, 0}));
  EXPECT_EQ(permutation(cube, {1, 2, 0}), Permutation::of({1, 2, 0}));
  EXPECT_EQ(permutation(Type(DType::kF32, {}), {}), Permutation());
  EXPECT_EQ(permutation(Type::unranked(DType::kF32), {}), std::nullopt);
}

TEST(Slice, StartsAnEmptyAxisAtZero) {
  EXPECT_EQ(internal::slice_start(-1, 0), 0);
  EXPECT_EQ(internal::slice_start(5, 0), 0);
}

struct Coconut : OpOf<Coconut> {
  static constexpr char kName[] = "coconut.Milk";
};

TEST(OpKind, KnowsWhetherItIsBuiltIn) {
  EXPECT_TRUE(kind_of<Transpose>().is_builtin());
  EXPECT_FALSE(kind_of<Coconut>().is_builtin());
}

}  // namespace
}  // namespace coco::test
