// A user's code may throw. The exception passes through, and the unit is as it was.
#include <sstream>
#include <stdexcept>
#include <thread>

#include "coco/ir/module/module.h"
#include "coco/ir/module/ostream.h"
#include "coco/test/support/creators.h"
#include "coco/test/support/death.h"
#include "coco/test/support/status.h"

namespace coco::test {
namespace {

// Throws the first `times` times, and then adds one.
Creator throws(int times) {
  return [left = std::make_shared<int>(times)](FunctionBuilder& builder) {
    if ((*left)-- > 0) throw std::runtime_error("creator");
    return adds(1)(builder);
  };
}

Creator inlines_function(const std::string& callee) {
  return [=](FunctionBuilder& builder) -> absl::Status {
    COCO_ASSIGN_OR_RETURN(const auto results, builder.emit_call_to(callee, {argument_of(builder)}));
    builder.add_output(results[0]);
    return absl::OkStatus();
  };
}

TEST(ExceptionsTest, ACreatorThatThrowsCanBeTriedAgain) {
  CompilationUnit unit(tiny_options());
  const int times = unit.options().max_creator_depth + 1;  // So that a leak of depth would show.
  ASSERT_OK_AND_ASSIGN(const auto inner, unit.create_function("inner", throws(times)));
  ASSERT_OK_AND_ASSIGN(const auto outer, unit.create_function("outer", inlines_function("inner")));
  for (int i = 0; i < times; ++i) EXPECT_THROW(outer->graph().IgnoreError(), std::runtime_error);
  EXPECT_EQ(inner->state(), GraphFunction::State::kDeclared);
  ASSERT_OK_AND_ASSIGN(const StackValue result, (*outer)({f32(2)}));
  EXPECT_EQ(result.to_tensor(), f32(3));
  EXPECT_OK(unit.remove_function("outer"));
}

TEST(ExceptionsTest, ABatchThatThrowsIsWithdrawn) {
  CompilationUnit unit(tiny_options());
  const std::vector<Declaration> batch = {{"a", adds(1)}, {"b", throws(1)}};
  EXPECT_THROW(unit.define(batch).IgnoreError(), std::runtime_error);
  EXPECT_THAT(unit.functions(), testing::IsEmpty());
  EXPECT_OK(unit.define(batch));
  EXPECT_THROW(unit.replace_function({"a", throws(1)}).IgnoreError(), std::runtime_error);
  EXPECT_OK(unit.replace_function({"a", adds(2)}));
}

TEST(ExceptionsTest, AHookThatThrowsLeavesTheFunctionUncompiled) {
  UnitOptions options = tiny_options();
  int calls = 0;
  options.pre_optimize = [&](Graph& /*graph*/, const SymbolTable& /*unit*/) {
    if (calls++ == 0) throw std::runtime_error("hook");
    return absl::OkStatus();
  };
  CompilationUnit unit(options);
  ASSERT_OK_AND_ASSIGN(const auto function, unit.create_function("f", adds(1)));
  EXPECT_THROW((*function)({f32(2)}).IgnoreError(), std::runtime_error);
  EXPECT_OK((*function)({f32(2)}));
  EXPECT_OK(unit.remove_function("f"));
}

TEST(ExceptionsTest, AsyncWorkThatThrowsGivesAnError) {
  std::thread thread;
  const Future future =
      Future::launch([]() -> Future::Result { throw std::runtime_error("work"); },
                     [&](std::function<void()> task) { thread = std::thread(std::move(task)); });
  EXPECT_THAT(future.wait(), FailsWith("threw an exception: work"));
  thread.join();
}

TEST(ExceptionsTest, ACallbackThatThrowsDoesNotSilenceTheOthers) {
  std::function<void()> waiting;
  const Future future =
      Future::launch([]() -> Future::Result { return StackValue(true); },
                     [&](std::function<void()> task) { waiting = std::move(task); });
  int calls = 0;
  for (int i = 0; i < 2; ++i) {
    future.on_ready([&](const Future::Result& /*result*/) {
      ++calls;
      throw std::runtime_error("callback");
    });
  }
  EXPECT_THROW(waiting(), std::runtime_error);
  EXPECT_EQ(calls, 2);
}

template <class T>
T moved_from(T value) {
  const T taker = std::move(value);
  return value;  // NOLINT(*-use-after-move)
}

TEST(UnitTest, WhatHasBeenMovedFromSaysSo) {
  const Module net("Net");
  const Method method = *net.create_method("f", adds(1));
  const Parameter gain(f32(2));
  expect_death([] { moved_from(Future(StackValue(true))).is_ready(); },
               "Future: it has been moved from");
  expect_death([&] { moved_from(net).clone(); }, "Module: it has been moved from");
  expect_death([&] { moved_from(net).parameter("a.b").IgnoreError(); },
               "Module: it has been moved from");
  expect_death([&] { net.add_module("a", moved_from(net)).IgnoreError(); }, "has been moved from");
  expect_death([&] { net.add_parameter("a", moved_from(gain)).IgnoreError(); },
               "has been moved from");
  const Method caller = *net.create_method("g", [&](FunctionBuilder& builder) {
    return builder.emit_call(moved_from(method), {}).status();
  });
  expect_death([&] { caller.schema().IgnoreError(); }, "emit_call: the method has been moved from");
  expect_death([&] { moved_from(gain).set(f32(1)).IgnoreError(); },
               "Parameter: it has been moved from");
  expect_death([&] { moved_from(method)({f32(1)}).IgnoreError(); },
               "Method: it has been moved from");
}

TEST(UnitTest, WithNoBackendItSaysHowToGiveOne) {
  CompilationUnit unit;
  EXPECT_THAT((**unit.create_function("f", adds(1)))({f32(2)}),
              FailsWith("set UnitOptions::backend"));
}

TEST(UnitTest, ItsTypesPrintToStreams) {
  std::ostringstream out;
  out << scalar_schema() << ' ' << StackType() << ' ' << StackValue(true) << ' '
      << Datum::sequence(DType::kF32, {f32(1)});
  EXPECT_EQ(out.str(),
            scalar_schema().to_string() + " Any " + StackValue(true).describe() + " [f32[]{1.0}]");
}

}  // namespace
}  // namespace coco::test
