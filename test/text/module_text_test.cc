#include "coco/ir/text/module_text.h"

#include <sys/resource.h>

#include <csignal>
#include <cstdlib>
#include <filesystem>
#include <string>
#include <vector>

#include "absl/strings/str_cat.h"
#include "coco/core/internal/file.h"
#include "coco/ir/cpu/cpu.h"
#include "coco/test/support/folder.h"
#include "coco/test/support/small_stack.h"
#include "coco/test/support/status.h"
#include "coco/test/support/types.h"
#include "gtest/gtest.h"

namespace coco {
namespace {

using test::FailsWith;
using testing::ElementsAre;
using testing::EndsWith;

constexpr int64_t kSize = 2000;

Tensor filled(float value) { return Tensor::of<float>({kSize}, std::vector<float>(kSize, value)); }

// forward(x) is (x + inner.w) * scale. `tied` is inner.w, and `again` is inner.
Module make_net(float weight) {
  const Module inner("Inner");
  const Module net("a.Net");
  EXPECT_OK(inner.add_parameter("w", filled(weight)));
  EXPECT_OK(net.add_module("inner", inner));
  EXPECT_OK(net.add_module("again", inner));
  EXPECT_OK(net.add_parameter("tied", *inner.parameter("w")));
  Declaration forward{"forward", [](FunctionBuilder& b) {
                        Value* sum = b.apply<Add>({b.input(0), b.get_or_add_parameter("inner.w")});
                        b.add_output(b.apply<Mul>({sum, b.input(1)}));
                        return absl::OkStatus();
                      }};
  forward.schema =
      FunctionSchema{{{"x", filled(0).type()}, {"scale", StackValue::Kind::kFloat, 2.0}}};
  forward.doc_string = "Adds,\nthen \"scales\".";
  EXPECT_OK(net.create_method(forward));
  return net;
}

absl::StatusOr<Tensor> run(const Module& net) {
  COCO_ASSIGN_OR_RETURN(const Method forward, net.method("forward"));
  COCO_ASSIGN_OR_RETURN(const StackValue result, forward({filled(1)}));
  return result.to_tensor();
}

class Storage : public testing::Test {
 public:
  Module load_net() const {
    LoadOptions options;
    options.unit.backend = std::make_shared<Backend>(cpu::backend());
    absl::StatusOr<Module> net = load_module(path, options);
    EXPECT_OK(net);
    return net.value_or(Module("Missing"));
  }

