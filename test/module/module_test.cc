// Objects and modules, their lifetimes, and how they scale.
#include <malloc.h>

#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "absl/base/config.h"
#include "coco/test/support/creators.h"
#include "coco/test/support/small_stack.h"
#include "coco/test/support/status.h"
#include "gtest/gtest.h"

namespace coco::test {
namespace {

using Arguments = absl::Span<const StackValue>;

// Its forward is x * weight, by way of a Call.
Module scaler(const Parameter& weight) {
  Module module("Scaler", tiny_options());
  EXPECT_OK(module.add_parameter("weight", weight));
  EXPECT_OK(module.create_method("forward", calls({"scale"})));
  EXPECT_OK(module.create_method("scale", scales_by("weight")));
  return module;
}

// Its forward is x * 2 * 3 * 2 * 2, where a and c are tied.
Module network() {
  Module module("nets.Net", tiny_options());
  const Parameter tied(f32(2));
  EXPECT_OK(module.create_method("forward",
                                 inlines({"a.forward", "b.forward", "c.forward", "a.forward"})));
  EXPECT_OK(module.add_module("a", scaler(tied)));
  EXPECT_OK(module.add_module("b", scaler(Parameter(f32(3)))));
  EXPECT_OK(module.add_module("c", scaler(tied)));
  return module;
}

template <class Named>
std::string paths(const std::vector<Named>& all) {
  std::string text;
  for (const Named& named : all) text += named.path + " ";
  return text;
}

TEST(ObjectTest, OnDeleteRunsOnceBeforeTheSlotsGo) {
  const auto type = std::make_shared<ClassType>("Box");
  ASSERT_OK_AND_ASSIGN(const size_t slot, type->add_slot("content"));
  std::string log;
  const auto note = [&](Object& self) { log += self.slot(slot).describe() + ";"; };
  auto outer = std::make_shared<Object>(type, note);
  outer->set_slot(slot, std::make_shared<Object>(type, note));
  outer.reset();
  EXPECT_EQ(log, "an object;None;");
}

TEST(ModuleTest, LiftsEachParameterOnce) {
  const Method forward = *network().method("forward");
  EXPECT_EQ(forward.function()->qualname(), "nets.Net.forward");
  EXPECT_EQ(number(forward({}, {{"x", f32(1)}})), 24);
  EXPECT_EQ(paths(*static_cast<GraphFunction&>(*forward.function()).parameters()),
            "a.weight b.weight ");
  EXPECT_EQ(forward.schema()->arguments.size(), 1);
  EXPECT_EQ(number((*forward.function())({f32(1), f32(1), f32(5)})), 5);
  Stack stack = {7, f32(2)};
  ASSERT_OK(forward.run(stack));
  ASSERT_EQ(stack.size(), 2);
  EXPECT_EQ(number(stack[1]), 48);
}

TEST(ModuleTest, ParametersComeLastWheneverTheyAreRead) {
  const Module module = scaler(Parameter(f32(2)));
  ASSERT_OK(module.create_method("early", [](FunctionBuilder& builder) {
    Value* weight = builder.get_or_add_parameter("weight");
    Value* square = builder.apply<Mul>({weight, weight});
    builder.add_output(builder.apply<Add>({square, builder.add_input("x", scalar())}));
    return absl::OkStatus();
  }));
  EXPECT_EQ(number(run(module, "early", 5)), 9);
}

TEST(ModuleTest, SettingAParameterChangesTheNextRunOnly) {
  const Module net = network();
  std::function<void()> task;
  const Future earlier =
      net.method("forward")->run_async({f32(1)}, [&](auto given) { task = std::move(given); });
  ASSERT_OK(net.set_parameter("c.weight", f32(1)));
  EXPECT_THAT(net.set_parameter("b.weight", Tensor::scalar(true)),
              FailsWith("b.weight: the new value is bool[], expected f32[]"));
  EXPECT_EQ(number(run(net, "forward", 1)), 3);
  task();
  EXPECT_EQ(number(earlier.wait()), 24);
}

TEST(ModuleTest, FindsAndListsItsMembers) {
  const Module outer("Outer");
  const Module net = network();
  ASSERT_OK(outer.add_module("net", net));
  ASSERT_OK(outer.add_parameter("bias", f32(0)));
  EXPECT_EQ(paths(outer.named_modules()), "net net.a net.b net.c ");
  EXPECT_EQ(paths(outer.named_parameters()), "bias net.a.weight net.b.weight net.c.weight ");
  EXPECT_EQ(paths(outer.named_parameters(Module::Reach::kOwn)), "bias ");
  EXPECT_EQ(number(run(outer, "net.b.forward", 2)), 6);
  EXPECT_THAT(outer.parameter("net.a.wieght"), FailsWith("Scaler has no parameter 'wieght'"));
  EXPECT_THAT(outer.method("bias.forward"), FailsWith("Outer has no submodule 'bias'"));
  EXPECT_THAT(outer.add_parameter("net", f32(0)), FailsWith("already has a member 'net'"));
  EXPECT_THAT(net.add_parameter("forward", f32(0)), FailsWith("already has a member 'forward'"));
  EXPECT_THAT(net.create_method("a", adds(1)), FailsWith("already has a member 'a'"));
  EXPECT_THAT(net.add_parameter("x.y", f32(0)), FailsWith("has no dot"));
  EXPECT_THAT(net.define({{"f", scales_by("gone")}}),
              FailsWith("nets.Net.f: nets.Net has no parameter 'gone'"));
}

TEST(ModuleTest, NeverContainsItself) {
  const Module net = network();
  EXPECT_THAT(net.add_module("again", net), FailsWith("would contain itself"));
  EXPECT_THAT(net.submodule("a")->add_module("up", net), FailsWith("would contain itself"));
  EXPECT_OK(net.submodule("a")->add_module("sibling", *net.submodule("b")));
}

TEST(ModuleTest, ACloneIsDeepAndKeepsTies) {
  for (const bool is_defined : {false, true}) {
    std::optional<Module> net = network();
    ASSERT_OK(net->add_module("b_again", *net->submodule("b")));
    if (is_defined) {
      EXPECT_EQ(number(run(*net, "forward", 1)), 24);
    }
    const Module copy = net->clone();
    EXPECT_TRUE(*copy.submodule("b") == *copy.submodule("b_again"));
    ASSERT_OK(copy.set_parameter("c.weight", f32(10)));
    EXPECT_EQ(number(run(*net, "forward", 1)), 24);
    net.reset();
    EXPECT_EQ(number(run(copy, "forward", 1)), 3000);
    EXPECT_EQ(number(run(copy, "a.forward", 1)), 10);
  }
}

TEST(ModuleTest, FreezingMakesParametersConstants) {
  const Module net = network();
  for (const auto& [path, expected] : {std::pair("forward", 24.0F), {"b.forward", 3.0F}}) {
    ASSERT_OK_AND_ASSIGN(const auto graph, net.freeze(path));
    ASSERT_OK_AND_ASSIGN(const auto code, Code::compile(*graph, *tiny_backend()));
    ASSERT_OK_AND_ASSIGN(const auto outputs, code->run({f32(1)}));
    EXPECT_EQ(number(outputs[0].tensor()), expected);
  }
}

TEST(ModuleTest, AReplacementReadsTheParametersThatItsCallersPass) {
  const Module module = scaler(Parameter(f32(2)));
  ASSERT_OK(module.add_parameter("other", f32(5)));
  EXPECT_EQ(number(run(module, "forward", 1)), 2);
  EXPECT_THAT(module.unit().replace_function({"Scaler.scale", scales_by("other")}),
              FailsWith("reads other parameters"));
  ASSERT_OK(module.unit().replace_function({"Scaler.scale", inlines({"scale", "scale"})}));
  EXPECT_EQ(number(run(module, "forward", 1)), 4);
}

TEST(ModuleTest, ABuiltinMethodReceivesSelf) {
  const Module module = scaler(Parameter(f32(2)));
  ASSERT_OK(module.define(
      {builtin("get", {{{"name", StackValue::Kind::kString}}}, [](Arguments arguments) {
        return StackValue(
            Module(arguments[0].to_object()).parameter(arguments[1].to_str())->value());
      })}));
  const Module copy = module.clone();
  ASSERT_OK(copy.set_parameter("weight", f32(4)));
  EXPECT_EQ(number((*module.method("get"))({"weight"})), 2);
  EXPECT_EQ(number(copy.method("get")->run_async({"weight"}).wait()), 4);
  EXPECT_THAT(module.freeze("get"), FailsWith("is a builtin"));
}

TEST(LifetimeTest, DroppingAModuleBreaksNoOther) {
  std::optional<Module> net = network();
  const Module child = *net->submodule("a");
  const std::shared_ptr<Function> function = net->method("forward")->function();
  net.reset();
  EXPECT_EQ(number(run(child, "forward", 1)), 2);
  EXPECT_THAT(function->ensure_defined(), FailsWith("nets.Net.forward has been dropped"));
}

TEST(LifetimeTest, WorkInFlightKeepsItsModule) {
  std::function<void()> task;
  std::optional<Method> forward = *network().method("forward");
  const std::weak_ptr<Object> module = forward->self();
  const Future future = forward->run_async({f32(1)}, [&](auto given) { task = std::move(given); });
  forward.reset();
  EXPECT_FALSE(module.expired());
  task();
  EXPECT_EQ(number(future.wait()), 24);
  EXPECT_TRUE(module.expired());
}

TEST(LifetimeTest, AModuleMayLoseItsLastReferenceWhileItIsDefined) {
  std::optional<Module> module = scaler(Parameter(f32(2)));
  const std::shared_ptr<Function> function =
      module
          ->create_method("f",
                          [&](FunctionBuilder& builder) {
                            module.reset();
                            return inlines({"forward"})(builder);
                          })
          ->function();
  EXPECT_OK(function->ensure_defined());
  EXPECT_THAT(function->ensure_defined(), FailsWith("has been dropped"));
}

void live_and_die() {
  const Module net = network();
  ASSERT_OK(net.define({builtin(
      "name", {}, [type = net.type()](Arguments) { return StackValue(type->name().str()); })}));
  ASSERT_OK(net.create_method(
      "never_defined", [unit = net.type()->unit()](FunctionBuilder&) { return absl::OkStatus(); }));
  ASSERT_FALSE(net.define({builtin("lost", {}, [net](Arguments) { return StackValue(); }),
                           {"p", inlines({"q"})},
                           {"q", calls({"p"})}})
                   .ok());
  ASSERT_EQ(number(run(net, "forward", 1)), 24);
  ASSERT_EQ((*net.method("name"))({})->to_str(), "nets.Net");
}

// Under a sanitizer malloc's statistics stay 0, and LeakSanitizer is the check.
TEST(LifetimeTest, TenThousandRoundsLeaveTheHeapFlat) {
  constexpr int kRounds = 10'000;
  for (int i = 0; i < 100; ++i) live_and_die();  // Fills malloc's caches.
  const size_t before = mallinfo2().uordblks;
  for (int i = 0; i < kRounds && !HasFailure(); ++i) live_and_die();
  EXPECT_LT(mallinfo2().uordblks, before + kRounds * 8);  // The smallest leak is 32 bytes a round.
}

// f0 calls f1 and so on, and the last adds 1.
std::vector<Declaration> chain_of(int length, bool inlined) {
  std::vector<Declaration> batch;
  batch.reserve(length);
  for (int i = 1; i <= length; ++i) {
    batch.push_back(with_schema(absl::StrCat("f", i - 1),
                                i < length ? chain({absl::StrCat("f", i)}, inlined) : adds(1)));
  }
  return batch;
}

TEST(ScaleTest, AChainOfCallsNeedsNoStack) {
  on_small_stack([] {
    std::vector<Declaration> batch = chain_of(10'000, /*inlined=*/false);
    std::shared_ptr<const Code> code;
    {
      CompilationUnit unit(tiny_options());
      ASSERT_OK(unit.define(batch));
      EXPECT_EQ(number(run(unit, "f0", 1)), 2);
      ASSERT_OK(unit.replace_function({"f9999", adds(5)}));
      EXPECT_EQ(number(run(unit, "f0", 1)), 6);
      code = *static_cast<GraphFunction&>(*unit.find_function("f0")).code();
    }
    code.reset();  // The last owner of the whole chain.

    batch.back().creator = calls({"f0"});
    EXPECT_THAT(CompilationUnit().define(batch), FailsWith("f9998 -> f9999 -> f0"));
  });
}

TEST(ScaleTest, CreatorsNestToTheLimitAndNoFurther) {
  const auto nest = [] {
    const int limit = UnitOptions().max_creator_depth;
    CompilationUnit unit(tiny_options());
    EXPECT_THAT(unit.define(chain_of(limit + 1, /*inlined=*/true)),
                FailsWith("would nest creators more than 64 deep"));
    ASSERT_OK(unit.define(chain_of(limit, /*inlined=*/true)));
    EXPECT_EQ(number(run(unit, "f0", 1)), 2);
  };
#if defined(ABSL_HAVE_ADDRESS_SANITIZER) || !defined(__OPTIMIZE__)
  nest();  // Red zones, or no inlining, make frames several times larger.
#else
  on_small_stack(nest);
#endif
}

TEST(ScaleTest, DeepModulesNeedNoStack) {
  on_small_stack([] {
    Module top("Layer");
    const std::weak_ptr<Object> innermost = top.object();
    for (int i = 0; i < 10'000; ++i) {
      const Module outer("Layer");
      ASSERT_OK(outer.add_module("inner", top));
      top = outer;
    }
    top = top.clone();
    EXPECT_TRUE(innermost.expired());
  });
}

}  // namespace
}  // namespace coco::test
