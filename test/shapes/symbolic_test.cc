// What inference knows of graphs with symbolic inputs, and binding their symbols.
#include <memory>
#include <string>
#include <vector>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_replace.h"
#include "coco/ir/cpu/cpu.h"
#include "coco/ir/exec/code.h"
#include "coco/ir/graph/printer.h"
#include "coco/ir/graph/symbols.h"
#include "coco/ir/text/parser.h"
#include "coco/test/support/case_file.h"
#include "coco/test/support/status.h"
#include "coco/test/support/types.h"

namespace coco::test {
namespace {

struct Row {
  const char* body;      // Defines %y.
  const char* expected;  // Or "!" and a part of the error.
};

absl::StatusOr<std::unique_ptr<Graph>> parse(absl::string_view inputs, absl::string_view body) {
  return parse_graph(absl::StrCat("graph g(", inputs, R"() {
    %m1 = Constant(value=i64[1]{-1})
    %c0 = Constant(value=i64[1]{0})
    %c1 = Constant(value=i64[1]{1})
    %c2 = Constant(value=i64[1]{2})
    %max = Constant(value=i64[1]{9223372036854775807})
    %min = Constant(value=i64[1]{-9223372036854775808})
    %zero = Constant(value=i64[]{0})
    %one = Constant(value=i64[]{1})
    %two = Constant(value=i64[]{2})
  )",
                                  absl::StrReplaceAll(body, {{";", "\n"}}), "\nreturn %y\n}"));
}

void expect(const Row& row, const absl::StatusOr<std::string>& found) {
  if (row.expected[0] == '!') {
    EXPECT_THAT(found.status(), FailsWith(row.expected + 1)) << row.body;
  } else {
    EXPECT_EQ(found.ok() ? *found : found.status().ToString(), row.expected) << row.body;
  }
}

absl::StatusOr<std::string> inferred(absl::string_view body) {
  COCO_ASSIGN_OR_RETURN(
      const auto graph,
      parse("%x: f32[B,S,8], %table: f32[1,512,8], %image: f32[B,4,H,W], %list: i64[2]",
            absl::StrCat("%s = Shape(%x); %b = Gather(%s, %c0); %n = Shape(%x, start=1, end=2);",
                         body)));
  return graph->output(0)->type().to_string();
}

TEST(Symbolic, FollowsShapeArithmetic) {
  const Row rows[] = {
      {"%t = Concat(%b, %n, %m1, %c2); %y = Reshape(%x, %t)", "f32[B,S,4,2]"},
      {"%t = Concat(%m1, %c2); %u = Reshape(%x, %t); %y = Reshape(%u, %s, allow_zero=true)",
       "f32[B,S,8]"},
      {"%t = Size(%x); %u = Unsqueeze(%t, %c0); %y = ConstantOfShape(%u)", "f32[8*B*S]"},
      {"%t = Slice(%s, %m1, %min, %c0, %m1); %y = ConstantOfShape(%t)", "f32[8,S,B]"},
      {"%t = Squeeze(%n); %u = Identity(%t); %y = Range(%zero, %u, %one)", "i64[S]"},
      {"%t = Squeeze(%n); %y = Range(%zero, %t, %two)", "i64[(S+1)//2]"},
      {"%t = Range(%zero, %two, %one); %u = Gather(%s, %t); %y = ConstantOfShape(%u)", "f32[B,S]"},
      {"%t = Constant(value=f32[]{2}); %u = CastLike(%t, %n); %y = Range(%zero, %n, %u)",
       "i64[(S+1)//2]"},
      {"%t = Concat(%s, %c2); %k = Concat(%c2, %c2); %m = Reshape(%t, %k); %u = Transpose(%m);"
       "%v = Reshape(%u, %m1); %y = ConstantOfShape(%v)",
       "f32[B,8,S,2]"},
      {"%t = Concat(%s, %c2); %k = Concat(%c2, %c2); %m = Reshape(%t, %k); %u = Slice(%m, %m1, "
       "%min, %c1, %m1);"
       "%v = Gather(%u, %one, axis=1); %y = ConstantOfShape(%v)",
       "f32[B,8]"},
      {"%t = Unsqueeze(%s, %c1); %u = Gather(%t, %c1); %k = Concat(%t, %t, axis=1); %r = "
       "Concat(%u, %u, axis=-1);"
       "%m = Concat(%r, %k); %v = Reshape(%m, %m1); %y = ConstantOfShape(%v)",
       "f32[S,S,B,B,S,S,8,8]"},
      {"%t = Expand(%n, %c2); %y = ConstantOfShape(%t)", "f32[S,S]"},
      {"%t = ConstantOfShape(%c2, value=i64[1]{3}); %y = ConstantOfShape(%t)", "f32[3,3]"},
      {"%t = Concat(%b, %c1, %c1); %y = Expand(%table, %t)", "f32[B,512,8]"},
      {"%t = Concat(%c2, %n, %c1); %y = Tile(%x, %t)", "f32[2*B,S*S,8]"},
      {"%t, %y = Split(%x, axis=1, num_outputs=2)", "f32[B,-((S+1)//2)+S,8]"},
      {"%t = SplitToSequence(%x, %two, axis=2); %y = SequenceAt(%t, %one)", "f32[B,S,2]"},
      {"%t = Constant(value=f32[4]{1, 1, 2, 0.5}); %y = Resize(%image, _, %t)",
       "f32[B,4,2*H,W//2]"},
      {"%y = DepthToSpace(%image, blocksize=2)", "f32[B,1,2*H,2*W]"},
      {"%y = Slice(%x, %c0, %max, %c1)", "f32[B,S,8]"},
      {"%y = Slice(%x, %m1, %min, %c1, %m1)", "f32[B,S,8]"},
      {"%t = Slice(%table, %c0, %n, %c1); %y = Add(%t, %x)", "f32[B,S,8]"},
      // It claims no more than it knows.
      {"%y = Slice(%table, %c0, %n, %c1)", "f32[1,min(S,512),8]"},
      {"%y = Slice(%x, %m1, %max, %c1)", "f32[B,min(S,1),8]"},
      {"%y = Slice(%x, %c1, %max, %c1)", "f32[B,max(S-1,0),8]"},
      {"%t = Transpose(%x, perm=[1, 0, 2]); %y = Add(%t, %x)", "f32[?,?,8]"},
      {"%y = Squeeze(%x)", "f32[*]"},
      {"%y = Unsqueeze(%x, %list)", "f32[?,?,?,?,?]"},
      {"%y = NonZero(%x)", "i64[3,?]"},
      {"%t = SplitToSequence(%x, %two, axis=1); %y = SequenceAt(%t, %one)", "f32[B,?,8]"},
      // If B is 0, that 0 copies S.
      {"%t = Concat(%m1, %b); %y = Reshape(%x, %t)", "f32[?,?]"},
      {"%y = Squeeze(%x, %c2)", "!x is f32[B,S,8], expected 1 on axis 2"},
      {"%y = SequenceAt(%x, %one)", "!sequence is f32[B,S,8], expected a sequence"},
  };
  for (const Row& row : rows) expect(row, inferred(row.body));
}

absl::StatusOr<std::string> computed(absl::string_view body) {
  COCO_ASSIGN_OR_RETURN(
      const auto graph,
      parse("%x: i32[?,?]", absl::StrCat("%s = SplitToSequence(%x, %two, axis=1);", body)));
  COCO_ASSIGN_OR_RETURN(const auto code, Code::compile(*graph, cpu::backend()));
  COCO_ASSIGN_OR_RETURN(const auto results, code->run({parse_tensor("i32[2,3] 1 2 3 4 5 6")}));
  return to_string(results[0].tensor());
}

TEST(Sequences, Run) {
  const Row rows[] = {
      {"%y = SequenceLength(%s)", "i64[]{2}"},
      {"%y = SequenceAt(%s, %zero)", "i32[2,2]{1, 2, 4, 5}"},
      {"%t = Identity(%s); %y = SequenceAt(%t, %m1)", "i32[2,1]{3, 6}"},
      {"%t = SequenceErase(%s, %zero); %y = ConcatFromSequence(%t)", "i32[2,1]{3, 6}"},
      {"%t = SequenceInsert(%s, %x, %m1); %y = ConcatFromSequence(%t, axis=-1)",
       "i32[2,6]{1, 2, 1, 2, 3, 3, 4, 5, 4, 5, 6, 6}"},
      {"%t = SplitToSequence(%x, keepdims=false); %y = ConcatFromSequence(%t, axis=1, "
       "new_axis=true)",
       "i32[3,2]{1, 4, 2, 5, 3, 6}"},
      {"%t = Concat(%c1, %c2); %u = SplitToSequence(%x, %t, axis=1); %y = SequenceAt(%u, %one)",
       "i32[2,2]{2, 3, 5, 6}"},
      {"%t = SequenceEmpty(dtype=\"i32\"); %u = SequenceInsert(%t, %x); %y = SequenceLength(%u)",
       "i64[]{1}"},
      {"%t = SequenceConstruct(%c1, %c2); %u = SequenceErase(%t); %y = SequenceAt(%u, %m1)",
       "i64[1]{1}"},
      {"%y = SequenceAt(%s, %two)", "!position is 2, expected one in a sequence of length 2"},
      {"%y = ConcatFromSequence(%s)", "!expected 2 on axis 1"},
      {"%t = SequenceEmpty(); %y = ConcatFromSequence(%t)", "!the sequence is empty"},
      {"%t = SequenceInsert(%s, %one); %y = SequenceLength(%t)", "!expected an element for"},
      {"%t = SplitToSequence(%x, %zero); %y = SequenceLength(%t)", "!split is 0"},
      {"%t = Concat(%max, %c0); %u = ConstantOfShape(%t); %v = SplitToSequence(%u); %y = "
       "SequenceLength(%v)",
       "!pieces, expected at most"},
  };
  for (const Row& row : rows) expect(row, computed(row.body));
}

TEST(BindSymbols, SubstitutesAndInfersAgain) {
  ASSERT_OK_AND_ASSIGN(
      const auto graph,
      parse("%x: f32[B,S], %z: f32[S,B]",
            "%t = Add(%x, %z); %u = acme.Top(%t) : f32[B,2*S]; %y = Concat(%t, %u, axis=1)"));
  ASSERT_EQ(graph->output(0)->type(), type("f32[B,?]"));
  ASSERT_OK(bind_symbols(*graph, {{"B", 3}, {"S", Dim::symbol("T")}}));
  EXPECT_EQ(graph->input(1)->type(), type("f32[T,3]"));
  EXPECT_EQ(graph->output(0)->type().to_string(), "f32[3,2*T+3]");
}

TEST(BindSymbols, ChangesNothingIfItFails) {
  ASSERT_OK_AND_ASSIGN(const auto graph,
                       parse("%x: f32[N], %z: f32[M]", "%t = ReLU(%x); %y = Add(%t, %z)"));
  graph->set_input_default(0, parse_tensor("f32[2]"));
  const std::string before = to_string(*graph);
  EXPECT_THAT(bind_symbols(*graph, {{"N", 2}, {"M", 3}}),
              FailsWith("[2] and [3] do not broadcast"));
  EXPECT_THAT(bind_symbols(*graph, {{"N", 2}, {"K", 1}}),
              FailsWith("no symbol K, expected one of [M, N]"));
  EXPECT_THAT(bind_symbols(*graph, {{"N", -1}}), FailsWith("the size of N is -1"));
  EXPECT_THAT(bind_symbols(*graph, {{"N", 1}}), FailsWith("the default of input %x"));
  EXPECT_EQ(to_string(*graph), before);
}

}  // namespace
}  // namespace coco::test
