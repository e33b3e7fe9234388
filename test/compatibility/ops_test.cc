// The names, meanings and defaults of ops and attributes, on which stored files rely.
#include <map>
#include <memory>
#include <optional>
#include <set>
#include <string>
#include <utility>
#include <vector>

#include "absl/strings/match.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_split.h"
#include "coco/core/internal/file.h"
#include "coco/core/internal/text/name_list.h"
#include "coco/ir/cpu/cpu.h"
#include "coco/ir/exec/code.h"
#include "coco/ir/ir.h"
#include "coco/ir/ops/attention.h"
#include "coco/ir/ops/channels_last.h"
#include "coco/ir/ops/detection.h"
#include "coco/ir/ops/integer.h"
#include "coco/ir/ops/recurrent.h"
#include "coco/ir/ops/sampling.h"
#include "coco/ir/text/module_text.h"
#include "coco/test/support/case_file.h"
#include "coco/test/support/status.h"

namespace coco {
namespace {

std::string read(const char* name) {
  const auto text = internal::read_file(absl::StrCat("test/compatibility/v1/", name));
  EXPECT_OK(text);
  return text.value_or("");
}

// Without comments.
std::vector<std::string> lines_of(const char* name) {
  const auto is_data = [](absl::string_view line) { return !line.empty() && line[0] != '#'; };
  return absl::StrSplit(read(name), '\n', is_data);
}

// The lines that start with "OP(", joined for each op.
std::map<std::string, std::string> lines_by_op(const char* name) {
  std::map<std::string, std::string> joined;
  for (const std::string& line : lines_of(name)) joined[line.substr(0, line.find('('))] += line;
  return joined;
}

// Whether `call` has "NAME=VALUE" among its arguments. An empty value stands for any.
bool spells(absl::string_view call, const std::string& name, const std::string& value = "") {
  for (const char* before : {"(", " "}) {
    const std::string start = absl::StrCat(before, name, "=", value);
    if (value.empty() && absl::StrContains(call, start)) return true;
    if (absl::StrContains(call, start + ",") || absl::StrContains(call, start + ")")) return true;
  }
  return false;
}

void append_elements(const Tensor& tensor, std::vector<double>& elements) {
  dispatch<kComputableTypes>(tensor.dtype(), [&](auto zero) {
    for (const auto element : tensor.values<decltype(zero)>()) {
      elements.push_back(static_cast<double>(element));
    }
  });
}

class StoredOps : public testing::Test {
 protected:
  struct Line {
    Op* op;
    std::string code;
    std::string comment;
  };

  void SetUp() override {
    ASSERT_OK_AND_ASSIGN(const Module module, parse_module(text_));
    ASSERT_OK_AND_ASSIGN(graph_, module.freeze("forward"));
    Op* op = graph_->body()->front();
    for (const absl::string_view line : absl::StrSplit(text_, '\n')) {
      if (!absl::StartsWith(line, "  %")) continue;
      ASSERT_NE(op, nullptr) << line;
      const std::pair<std::string, std::string> parts = absl::StrSplit(line, '#');
      lines_.push_back({op, parts.first, parts.second});
      op = op->next();
    }
    ASSERT_EQ(op, nullptr);
  }

