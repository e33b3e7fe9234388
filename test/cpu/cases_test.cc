// Runs every line of every file in cases/: alone, and in graphs that know more or less of its
// types.
#include <algorithm>
#include <filesystem>
#include <fstream>
#include <string>
#include <vector>

#include "coco/ir/compare/tensors.h"
#include "coco/ir/cpu/cpu.h"
#include "coco/ir/exec/code.h"
#include "coco/ir/graph/builder.h"
#include "coco/ir/graph/cast.h"
#include "coco/ir/ops/detection.h"
#include "coco/ir/ops/integer.h"
#include "coco/ir/ops/selection.h"
#include "coco/test/support/case_file.h"
#include "coco/test/support/status.h"
#include "coco/test/support/types.h"

namespace coco::test {
namespace {

using Results = absl::StatusOr<std::vector<Datum>>;

// What a graph declares of its inputs.
enum class Knowledge { kValues, kTypes, kRanks, kNothing };

Value* declare(Builder& builder, const Tensor& input, Knowledge knowledge) {
  if (!input) return nullptr;
  if (knowledge == Knowledge::kValues) return builder.constant(input);
  if (knowledge == Knowledge::kTypes) return builder.block()->add_argument(input.type());
  const Type ranked(DType::kUnknown, Shape(input.rank()));
  return builder.block()->add_argument(knowledge == Knowledge::kRanks ? ranked : Type());
}

Results run_in_graph(const Case& c, const Backend& backend, Knowledge knowledge) {
  Graph graph;
  Builder builder(graph);
  std::vector<Value*> operands;
  std::vector<Datum> inputs;
  for (const Tensor& input : c.inputs) {
    operands.push_back(declare(builder, input, knowledge));
    if (input && knowledge != Knowledge::kValues) inputs.emplace_back(input);
  }
  Op* op = builder.create(c.attributes, operands);
  COCO_RETURN_IF_ERROR(builder.status());
  for (Value* result : op->results()) {
    graph.body()->add_output(result);
    if (result->index() >= c.results.size()) continue;
    const Type& expected = c.results[result->index()].type();
    EXPECT_PRED2(agree, result->type(), expected);
    // No type rule repeats the work of these kernels.
    if (knowledge == Knowledge::kValues && !isa<NonMaxSuppression, Unique>(op)) {
      EXPECT_EQ(result->type(), expected);
    }
  }
  COCO_ASSIGN_OR_RETURN(const auto code, Code::compile(graph, backend));
  return code->run(inputs);
}

void check(const Case& c, const Results& results) {
  if (!c.error.empty()) {
    EXPECT_THAT(results.status(), FailsWith(c.error));
    EXPECT_THAT(results.status(), FailsWith(c.attributes.kind().short_name()));
    return;
  }
  ASSERT_OK(results);
  ASSERT_EQ(results->size(), c.results.size());
  for (size_t i = 0; i < c.results.size(); ++i) {
    EXPECT_PRED2(is_close, c.results[i], (*results)[i].tensor());
  }
}

void check_within_a_step(const Case& c, const Results& results) {
  ASSERT_OK(results);
  ASSERT_EQ((*results)[0].type(), c.results[0].type());
  EXPECT_LE(compare_tensors(c.results[0], (*results)[0].tensor())->largest_error, 1);
}

Backend primitives_only() {
  Backend backend = cpu::backend();
  const OpSet ops = builtin_ops();
  for (const OpKind* kind : ops.kinds()) {
    if (kind->is_composite()) backend.remove(*kind);
  }
  return backend;
}

class CaseFile : public testing::TestWithParam<std::string> {};

TEST_P(CaseFile, Passes) {
  const Backend backend = cpu::backend();
  const Backend primitives = primitives_only();
  const std::string path = "test/cpu/cases/" + GetParam() + ".txt";
  std::ifstream file(path);
  int number = 0;
  for (std::string line; std::getline(file, line);) {
    const testing::ScopedTrace trace(path.c_str(), ++number, line.substr(0, 100));
    if (line.empty() || line[0] == '#') continue;
    ASSERT_OK_AND_ASSIGN(const Case c, parse_case(line));
    const std::vector<Datum> inputs(c.inputs.begin(), c.inputs.end());
    if (const Kernel* kernel = backend.find(c.attributes.kind()))
      check(c, run_kernel(*kernel, c.attributes, inputs));
    check(c, run_in_graph(c, backend, Knowledge::kNothing));
    if (!c.error.empty()) continue;
    for (const Knowledge knowledge : {Knowledge::kValues, Knowledge::kTypes, Knowledge::kRanks}) {
      // A definition that cannot tell f64 takes its statistics in f32, as ONNX's does.
      const bool loses_f64 = knowledge == Knowledge::kRanks && c.attributes.kind().is_composite() &&
                             c.inputs[0].type().dtype() == DType::kF64;
      const bool rounds_otherwise = IntegerForm::is_declared_by(c.attributes.kind());
      check(c, run_in_graph(c, loses_f64 || rounds_otherwise ? backend : primitives, knowledge));
      if (rounds_otherwise) check_within_a_step(c, run_in_graph(c, primitives, knowledge));
    }
  }
  EXPECT_GT(number, 0);
}

std::vector<std::string> file_names() {
  std::vector<std::string> names;
  for (const auto& entry : std::filesystem::directory_iterator("test/cpu/cases")) {
    names.push_back(entry.path().stem());
  }
  std::sort(names.begin(), names.end());
  return names;
}

INSTANTIATE_TEST_SUITE_P(Cpu, CaseFile, testing::ValuesIn(file_names()),
                         [](const auto& info) { return info.param; });

}  // namespace
}  // namespace coco::test
