// Storing a plan in a file. test/runtimes holds such plans to TFLite Micro itself.
#include <cstring>
#include <string>
#include <vector>

#include "coco/ir/tflite/target.h"
#include "support.h"

namespace coco::test {
namespace {

constexpr char kChain[] = R"(graph(%x: f32[2,4]) {
  %flat = Constant(value=i64[1]{8})
  %a = Reshape(%x, %flat)
  %b = Tanh(%a)
  %y = Softmax(%b)
  return %y
})";

std::vector<int32_t> stored_plan(const std::string& file) {
  std::vector<int32_t> plan;
  const tflite::Model model = tables_of(file);
  for (const auto& [name, bytes] : model.metadata) {
    if (name != "OfflineMemoryAllocation") continue;
    EXPECT_TRUE(plan.empty());
    plan.resize(bytes.size() / sizeof(int32_t));
    std::memcpy(plan.data(), bytes.data(), bytes.size());
  }
  return plan;
}

template <class Source>
absl::StatusOr<std::string> planned(const Source& source, const TflitePlanOptions& plan = {},
                                    TfliteExportReport* report = nullptr) {
  TfliteExportOptions options;
  options.plan = plan;
  return serialize_tflite(source, options, report);
}

// The planned chain, with that operator in the place of TANH.
Module chain_with(const tflite::OperatorEntry& middle, bool has_plan) {
  tflite::Model model = tables_of(has_plan ? *planned(*parsed(kChain)) : file_of(kChain));
  model.subgraphs[0].operators[1] = middle;
  return *parse_tflite(bytes_of(model));
}

TEST(TflitePlan, HasAnOffsetForEachTensorThatIsNoConstant) {
  TfliteExportReport report;
  ASSERT_OK_AND_ASSIGN(const std::string file, planned(*parsed(kChain), {}, &report));
  EXPECT_THAT(stored_plan(file), ElementsAre(0, 1, 5, /*x=*/0, /*flat=*/-1, 0, 0, /*y=*/32));
  EXPECT_THAT(report.memory.steps,
              ElementsAre(testing::_, "RESHAPE %a", "TANH %b", "SOFTMAX %y", testing::_));
  EXPECT_EQ(stored_plan(*planned(*parse_tflite(file))), stored_plan(file));
  EXPECT_EQ(stored_plan(*serialize_tflite(*parse_tflite(file))), stored_plan(file));
}

TEST(TflitePlan, SharesOnlyWhatIsAllowed) {
  ASSERT_OK_AND_ASSIGN(const std::string file, planned(*parsed(kChain), {false, false}));
  EXPECT_THAT(stored_plan(file), ElementsAre(0, 1, 5, 0, -1, 32, 0, 32));
}

TEST(TflitePlan, LeavesTheOutputOfAnUnknownOperatorToMicro) {
  ASSERT_OK_AND_ASSIGN(const std::string file,
                       planned(chain_with({tflite::Code::kCustom, "chip", 1, {2}, {3}}, false)));
  EXPECT_THAT(stored_plan(file), ElementsAre(0, 1, 5, 0, -1, 0, /*b=*/-1, 0));
}

TEST(TflitePlan, RefusesWhatItCannotPlanSafely) {
  EXPECT_THAT(planned(chain_with({tflite::Code::kCustom, "chip", 1, {2}, {3}}, true)),
              FailsWith("custom operators may rely on"));
  EXPECT_THAT(planned(*parsed("graph(%x: f32[1048576,1024]) { return %x }")), FailsWith("31 bits"));
  EXPECT_THAT(planned(*parsed("graph(%x: f32[N]) { return %x }")), FailsWith("--dim N=SIZE"));
  EXPECT_THAT(planned(*parsed("graph(%x: f32[]) {\n %y = Range(%x, %x, %x)\n return %y }")),
              FailsWith("depends on the data"));
}

TEST(TfliteRounding, IsInFixedPointButForFloatsAndTables) {
  EXPECT_EQ(tflite_rounding(AnyAttributes(kind_of<Add>()), DType::kI8), IntegerRounding::kTwice);
  EXPECT_EQ(tflite_rounding(AnyAttributes(kind_of<Identity>()), DType::kF32),
            IntegerRounding::kAwayFromZero);
}

}  // namespace
}  // namespace coco::test
