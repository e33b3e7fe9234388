// Many threads at once. The default checks run these under ThreadSanitizer too.
#include <atomic>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <thread>
#include <utility>
#include <vector>

#include "coco/test/support/creators.h"
#include "coco/test/support/status.h"
#include "gtest/gtest.h"

namespace coco::test {
namespace {

constexpr int kThreads = 6;
constexpr int kRounds = 30;

// Calls `work(i)` on each of kThreads threads, which start together.
void together(absl::FunctionRef<void(int)> work) {
  std::atomic<int> waiting = kThreads;
  std::vector<std::thread> threads(kThreads);
  for (int i = 0; i < kThreads; ++i) {
    threads[i] = std::thread([&, i] {
      for (--waiting; waiting > 0;) std::this_thread::yield();
      work(i);
    });
  }
  for (std::thread& thread : threads) thread.join();
}

// Counts its runs, and lets other threads arrive meanwhile.
Creator counted(int& runs, const Creator& creator) {
  return [&runs, creator](FunctionBuilder& builder) {
    ++runs;
    std::this_thread::yield();
    return creator(builder);
  };
}

TEST(ThreadsTest, DefineAndCompileOnce) {
  for (int round = 0; round < kRounds; ++round) {
    int created = 0;
    int compiled = 0;
    CompilationUnit unit({tiny_backend(), [&](Graph&, const SymbolTable&) {
                            ++compiled;
                            return absl::OkStatus();
                          }});
    ASSERT_OK(unit.create_function("f", counted(created, calls({"g", "g"}))));
    ASSERT_OK(unit.create_function("g", counted(created, adds(1))));
    together([&](int i) { EXPECT_EQ(number(run(unit, i % 2 ? "f" : "g", 0)), 1 + i % 2); });
    EXPECT_EQ(created, 2);
    EXPECT_EQ(compiled, 2);
  }
}

TEST(ThreadsTest, MeetAtTheTwoEndsOfACycle) {
  for (int round = 0; round < kRounds; ++round) {
    int created = 0;
    CompilationUnit unit;
    ASSERT_OK(unit.create_function("a", counted(created, inlines({"b"}))));
    ASSERT_OK(unit.create_function("b", counted(created, inlines({"a"}))));
    together([&](int i) {
      EXPECT_THAT(run(unit, i % 2 ? "a" : "b", 0), FailsWith("recursion is not allowed"));
    });
    EXPECT_EQ(created, 2);
  }
}

TEST(ThreadsTest, ARunSeesOneVersionAndNoUpdateIsLost) {
  CompilationUnit unit(tiny_options());
  const auto g = *unit.create_function("g", adds(0));
  ASSERT_OK(unit.create_function("f", calls({"g", "g"})));
  together([&](int i) {
    for (int round = 0; round < kRounds; ++round) {
      if (i < 2) {
        EXPECT_OK(g->update([](Graph& graph) { return add_to_output(graph, 1); }));
      } else if (i == 2) {
        EXPECT_OK(g->set_schema(scalar_schema()));
      } else {
        EXPECT_EQ(static_cast<int>(number(run(unit, "f", 0))) % 2, 0);
      }
    }
  });
  EXPECT_EQ(number(run(unit, "f", 0)), 2 * 2 * kRounds);
}

TEST(ThreadsTest, ChangeTheTableWhileOthersRun) {
  CompilationUnit unit(tiny_options());
  ASSERT_OK(unit.define({{"f", calls({"g"})}, {"g", adds(1)}}));
  together([&](int i) {
    const std::string name = absl::StrCat("own", i);
    for (int round = 0; round < kRounds; ++round) {
      EXPECT_FALSE(unit.define({{name, calls({"f", "missing"})}}).ok());
      EXPECT_OK(unit.define({{name, calls({"f"})}}));
      EXPECT_OK(unit.replace_function({"g", adds(1)}));
      EXPECT_EQ(number(run(unit, name, 1)), 2);
      EXPECT_OK(unit.remove_function(name));
    }
  });
}

TEST(ThreadsTest, ParentsShareASubmodule) {
  for (int round = 0; round < kRounds; ++round) {
    const Module child("Child", tiny_options());
    ASSERT_OK(child.add_parameter("weight", f32(2)));
    ASSERT_OK(child.create_method("forward", scales_by("weight")));
    together([&](int i) {
      const Module parent("Parent", tiny_options());
      ASSERT_OK(parent.add_module("child", child));
      ASSERT_OK(parent.create_method("forward", inlines({"child.forward", "child.forward"})));
      ASSERT_OK(child.set_parameter("weight", f32(i % 2 ? 2 : -2)));
      EXPECT_EQ(number(run(i < 2 ? parent.clone() : parent, "forward", 1)), 4);
    });
  }
}

TEST(ThreadsTest, DropAModuleWhileItsFunctionIsInUse) {
  for (int round = 0; round < kRounds; ++round) {
    int created = 0;
    std::optional<Module> module(std::in_place, "Net", tiny_options());
    const std::shared_ptr<Function> f =
        module->create_method("f", counted(created, adds(1)))->function();
    together([&](int i) {
      if (i == round % kThreads) module.reset();
      const auto result = (*f)({f32(1)});
      if (result.ok()) {
        EXPECT_EQ(number(result), 2);
      } else {
        EXPECT_THAT(result, FailsWith("Net.f has been dropped"));
      }
    });
  }
}

TEST(ThreadsTest, ManyWaitForOneFuture) {
  for (int round = 0; round < kRounds; ++round) {
    std::function<void()> task;
    const Future future = Module("Net", tiny_options())
                              .create_method("f", adds(1))
                              ->run_async({f32(1)}, [&](auto given) { task = std::move(given); });
    std::atomic<int> callbacks = 0;
    together([&](int i) {
      future.on_ready([&](const Future::Result&) { ++callbacks; });
      if (i < 2) task();
      EXPECT_EQ(number(future.wait()), 2);
    });
    EXPECT_EQ(callbacks, kThreads);
  }
}

TEST(ThreadsTest, WalksThatOnlyReadShareAGraphThatIsNotConst) {
  Graph graph;
  Builder builder(graph);
  builder.apply<Neg>({builder.apply<Abs>({graph.add_input("x", scalar())})});
  std::atomic<int> visits = 0;
  together([&](int /*thread*/) {
    for (int round = 0; round < kRounds; ++round) walk(graph.body(), [&](Op* /*op*/) { ++visits; });
  });
  EXPECT_EQ(visits, 2 * kThreads * kRounds);
}

}  // namespace
}  // namespace coco::test
