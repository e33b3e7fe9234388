// Reading a name unpacks it, and yet is a const method.
#include <memory>
#include <string>
#include <thread>
#include <vector>

#include "coco/ir/ir.h"
#include "gtest/gtest.h"

namespace coco::test {
namespace {

TEST(Threads, ReadAndCloneTheNamesOfOneGraph) {
  constexpr int kOps = 3000;
  const auto layer = [](int i) { return "/encoder/layer/op_" + std::to_string(i); };
  Graph graph;
  Builder builder(graph);
  Value* x = graph.add_input("x", {DType::kF32, {4}});
  for (int i = 0; i < kOps; ++i) {
    builder.set_location(Location(layer(i)));
    (x = builder.apply<ReLU>({x}))->set_name(layer(-i));
  }

  const Graph& shared = graph;
  using Addresses = std::vector<const void*>;
  const auto read = [&](const Graph& source) {
    Addresses addresses;
    int i = 0;
    for (const Op* op : source.body()->ops()) {
      EXPECT_EQ(op->result()->name(), layer(-i));
      EXPECT_EQ(op->location().places()[0].name, layer(i++));
      addresses.insert(addresses.end(), {&op->result()->name(), op->location().places().data()});
    }
    return addresses;
  };
  std::vector<Addresses> seen(4);
  std::vector<std::thread> threads;
  threads.reserve(2 * seen.size());
  for (Addresses& addresses : seen) {
    threads.emplace_back([&] { read(*shared.clone()); });
    threads.emplace_back([&] { addresses = read(shared); });
  }
  for (std::thread& thread : threads) thread.join();
  for (const Addresses& addresses : seen) EXPECT_EQ(addresses, seen[0]);
}

}  // namespace
}  // namespace coco::test