  const std::string text_ = read("ops.coco");
  std::unique_ptr<Graph> graph_;
  std::vector<Line> lines_;
};

TEST_F(StoredOps, HaveTheKindsAndAttributesThatAreWritten) {
  for (const Line& line : lines_) {
    EXPECT_THAT(line.code,
                testing::HasSubstr(absl::StrCat(" ", line.op->kind().short_name(), "(")));
    for (const auto& [name, value] : line.op->any_attributes().list()) {
      if (!spells(line.code, name)) continue;
      EXPECT_TRUE(spells(line.code, name, to_string(value)))
          << line.code << "has " << name << "=" << to_string(value);
    }
  }
}

TEST_F(StoredOps, GiveTheResultsInTheirComments) {
  for (const Line& line : lines_) {
    for (Value* result : line.op->results()) graph_->body()->add_output(result);
  }
  ASSERT_OK_AND_ASSIGN(const auto code, Code::compile(*graph_, cpu::backend()));
  ASSERT_OK_AND_ASSIGN(const std::vector<Datum> outputs, code->run({}));

  auto output = outputs.begin();
  for (const Line& line : lines_) {
    std::vector<double> found;
    for (size_t i = 0; i < line.op->num_results(); ++i, ++output) {
      const auto tensors = output->is_tensor() ? std::vector{output->tensor()} : output->elements();
      for (const Tensor& tensor : tensors) append_elements(tensor, found);
    }
    if (isa<Constant>(line.op)) continue;
    std::vector<double> expected;
    for (const absl::string_view word : absl::StrSplit(line.comment, ' ', absl::SkipEmpty())) {
      ASSERT_TRUE(absl::SimpleAtod(word, &expected.emplace_back())) << line.code;
    }
    EXPECT_THAT(found, testing::Pointwise(testing::DoubleNear(1e-5), expected)) << line.code;
  }
}

TEST(StoredResults, AreStillComputed) {
  const Backend backend = cpu::backend();
  for (const std::string& line : lines_of("results.txt")) {
    SCOPED_TRACE(line);
    ASSERT_OK_AND_ASSIGN(const test::Case stored, test::parse_case(line));
    Graph graph;
    Builder builder(graph);
    std::vector<Value*> operands;
    operands.reserve(stored.inputs.size());
    for (const Tensor& x : stored.inputs) operands.push_back(x ? builder.constant(x) : nullptr);
    Op* op = builder.create(stored.attributes, operands);
    for (Value* result : op->results()) graph.body()->add_output(result);
    ASSERT_OK_AND_ASSIGN(const auto code, Code::compile(graph, backend));
    ASSERT_OK_AND_ASSIGN(const std::vector<Datum> outputs, code->run({}));
    ASSERT_EQ(outputs.size(), stored.results.size());
    for (size_t i = 0; i < outputs.size(); ++i)
      EXPECT_PRED2(test::is_close, stored.results[i], outputs[i].tensor());
  }
}

// So that whatever a release adds is held to the same promise.
TEST_F(StoredOps, AndResultsIncludeEveryBuiltInOpAndAttribute) {
  std::set<std::string> pinned;
  // The integer ops have the attributes of their float ops, and the same others.
  const auto family_of = [](const OpKind& kind) {
    return IntegerForm::is_declared_by(kind) ? "Integer" : kind.name;
  };
  const auto pin = [&](const OpKind& kind, absl::string_view line) {
    pinned.insert(kind.name);
    for (const std::string& name : internal::split_names(kind.attributes)) {
      if (spells(line, name)) pinned.insert(absl::StrCat(family_of(kind), ".", name));
    }
  };
  for (const Line& line : lines_) pin(line.op->kind(), line.code);
  const OpSet ops = builtin_ops();
  for (const std::string& line : lines_of("results.txt"))
    pin(*ops.find(line.substr(0, line.find(' '))), line);
  for (const OpKind* kind : ops.kinds()) {
    // It has the attributes of its namesake, whose lines //test:lower_test holds it to.
    if (with_channels_first(AnyAttributes(*kind))) continue;
    // No such line can hold these. The goldens of test/golden do.
    if (*kind == kind_of<Call>() || kind->num_blocks > 0 || kind->short_name() == "Optional")
      continue;
    EXPECT_EQ(pinned.count(kind->name), 1) << kind->name;
    const std::optional<IntegerForm> form = IntegerForm::of(AnyAttributes(*kind));
    for (const std::string& name : internal::split_names(kind->attributes)) {
      if (form && form->float_op.find(name)) continue;
      EXPECT_EQ(pinned.count(absl::StrCat(family_of(*kind), ".", name)), 1)
          << kind->name << " " << name;
    }
  }
}

TEST_F(StoredOps, IncludeEveryEnumerator) {
  const auto expect_all = [&](const char* attribute, auto any_value) {
    for (const std::string& name : internal::split_names(enum_names(any_value))) {
      EXPECT_TRUE(spells(text_, attribute, absl::StrCat("\"", name, "\""))) << name;
    }
  };
  expect_all("approximate", Approximation());
  expect_all("auto_pad", AutoPad());
  expect_all("coordinate_transformation_mode", CoordinateTransform());
  expect_all("direction", ShiftDirection());
  expect_all("divisor", Divisor());
  expect_all("keep_aspect_ratio_policy", AspectRatioPolicy());
  expect_all("mode", DepthOrder());
  expect_all("mode", PadMode());
  expect_all("mode", ResizeMode());
  expect_all("nearest_mode", NearestMode());
  expect_all("reduction", ScatterReduction());
  expect_all("round_mode", RoundMode());
}

TEST(StoredEnumerators, KeepTheirNamesAndNumbers) {
  EXPECT_THAT(enum_names(CacheMode()), testing::StartsWith("linear, circular"));
  EXPECT_THAT(enum_names(GateActivation()),
              testing::StartsWith("Relu, Tanh, Sigmoid, Softsign, Softplus, LeakyRelu, "
                                  "ThresholdedRelu, Elu, HardSigmoid, Affine, ScaledTanh"));
  EXPECT_THAT(enum_names(GridInterpolation()), testing::StartsWith("linear, nearest, cubic"));
  EXPECT_THAT(enum_names(GridPadding()), testing::StartsWith("zeros, border, reflection"));
  EXPECT_THAT(enum_names(IntegerRounding()),
              testing::StartsWith("twice, once, away_from_zero, to_even"));
  EXPECT_THAT(enum_names(RecurrentDirection()),
              testing::StartsWith("forward, reverse, bidirectional"));
  EXPECT_THAT(enum_names(RoiPooling()), testing::StartsWith("avg, max"));
  EXPECT_THAT(enum_names(RoiTransform()), testing::StartsWith("half_pixel, output_half_pixel"));
  EXPECT_THAT(enum_names(ScoreStage()), testing::StartsWith("product, capped, masked, softmax"));
}

TEST(StoredDefaults, NeverChange) {
  std::map<std::string, std::string> pinned = lines_by_op("defaults.txt");
  const OpSet ops = builtin_ops();
  for (const OpKind* kind : ops.kinds()) {
    const std::string& lines = pinned[std::string(kind->short_name())];
    for (const auto& [name, value] : AnyAttributes(*kind).list()) {
      EXPECT_TRUE(spells(lines, name, to_string(value)))
          << kind->name << " has " << name << "=" << to_string(value) << ", expected " << lines;
    }
  }
  EXPECT_EQ(pinned.size(), ops.kinds().size());
}

TEST(StoredOperands, NeverChange) {
  std::map<std::string, std::string> found;
  const OpSet ops = builtin_ops();
  for (const OpKind* kind : ops.kinds())
    found[std::string(kind->short_name())] =
        absl::StrCat(kind->short_name(), "(", kind->operands, ")");
  EXPECT_THAT(found, testing::ContainerEq(lines_by_op("operands.txt")));
}

}  // namespace
}  // namespace coco
