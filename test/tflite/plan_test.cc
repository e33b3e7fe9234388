// Storing a plan in a file. test/runtimes holds such plans to TFLite Micro itself.
#include "coco/ir/tflite/plan.h"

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

TEST(TflitePlan, HasAnOffsetForEachTensorThatIsNoConstant) {
  MemoryReport report;
  ASSERT_OK_AND_ASSIGN(const std::string planned, plan_tflite(file_of(kChain), {}, &report));
  EXPECT_THAT(stored_plan(planned), ElementsAre(0, 1, 5, /*x=*/0, /*flat=*/-1, 0, 0, /*y=*/32));
  EXPECT_THAT(report.steps,
              ElementsAre(testing::_, "RESHAPE %a", "TANH %b", "SOFTMAX %y", testing::_));
  EXPECT_EQ(plan_tflite(planned).value(), planned);
  EXPECT_EQ(stored_plan(serialize_tflite(*parse_tflite(planned)).value()), stored_plan(planned));
}

TEST(TflitePlan, SharesOnlyWhatIsAllowed) {
  ASSERT_OK_AND_ASSIGN(const std::string planned, plan_tflite(file_of(kChain), {false, false}));
  EXPECT_THAT(stored_plan(planned), ElementsAre(0, 1, 5, 0, -1, 32, 0, 32));
}

TEST(TflitePlan, RefusesWhatItCannotPlanSafely) {
  EXPECT_THAT(plan_tflite("no model"), FailsWith("TFL3"));
  const auto plan_edited = [](const auto& edit) {
    tflite::Model model = tables_of(plan_tflite(file_of(kChain)).value());
    edit(model.subgraphs[0]);
    return plan_tflite(bytes_of(model));
  };
  EXPECT_THAT(plan_edited([](auto& graph) { std::swap(graph.operators[1], graph.operators[2]); }),
              FailsWith("\"b\" is written after it has been used"));
  EXPECT_THAT(plan_edited([](auto& graph) { graph.tensors[0].shape = {1 << 20, 1 << 10}; }),
              FailsWith("31 bits"));
  EXPECT_THAT(plan_edited([](auto& graph) {
                graph.operators[1] = {tflite::Code::kCustom, "chip", 1, {2}, {3}};
              }),
              FailsWith("custom operators may rely on"));
}

TEST(TfliteRounding, IsInFixedPointButForFloatsAndTables) {
  EXPECT_EQ(tflite_rounding(AnyAttributes(kind_of<Add>()), DType::kI8), Rounding::kTwice);
  EXPECT_EQ(tflite_rounding(AnyAttributes(kind_of<Identity>()), DType::kF32),
            Rounding::kAwayFromZero);
}

}  // namespace
}  // namespace coco::test
