#include "resnet50.h"

#include <map>
#include <string>

#include "gtest/gtest.h"

namespace resnet50 {
namespace {

// The figures are those of torchvision's resnet50.
void expect_published_network(const coco::Graph& graph) {
  EXPECT_EQ(coco::verify(graph), absl::OkStatus());
  EXPECT_EQ(count_ops<coco::Conv2D>(graph), 53);
  EXPECT_EQ(count_ops<coco::ReLU>(graph), 49);
  EXPECT_EQ(count_parameters(graph), 25'557'032);

  std::map<std::string, std::string> outputs;
  for (const coco::Op* op : graph.body()->ops()) {
    outputs[op->location().to_string()] = op->result()->type().to_string();
  }
  EXPECT_EQ(outputs["maxpool"], "f32[N,64,56,56]");
  EXPECT_EQ(outputs["layer2.0.conv1"], "f32[N,128,56,56]");  // 28 in v1.
  EXPECT_EQ(outputs["layer2.0.conv2"], "f32[N,128,28,28]");
  EXPECT_EQ(outputs["avgpool"], "f32[N,2048,1,1]");
  EXPECT_EQ(outputs["flatten"], "f32[N,2048]");
  EXPECT_EQ(graph.find_output("logits")->type().to_string(), "f32[N,1000]");
}

TEST(ResNet50, IsThePublishedNetworkBeforeAndAfterLowering) {
  const auto built = build();
  ASSERT_EQ(built.status(), absl::OkStatus());
  coco::Graph& graph = **built;
  expect_published_network(graph);

  ASSERT_EQ(lower(graph), absl::OkStatus());
  expect_published_network(graph);
  EXPECT_EQ(count_ops<coco::GlobalAvgPool>(graph) + count_ops<coco::Flatten>(graph), 0);
  EXPECT_EQ(count_ops<coco::AvgPool2D>(graph), 1);
  EXPECT_EQ(count_ops<coco::Reshape>(graph), 1);
  EXPECT_TRUE(graph.manager().audit().detached.empty());
}

}  // namespace
}  // namespace resnet50
