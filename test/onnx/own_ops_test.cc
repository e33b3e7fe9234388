// A user's ops, in and out of ONNX.
#include <string>
#include <vector>

#include "coco/core/located_status.h"
#include "coco/ir/ir.h"
#include "coco/ir/onnx/export.h"
#include "coco/ir/onnx/import.h"
#include "coco/ir/testing/matchers.h"
#include "coco/test/support/status.h"
#include "protos.h"

namespace coco::test {
namespace {

struct OwnRecurrence : OpOf<OwnRecurrence> {
  static constexpr char kName[] = "ai.onnx.LSTM";
  static constexpr char kOperands[] = "x";
  struct Attributes {
    int64_t hidden_size = 0;
    COCO_ATTRIBUTES(hidden_size);
  };
  static absl::StatusOr<Type> infer(const TypeContext& /*context*/, const Attributes& attributes) {
    return Type(DType::kF32, {attributes.hidden_size});
  }
};

struct OwnComposite : OpOf<OwnComposite> {
  static constexpr char kName[] = "f.Twice";
  static constexpr char kOperands[] = "x";
  static absl::StatusOr<Type> infer(const TypeContext& context) { return context.type(0); }
  static std::vector<Value*> expand(Builder& builder, Operands operands) {
    return {builder.apply<Add>({operands[0], operands[0]})};
  }
};

TEST(OnnxOwnOps, AreReadInAnyDomainAndWrittenAsNodesOnRequest) {
  const OpSet ops = builtin_ops().add<OwnRecurrence, OwnComposite>();
  const Bytes nodes = node("h = LSTM x", integer("hidden_size", 5)) + node("y = f:Twice h");
  ASSERT_OK_AND_ASSIGN(const Module module,
                       parse_onnx(model(nodes + input("x", "f32[2]") + output("y", "?")), {&ops}));
  ASSERT_OK_AND_ASSIGN(const auto graph, module.freeze("forward"));
  EXPECT_TRUE(isa<OwnRecurrence>(graph->body()->front()));
  EXPECT_THAT(graph->output(0), matchers::HasType("f32[5]"));

  const auto written = [&](const OnnxExportOptions& options) {
    return parse_onnx(*serialize_onnx(module, options))->freeze("forward");
  };
  OnnxExportOptions options;
  EXPECT_THAT(written(options), matchers::HasOps({"ai.onnx.LSTM", "Add"}));
  options.keep_custom_composites = true;
  EXPECT_THAT(written(options), matchers::HasOps({"ai.onnx.LSTM", "f.Twice"}));
  EXPECT_THAT(*serialize_onnx(module), testing::Not(testing::HasSubstr("ai.onnx")));
}

TEST(OnnxOwnOps, AnErrorIsLocatedAtItsNode) {
  const Bytes nodes = node("y = Transpose x", integers("perm", {0, 0}) + field(3, "turn"));
  OnnxImportOptions options;
  options.strict = true;
  EXPECT_THAT(parse_onnx(model(nodes + input("x", "f32[2,2]") + output("y", "?")), options),
              matchers::FailsAt(Location("turn")));
}

}  // namespace
}  // namespace coco::test