  const test::Folder folder;
  const std::string path = folder / "net.coco";
};

TEST_F(Storage, KeepsAllOfAModule) {
  ASSERT_OK(save_module(make_net(3), path));
  const Module net = load_net();
  EXPECT_EQ(run(net).value_or(Tensor()), filled(8));
  EXPECT_EQ(net.type()->name().str(), "a.Net");
  EXPECT_EQ(net.method("forward")->function()->doc_string(), "Adds,\nthen \"scales\".");
  EXPECT_TRUE(*net.submodule("again") == *net.submodule("inner"));
  ASSERT_OK(net.set_parameter("tied", filled(4)));
  EXPECT_EQ(run(net).value_or(Tensor()), filled(10));

  ASSERT_THAT(folder.names(), ElementsAre("net.coco", EndsWith(".weights")));
  EXPECT_EQ(std::filesystem::file_size(folder / folder.names()[1]), 4 * kSize);
}

TEST_F(Storage, WritesTheSameBytesAgain) {
  ASSERT_OK(save_module(make_net(3), path));
  const std::string first = *internal::read_file(path);
  ASSERT_OK(save_module(load_net(), path));
  EXPECT_EQ(*internal::read_file(path), first);
  EXPECT_EQ(run(load_net()).value_or(Tensor()), filled(8));
}

TEST_F(Storage, OverwritesFilesThatAreMapped) {
  ASSERT_OK(save_module(make_net(3), path));
  const Module old = load_net();
  ASSERT_OK(save_module(make_net(4), path));
  EXPECT_EQ(run(old).value_or(Tensor()), filled(8));
  EXPECT_EQ(run(load_net()).value_or(Tensor()), filled(10));
  EXPECT_EQ(folder.names().size(), 2);
}

TEST_F(Storage, LeavesAnotherFilesWeights) {
  ASSERT_OK(save_module(make_net(3), path));
  std::filesystem::copy(path, folder / "copy.coco");
  ASSERT_OK(save_module(make_net(4), folder / "copy.coco"));
  EXPECT_EQ(run(load_net()).value_or(Tensor()), filled(8));
}

// The limit on a file's size stops the save part-way: with an error, or by killing the process.
TEST_F(Storage, SurvivesASaveThatStops) {
  ASSERT_OK(save_module(make_net(3), path));
  const auto save_with_limit = [&](rlim_t bytes, void (*handler)(int)) {
    const rlimit no_core = {0, 0};
    const rlimit limit = {bytes, bytes};
    setrlimit(RLIMIT_CORE, &no_core);
    setrlimit(RLIMIT_FSIZE, &limit);
    std::signal(SIGXFSZ, handler);
    std::_Exit(save_module(make_net(4), path).ok() ? 0 : 1);
  };
  EXPECT_EXIT(save_with_limit(4000, SIG_IGN), testing::ExitedWithCode(1), "");
  EXPECT_EQ(folder.names().size(), 2);
  EXPECT_EXIT(save_with_limit(4000, SIG_DFL), testing::KilledBySignal(SIGXFSZ), "");
  EXPECT_EQ(run(load_net()).value_or(Tensor()), filled(8));
}

TEST(ModuleText, FindsBuiltinsByName) {
  constexpr char kText[] = "module M { method f { schema (a: int) -> (int) builtin } }";
  LoadOptions options;
  options.find_builtin = [](const std::string& name) -> Builtin {
    EXPECT_EQ(name, "M.f");
    return [](absl::Span<const StackValue> arguments) { return arguments[1].to_int() + 1; };
  };
  ASSERT_OK_AND_ASSIGN(const Module with, parse_module(kText, options));
  EXPECT_EQ((*with.method("f"))({2})->to_int(), 3);
  ASSERT_OK_AND_ASSIGN(const Module without, parse_module(kText));
  EXPECT_THAT((*without.method("f"))({2}), FailsWith("loaded without its code"));
}

TEST(ModuleText, RefusesWhatItCannotRead) {
  EXPECT_THAT(parse_module("weights 'w' size 1"), FailsWith("no folder is given"));

  Module outer("M");
  std::string text = "module M {";
  for (int depth = 1; depth <= kMaxModuleDepth + 1; ++depth) {
    if (depth > kMaxModuleDepth) {
      EXPECT_OK(parse_module(*print_module(outer)));
    }
    const Module inner = std::exchange(outer, Module("M"));
    ASSERT_OK(outer.add_module("m", inner));
    text += "module m: M {";
  }
  EXPECT_THAT(print_module(outer), FailsWith("nested more than 100 deep"));
  EXPECT_THAT(parse_module(text), FailsWith("nested more than 100 deep"));

  const Module holder("M");
  holder.object()->set_slot(*holder.type()->add_slot("a"), outer.object());
  EXPECT_THAT(print_module(holder), FailsWith("self.a holds an object"));
}

TEST(ModuleText, DoesNotRecurseOnAChainOfCalls) {
  constexpr int kLength = 5000;
  std::string text = "module M {\n";
  for (int i = 0; i < kLength; ++i) {
    absl::StrAppend(&text, "function f", i, " { graph() { Call(callee='f", i + 1, "') } }\n");
  }
  absl::StrAppend(&text, "function f", kLength, " { graph() {} }\n}");
  test::on_small_stack([&] {
    ASSERT_OK_AND_ASSIGN(const Module module, parse_module(text));
    EXPECT_EQ(module.unit().functions().size(), kLength + 1);
  });
}

}  // namespace
}  // namespace coco
