// Calling functions, and defining them in a unit.
#include <functional>
#include <memory>
#include <string>
#include <utility>
#include <vector>

#include "coco/ir/graph/constant.h"
#include "coco/ir/ops/control_flow.h"
#include "coco/test/support/creators.h"
#include "coco/test/support/status.h"
#include "gtest/gtest.h"

namespace coco::test {
namespace {

using Kind = StackValue::Kind;
using State = GraphFunction::State;
using Arguments = absl::Span<const StackValue>;

class FunctionTest : public testing::Test {
 public:
  std::shared_ptr<GraphFunction> declare(std::string name, Creator creator) {
    return *unit.create_function(std::move(name), std::move(creator));
  }

  std::function<absl::Status(Graph&, const SymbolTable&)> hook;
  CompilationUnit unit{{tiny_backend(), [this](Graph& graph, const SymbolTable& symbols) {
                          return hook ? hook(graph, symbols) : absl::OkStatus();
                        }}};
};

TEST_F(FunctionTest, NormalisesArguments) {
  const FunctionSchema schema{{{"x", scalar()},
                               {"scale", Kind::kFloat, 2.5},
                               {"mode", Kind::kString, "fast"},
                               {"extra", {}, StackValue()}},
                              {Kind::kString}};
  EXPECT_EQ(schema.to_string(),
            R"((x: f32[], scale: float = 2.5, mode: str = "fast", extra: Any = None) -> str)");
  ASSERT_OK(unit.define({builtin("f", schema, [](Arguments arguments) {
    std::string text;
    for (const StackValue& value : arguments) text += value.describe() + ";";
    return StackValue(text);
  })}));
  const StackValue x = f32(1);
  const struct {
    Stack positional;
    Keywords keywords;
    const char* expected;
  } cases[] = {
      {{x}, {}, R"(f32[];2.5;"fast";None;)"},
      {{x, 3}, {{"extra", true}}, R"(f32[];3.0;"fast";True;)"},
      {{},
       {{"extra", StackValue::tuple({1, x})}, {"mode", "m"}, {"x", x}},
       R"(f32[];2.5;"m";a tuple of 2;)"},
      {{x, 1, "m", 2, 3}, {}, "too many arguments for f: found 5, expected at most 4"},
      {{}, {{"scale", 1}}, "argument 'x' of f is missing"},
      {{x}, {{"scael", 1}}, "f has no argument 'scael'"},
      {{x}, {{"x", x}}, "argument 'x' of f is given twice"},
      {{x}, {{"mode", "a"}, {"mode", "b"}}, "argument 'mode' of f is given twice"},
      {{x, "big"}, {}, R"(argument 'scale' of f is "big", expected float)"},
      {{Tensor::scalar(true)}, {}, "argument 'x' of f is bool[], expected f32[]"},
  };
  for (const auto& [positional, keywords, expected] : cases) {
    const auto result = (*unit.find_function("f"))(positional, keywords);
    const std::string found(result.ok() ? result->to_str() : result.status().message());
    EXPECT_TRUE(absl::StartsWith(found, expected)) << found;
  }
  EXPECT_THAT((FunctionSchema{{{"a"}, {"a"}}}.validate()),
              FailsWith("two arguments are named 'a'"));
  EXPECT_THAT((FunctionSchema{{{"a", Kind::kInt, 0.5}}}.validate()),
              FailsWith("is 0.5, expected int"));
}

TEST_F(FunctionTest, NumbersAndTuplesCrossIntoAndOutOfGraphs) {
  const FunctionSchema schema{{{"x", Kind::kFloat}, {"n", Kind::kInt, 7}},
                              {Kind::kFloat, Kind::kInt}};
  ASSERT_OK(unit.define({{"f",
                          [](FunctionBuilder& builder) {
                            builder.add_output(
                                builder.apply<Mul>({builder.input(0), builder.input(0)}));
                            builder.add_output(builder.input(1));
                            return absl::OkStatus();
                          },
                          nullptr, nullptr, schema, "Squares."}}));
  Function& f = *unit.find_function("f");
  EXPECT_EQ(f.doc_string(), "Squares.");
  EXPECT_EQ(*f.num_inputs(), 2);
  ASSERT_OK_AND_ASSIGN(const StackValue result, f({3}));
  EXPECT_EQ(result.to_tuple()[0].to_float(), 9);
  EXPECT_EQ(result.to_tuple()[1].to_int(), 7);
  EXPECT_THAT(f({1e300}), FailsWith("expected a value that fits f32"));
}

TEST_F(FunctionTest, RunTouchesOnlyTheTopOfTheStack) {
  const auto f = declare("f", adds(1));
  Stack stack;
  EXPECT_THAT(f->run(stack), FailsWith("f takes 1 input, but the stack has 0"));
  stack = {"below", Tensor::scalar(true)};
  EXPECT_THAT(f->run(stack), FailsWith("input x is bool[], expected f32[]"));
  ASSERT_EQ(stack.size(), 2);
  stack[1] = f32(2);
  ASSERT_OK(f->run(stack));
  ASSERT_EQ(stack.size(), 2);
  EXPECT_EQ(stack[0].to_str(), "below");
  EXPECT_EQ(number(stack[1]), 3);
}

TEST_F(FunctionTest, SetSchemaRenamesAndAddsDefaults) {
  const auto f = declare("f", adds(1));
  EXPECT_EQ(number((*f)({}, {{"x", f32(1)}})), 2);
  ASSERT_OK(f->set_schema({{{"y", scalar(), f32(5)}}}));
  EXPECT_EQ(number((*f)({})), 6);
  EXPECT_THAT(f->set_schema({}), FailsWith("the schema has 0 arguments, but the graph takes 1"));
  EXPECT_THAT(f->set_schema({{{"y", Kind::kInt}}}), FailsWith("declared as int"));
  EXPECT_EQ(number((*f)({}, {{"y", f32(1)}})), 2);
}

TEST_F(FunctionTest, AFutureGivesTheValueTheErrorOrACancellation) {
  const auto f = declare("f", adds(1));
  EXPECT_TRUE(f->run_async({f32(1)}).is_ready());
  EXPECT_THAT(f->run_async({"text"}).wait(), FailsWith("input 0 of f"));
  EXPECT_THAT(f->run_async({f32(1)}, [](const auto&) {}).wait(), FailsWith("dropped the task"));

  std::function<void()> task;
  const Future future = f->run_async({f32(1)}, [&](auto given) { task = std::move(given); });
  float seen = 0;
  const auto note = [&](const Future::Result& result) { seen += number(result); };
  future.on_ready(note);
  EXPECT_FALSE(future.is_ready());
  unit.drop_all_functions();
  task();
  task();
  future.on_ready(note);
  EXPECT_EQ(seen, 4);
  EXPECT_EQ(number(future.wait()), 2);
}

// Knows Constant, Add and Call, on doubles.
double evaluate(const Code& code, double argument) {
  std::vector<double> registers(code.num_registers());
  registers[code.body().arguments[0]] = argument;
  for (const Instruction& instruction : code.body().instructions) {
    const auto operand = [&](size_t i) { return registers[instruction.operands[i]]; };
    const auto* constant = instruction.attributes.get<Constant>();
    registers[instruction.results[0]] = instruction.kind() == kind_of<Add>()
                                            ? operand(0) + operand(1)
                                        : constant ? constant->value.values<float>()[0]
                                                   : evaluate(*instruction.callee, operand(0));
  }
  return registers[code.body().outputs[0]];
}

TEST_F(FunctionTest, CallHandsTheCodeToAnotherInterpreter) {
  ASSERT_OK(unit.define({{"f", calls({"g", "g"})}, {"g", adds(2)}, builtin("b", {}, [](Arguments) {
                           return StackValue();
                         })}));
  const auto interpreter = [](const Code& code, Stack& stack) {
    stack.back() = evaluate(code, stack.back().to_float());
    return absl::OkStatus();
  };
  Stack stack = {0.5};
  EXPECT_TRUE(*unit.find_function("f")->call(stack, interpreter));
  EXPECT_FALSE(*unit.find_function("b")->call(stack, interpreter));
  EXPECT_EQ(stack.back().to_float(), 4.5);
}

TEST_F(FunctionTest, AGraphCallsABuiltin) {
  ASSERT_OK(unit.define({{"f", calls({"halve"})},
                         builtin("halve", {{{"x", Kind::kFloat}}, {Kind::kFloat}},
                                 [](Arguments arguments) -> absl::StatusOr<StackValue> {
                                   const double x = arguments[0].to_float();
                                   if (x < 0) return error("negative");
                                   return x == 0 ? StackValue("zero") : StackValue(x / 2);
                                 })}));
  EXPECT_EQ(number(run(unit, "f", 5)), 2.5);
  EXPECT_THAT(run(unit, "f", -1), FailsWith("halve: negative"));
  EXPECT_THAT(run(unit, "f", 0), FailsWith(R"(the result of halve is "zero", expected f32[])"));
}

TEST_F(FunctionTest, TheHookRunsOnceOnACopy) {
  int runs = 0;
  hook = [&](Graph& graph, const SymbolTable&) {
    ++runs;
    return add_to_output(graph, 100);
  };
  const auto f = declare("f", adds(1));
  ASSERT_OK(f->ensure_defined());
  EXPECT_EQ(runs, 0);
  EXPECT_EQ(number(run(unit, "f", 1)), 102);
  EXPECT_EQ(number(run(unit, "f", 2)), 103);
  EXPECT_EQ(runs, 1);
  EXPECT_EQ((*f->graph())->manager().size(), 2);
}

TEST_F(FunctionTest, ACalleeThatTheHookInlinesIsNotCompiled) {
  std::string seen;
  hook = [&](Graph& graph, const SymbolTable& symbols) {
    seen += graph.name();
    return inline_calls(graph, symbols);
  };
  ASSERT_OK(unit.define({{"f", calls({"g"})}, {"g", adds(1)}}));
  EXPECT_EQ(number(run(unit, "f", 1)), 2);
  EXPECT_EQ(seen, "f");
}

TEST_F(FunctionTest, AHookCannotUndermineWhatItCompiles) {
  const auto f = declare("f", calls({"g"}));
  const auto g = declare("g", adds(1));
  hook = [&](Graph& graph, const SymbolTable&) {
    return graph.name() == "g" ? run(unit, "f", 1).status() : absl::OkStatus();
  };
  EXPECT_THAT(g->code(), FailsWith("g is needed while it is being compiled"));
  hook = [&](Graph&, const SymbolTable&) {
    return g->update([](Graph&) { return absl::OkStatus(); });
  };
  EXPECT_THAT(g->code(), FailsWith("g cannot be updated while"));
  hook = [](Graph& graph, const SymbolTable&) {
    graph.add_input("extra", scalar());
    return absl::OkStatus();
  };
  EXPECT_THAT(g->code(), FailsWith("the signature of g is"));
  hook = nullptr;
  EXPECT_EQ(number(run(unit, "f", 1)), 2);
}

TEST_F(FunctionTest, ACreatorRunsLazilyAndOnceAndIsFreed) {
  const auto runs = std::make_shared<int>(0);
  const auto f = declare("f", [runs](FunctionBuilder& builder) {
    ++*runs;
    return adds(1)(builder);
  });
  declare("g", inlines({"f", "f"}));
  EXPECT_EQ(f->state(), State::kDeclared);
  EXPECT_EQ(number(run(unit, "g", 1)), 3);
  EXPECT_EQ(number(run(unit, "f", 1)), 2);
  EXPECT_EQ(*runs, 1);
  EXPECT_EQ(runs.use_count(), 1);
}

TEST_F(FunctionTest, ACycleIsPrintedWholeAtItsCallSite) {
  for (const int form : {0, 1, 2}) {  // Inlined, called, and called by its declared schema.
    const Creator in_a_branch = [=](FunctionBuilder& builder) {
      Value* x = argument_of(builder);
      builder.set_location(Location("net.py", 7));
      const auto recurse = [&](Builder&) {
        const auto results =
            form == 0 ? builder.emit_call_to("a", {x}) : builder.emit_call("a", {x});
        builder.block()->add_output(results.ok() ? (*results)[0] : x);
      };
      const auto stop = [&](Builder&) { builder.block()->add_output(x); };
      builder.add_output(
          builder.create<If>({builder.constant(Tensor::scalar(true))}, {}, {recurse, stop})
              ->result());
      return absl::OkStatus();
    };
    std::vector<Declaration> batch = {
        {"entry", calls({"a"})}, {"a", chain({"b"}, form == 0)}, {"b", in_a_branch}};
    for (Declaration& declaration : batch) {
      if (form == 2) declaration.schema = scalar_schema();
    }
    const absl::Status status = unit.define(batch);
    EXPECT_TRUE(absl::StartsWith(status.message(), "net.py:7: ")) << status;
    EXPECT_THAT(status, FailsWith("recursion is not allowed: a -> b -> a\n"));
  }
  EXPECT_THAT(declare("self", inlines({"self"}))->ensure_defined(), FailsWith("self -> self"));
}

TEST_F(FunctionTest, AFailedCreatorKeepsItsError) {
  int runs = 0;
  const auto f = declare("f", [&](FunctionBuilder& builder) {
    ++runs;
    argument_of(builder);
    return absl::DataLossError("no weights");
  });
  EXPECT_THAT(declare("g", inlines({"f"}))->ensure_defined(),
              FailsWith("no weights\n  called from g"));
  EXPECT_EQ(f->ensure_defined(), absl::DataLossError("no weights"));
  EXPECT_EQ(f->graph().status(), absl::DataLossError("no weights"));
  EXPECT_EQ(f->state(), State::kFailed);
  EXPECT_EQ(runs, 1);
}

TEST_F(FunctionTest, ErrorsInDefiningAreLocated) {
  Declaration f{"f", adds(1)};
  f.location = Location("a.py", 1);
  ASSERT_OK(unit.create_function(f));
  f.location = Location("b.py", 2);
  EXPECT_THAT(unit.create_function(f), FailsWith("b.py:2: f is already defined at a.py:1"));
  EXPECT_THAT(unit.define({{"g",
                            [](FunctionBuilder& builder) {
                              builder.set_location(Location("c.py", 3));
                              builder.emit_call_to("f", {}).IgnoreError();
                              return absl::OkStatus();
                            }}}),
              FailsWith("c.py:3: f takes 1 argument, but is given 0"));
  EXPECT_THAT(unit.define({{"g",
                            [](FunctionBuilder& builder) {
                              builder.apply<Add>(
                                  {argument_of(builder), builder.constant(Tensor::scalar(true))});
                              return absl::OkStatus();
                            }}}),
              FailsWith("g: Add %"));
  EXPECT_THAT(unit.define({{"g", calls({"h"})}}), FailsWith(R"(g: there is no function "h")"));
}

TEST_F(FunctionTest, AFailedBatchLeavesTheUnitAsItWas) {
  const auto uses_batch = declare("uses_batch", calls({"one"}));
  const auto wants_two = declare("wants_two", inlines({"two"}));
  const auto apart = declare("apart", adds(10));
  std::vector<Declaration> batch = {{"f", inlines({"apart", "uses_batch", "wants_two"})},
                                    {"one", adds(1)}};
  EXPECT_THAT(unit.define(batch), FailsWith(R"(there is no function "two")"));
  EXPECT_EQ(unit.functions().size(), 3);
  EXPECT_EQ(uses_batch->state(), State::kDeclared);
  EXPECT_EQ(wants_two->state(), State::kDeclared);
  EXPECT_EQ(apart->state(), State::kDefined);  // Its creator need not run again.

  EXPECT_THAT(unit.define({{"two", adds(2)}, {"two", adds(2)}}),
              FailsWith("two is already defined"));
  EXPECT_THAT(unit.define({{"two", [&](FunctionBuilder&) { return unit.define({}); }}}),
              FailsWith("a batch cannot be defined inside another"));
  batch.push_back({"two", adds(2)});
  ASSERT_OK(unit.define(batch));
  EXPECT_EQ(number(run(unit, "f", 0)), 13);
}

TEST_F(FunctionTest, InliningThatWouldExplodeIsRefused) {
  std::vector<Declaration> batch = {{"f40", adds(1)}};
  for (int i = 0; i < 40; ++i) {
    batch.push_back(
        {absl::StrCat("f", i), inlines({absl::StrCat("f", i + 1), absl::StrCat("f", i + 1)})});
  }
  EXPECT_THAT(CompilationUnit().define(batch), FailsWith("more than the limit of 500000 ops"));
}

TEST_F(FunctionTest, UpdateReachesCallsButNotInlinedCopies) {
  const auto f = declare("f", adds(1));
  ASSERT_OK(
      unit.define({{"far", calls({"near"})}, {"near", calls({"f"})}, {"copy", inlines({"f"})}}));
  EXPECT_EQ(number(run(unit, "far", 0)), 1);
  const std::shared_ptr<const Graph> before = *f->graph();
  ASSERT_OK(f->update([](Graph& graph) { return add_to_output(graph, 10); }));
  EXPECT_EQ(before->manager().size(), 2);

  EXPECT_THAT(f->update([](Graph& graph) {
    graph.body()->front()->result()->set_type(Type(DType::kI64, {}));
    return absl::OkStatus();
  }),
              FailsWith("stale"));
  EXPECT_THAT(f->update([](Graph& graph) {
    Builder(graph).create<Call>({graph.input(0)}, {"far", {scalar()}, {scalar()}});
    return absl::OkStatus();
  }),
              FailsWith("f -> far -> near -> f"));
  EXPECT_EQ(number(run(unit, "far", 0)), 11);
  EXPECT_EQ(number(run(unit, "copy", 0)), 1);
}

TEST_F(FunctionTest, ReplacingRedirectsCalls) {
  const auto old = declare("f", adds(1));
  declare("g", calls({"f"}));
  EXPECT_EQ(number(run(unit, "g", 0)), 1);
  EXPECT_THAT(unit.replace_function({"f", calls({"g"})}), FailsWith("f -> g -> f"));
  EXPECT_THAT(unit.replace_function({"f", [](FunctionBuilder&) { return absl::OkStatus(); }}),
              FailsWith("the signature of f is () -> ()"));
  ASSERT_OK(unit.replace_function({"f", inlines({"f", "f"})}));
  EXPECT_EQ(number(run(unit, "g", 0)), 2);
  EXPECT_THAT((*old)({f32(0)}), FailsWith("f has been replaced"));
}

TEST_F(FunctionTest, RemovingIsRefusedWhileThereAreCallers) {
  const auto f = *unit.create_function(with_schema("f", adds(1)));
  const auto g = declare("g", calls({"f", "f"}));
  ASSERT_OK(unit.create_function({"undefined", nullptr, *g->graph()}));
  EXPECT_THAT(unit.remove_function("f"), FailsWith("f is still called by g, undefined"));
  for (const char* name : {"g", "undefined", "f"}) ASSERT_OK(unit.remove_function(name));
  EXPECT_THAT((*f)({f32(0)}), FailsWith("f has been removed"));

  declare("f", adds(2));
  EXPECT_THAT(unit.define({{"h",
                            [&](FunctionBuilder& builder) {
                              return builder.emit_call(*f, {argument_of(builder)}).status();
                            }}}),
              FailsWith("f has been removed"));
}

TEST_F(FunctionTest, AFunctionOutlivesItsUnitAsAnError) {
  auto owner = std::make_unique<CompilationUnit>();
  ASSERT_OK(
      owner->define({{"g", adds(1)}, builtin("b", {}, [](Arguments) { return StackValue(); })}));
  const auto functions = owner->functions();
  ASSERT_OK(unit.define({{"copy", [&](FunctionBuilder& builder) {
                            builder.add_output(
                                (*builder.emit_call_to(*functions[0], {argument_of(builder)}))[0]);
                            return absl::OkStatus();
                          }}}));
  owner.reset();
  for (const auto& function : functions) {
    EXPECT_THAT((*function)({}), FailsWith("has been dropped"));
    EXPECT_THAT(function->schema(), FailsWith("has been dropped"));
    EXPECT_THAT(function->run_async({}).wait(), FailsWith("has been dropped"));
  }
  EXPECT_EQ(number(run(unit, "copy", 1)), 2);
}

TEST_F(FunctionTest, ADropFromInsideACreatorWaitsForIt) {
  const auto f = declare("f", inlines({"g"}));
  declare("g", [&](FunctionBuilder& builder) {
    EXPECT_THAT(unit.remove_function("f"), FailsWith("f cannot be removed while"));
    unit.drop_all_functions();
    return adds(1)(builder);
  });
  EXPECT_OK(f->ensure_defined());
  EXPECT_THAT(f->ensure_defined(), FailsWith("f has been dropped"));
}

}  // namespace
}  // namespace coco::test
