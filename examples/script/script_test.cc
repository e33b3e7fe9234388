#include "coco/ir/script/script.h"

#include <fstream>
#include <map>
#include <sstream>
#include <string>

#include "coco/test/support/status.h"
#include "examples/resnet50/resnet50.h"

namespace {

std::map<std::string, int> count_kinds(const coco::Graph& graph) {
  std::map<std::string, int> counts;
  for (const coco::Op* op : graph.body()->ops()) ++counts[op->kind().name];
  return counts;
}

std::string read(const char* path) {
  std::ostringstream source;
  source << std::ifstream(path).rdbuf();
  return source.str();
}

TEST(ScriptExample, IsTheSameNetworkAsTheCppOne) {
  coco::CompilationUnit unit;
  ASSERT_OK(coco::define(unit, read("examples/script/resnet50.py")));
  ASSERT_OK_AND_ASSIGN(const auto scripted, unit.graph_of("forward"));
  ASSERT_OK_AND_ASSIGN(const auto built, resnet50::build());

  EXPECT_EQ(count_kinds(*scripted), count_kinds(*built));
  EXPECT_EQ(scripted->output(0)->type(), built->output(0)->type());
  EXPECT_EQ(resnet50::count_parameters(*scripted), 25'557'032);
}

TEST(ScriptExample, TheDecoderHasALoopForThePromptAndOneForItsOwnTokens) {
  coco::CompilationUnit unit;
  ASSERT_OK(coco::define(unit, read("examples/script/decoder.py")));
  ASSERT_OK_AND_ASSIGN(const auto decoder, unit.graph_of("forward"));

  EXPECT_EQ(count_kinds(*decoder)["coco.Loop"], 2);
  EXPECT_EQ(decoder->output(0)->type().to_string(), "i64[?]");
}

}  // namespace
