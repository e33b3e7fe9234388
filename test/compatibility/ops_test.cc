// The names, meanings and defaults of ops and attributes, on which stored files rely.
#include <filesystem>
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
#include "coco/ir/ops/channels_last.h"
#include "coco/ir/ops/integer.h"
#include "coco/ir/text/module_text.h"
#include "coco/test/support/status.h"

namespace coco {
namespace {

std::string read(const char* name) {
  const auto text = internal::read_file(absl::StrCat("test/compatibility/v1/", name));
  EXPECT_OK(text);
  return text.value_or("");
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

// So that whatever a release adds is held to the same promise. A line in test/cpu/cases pins an
// op's name, the order of its operands and its attributes' names as well as a stored one does.
TEST_F(StoredOps, OrTheCasesOfKernelsIncludeEveryBuiltInOpAndAttribute) {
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
  for (const auto& file : std::filesystem::directory_iterator("test/cpu/cases")) {
    ASSERT_OK_AND_ASSIGN(const std::string cases, internal::read_file(file.path()));
    for (const absl::string_view line : absl::StrSplit(cases, '\n')) {
      if (const OpKind* kind = ops.find(line.substr(0, line.find(' ')))) pin(*kind, line);
    }
  }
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

// Those of later ops are pinned by docs/ops.md, which a test holds to the declarations.
TEST(StoredDefaults, NeverChange) {
  const std::vector<std::string> lines = absl::StrSplit(read("defaults.txt"), '\n');
  const OpSet ops = builtin_ops();
  size_t kinds_pinned = 0;
  for (const OpKind* kind : ops.kinds()) {
    std::string pinned;
    for (const std::string& line : lines) {
      if (absl::StartsWith(line, absl::StrCat(kind->short_name(), "("))) pinned += line;
    }
    if (pinned.empty()) continue;
    ++kinds_pinned;
    for (const auto& [name, value] : AnyAttributes(*kind).list()) {
      EXPECT_TRUE(spells(pinned, name, to_string(value)))
          << kind->name << " has " << name << "=" << to_string(value) << ", expected " << pinned;
    }
  }
  std::set<std::string> stored_kinds;
  for (const std::string& line : lines) {
    if (!line.empty() && line[0] != '#') stored_kinds.insert(line.substr(0, line.find('(')));
  }
  EXPECT_EQ(kinds_pinned, stored_kinds.size());
}

}  // namespace
}  // namespace coco
