// What the tests of :tflite share. test/runtimes holds the same code to the runtimes themselves.
#ifndef COCO_TEST_TFLITE_SUPPORT_H_
#define COCO_TEST_TFLITE_SUPPORT_H_

#include <memory>
#include <string>
#include <utility>
#include <vector>

#include "coco/ir/cpu/cpu.h"
#include "coco/ir/testing/matchers.h"
#include "coco/ir/tflite/export.h"
#include "coco/ir/tflite/import.h"
#include "coco/ir/tflite/internal/file/reader.h"
#include "coco/ir/tflite/internal/file/writer.h"
#include "coco/test/support/parsed.h"
#include "coco/test/support/status.h"

namespace coco::test {

namespace tflite = internal::tflite;
using matchers::HasOps;
using matchers::HasSameResultsAs;
using matchers::HasType;
using testing::ElementsAre;
using testing::HasSubstr;

inline constexpr char kSmallNet[] = R"(graph(%image: f32[1,2,3,3]) {
  %w = Constant(value=f32[2,2,1,1]{1.0, -2.0, 0.5, 3.0})
  %b = Constant(value=f32[2]{0.25, -1.0})
  %conv = Conv2D(%image, %w, %b)
  %relu = ReLU(%conv)
  %scores = Softmax(%relu, axis=1)
  return %scores
})";

inline std::string file_of(absl::string_view text) {
  const absl::StatusOr<std::string> bytes = serialize_tflite(*parsed(text));
  COCO_CHECK(bytes.ok(), "file_of", bytes.status().message());
  return *bytes;
}

inline tflite::Model tables_of(std::string bytes) {
  const auto file = std::make_shared<const std::string>(std::move(bytes));
  return tflite::read_model({*file, file}).value();
}

inline std::string bytes_of(const tflite::Model& model) {
  return tflite::serialize_model(model).value();
}

inline std::vector<std::string> operators_in(const std::string& bytes) {
  std::vector<std::string> names;
  const tflite::Model model = tables_of(bytes);
  for (const tflite::OperatorEntry& op : model.subgraphs[0].operators)
    names.push_back(op.code == tflite::Code::kCustom ? op.custom_code : name_of(op.code));
  return names;
}

inline absl::StatusOr<std::unique_ptr<Graph>> graph_in(std::string bytes,
                                                       const TfliteImportOptions& options = {}) {
  COCO_ASSIGN_OR_RETURN(const Module module, parse_tflite(std::move(bytes), options));
  return module.freeze("forward");
}

// For the option `warn`.
inline auto append_to(std::vector<std::string>& warnings) {
  return [&warnings](const std::string& warning) { warnings.push_back(warning); };
}

}  // namespace coco::test

#endif  // COCO_TEST_TFLITE_SUPPORT_H_
