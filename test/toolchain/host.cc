// The program that loads plugin.cc.
#include "coco/ir/exec/backend.h"
#include "test/toolchain/plugin.h"

int main() {
  const auto expect = [](bool holds, const char* what) { COCO_CHECK(holds, "expected", what); };
  expect(&plugin_kind() != &coco::kind_of<Shared>(),
         "two copies of the kind, or this shows nothing");

  coco::Graph graph;
  coco::Builder builder(graph);
  coco::Op* ours = builder.create<Shared>({}, {7});
  const coco::Op* theirs = plugin_builds(builder, ours);
  expect(coco::isa<Shared>(theirs), "each side to know the other's op");
  expect(coco::equivalent(ours, theirs), "equivalent ops");
  expect(coco::OpSet().add<Shared>().add(plugin_kind()).kinds().size() == 1, "one kind in a set");
  coco::Backend backend;
  backend.add(plugin_kind(), [](coco::KernelContext& /*context*/) { return absl::OkStatus(); });
  expect(backend.find(coco::kind_of<Shared>()) != nullptr, "one kernel for both");
}
