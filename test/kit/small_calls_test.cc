// The small public calls that the library itself uses far more than any other test does.
#include <cstdlib>
#include <fstream>
#include <memory>
#include <string>
#include <utility>
#include <vector>

#include "coco/ir/command/command.h"
#include "coco/ir/command/entry_point.h"
#include "coco/ir/edit/find.h"
#include "coco/ir/graph/describe.h"
#include "coco/ir/graph/mapping.h"
#include "coco/ir/graph/notes.h"
#include "coco/ir/graph/reads.h"
#include "coco/ir/ir.h"
#include "coco/ir/module/module.h"
#include "coco/ir/onnx/export.h"
#include "coco/ir/onnx/import.h"
#include "coco/ir/rewrite/driver.h"
#include "coco/ir/rewrite/match.h"
#include "coco/ir/testing/matchers.h"
#include "coco/ir/text/graphviz.h"
#include "coco/ir/text/parser.h"
#include "coco/test/support/death.h"
#include "coco/test/support/folder.h"
#include "gmock/gmock.h"

namespace coco::small_calls {
namespace {

using testing::HasSubstr;

Type scalar_type() { return Type(DType::kF32, {}); }

TEST(SmallCallsTest, NamesDimensionsAndElementTypes) {
  EXPECT_EQ(QualifiedName("vision.Block.forward").prefix(), "vision.Block");
  EXPECT_EQ(QualifiedName(std::string("vision"), "Block").str(), "vision.Block");
  EXPECT_EQ(to_string(DType::kBF16), "bf16");
  const Dim batch = Dim::symbol("N");
  const Dim twice = batch * 2;
  EXPECT_EQ(batch.symbol_name(), "N");
  EXPECT_FALSE(twice.symbol_name());
  EXPECT_EQ((batch + batch).hash(), twice.hash());
  EXPECT_EQ(unify(Dim(), batch), batch);
  EXPECT_FALSE(unify(2, 3));
  EXPECT_EQ(*broadcast(Shape{batch, 1}, Shape{4}), (Shape{batch, 4}));
  EXPECT_EQ(*resolve_axis(-1, 3), 2);
  EXPECT_EQ(bit_width(DType::kF16), 16);
  const DTypeSet singles{DType::kF32};
  EXPECT_EQ((singles | DTypeSet{DType::kF64}).to_string(), "f32 or f64");
}

TEST(SmallCallsTest, TypesTellTheirParts) {
  const Type list = Type::sequence(scalar_type());
  EXPECT_EQ(list.kind(), Type::Kind::kSequence);
  EXPECT_FALSE(list.is_tensor());
  EXPECT_EQ(list.element().with_dtype(DType::kI64), Type(DType::kI64, {}));
  EXPECT_EQ(Type::opaque("map").description(), "map");
}

TEST(SmallCallsTest, AttributesCompareByValue) {
  const AnyAttributes plain(kind_of<LeakyReLU>());
  EXPECT_EQ(plain.hash(), AnyAttributes(kind_of<LeakyReLU>()).hash());
  EXPECT_TRUE(plain != *plain.with({{"alpha", 0.5F}}));
  EXPECT_TRUE(Attribute(0.5F) != Attribute(0.25F));
}

TEST(SmallCallsTest, AGraphIsNamedBuiltAndShown) {
  Graph graph;
  graph.set_name("net");
  Value* x = graph.add_input("x", scalar_type());
  EXPECT_EQ(x->argument_of(), graph.body());
  Builder builder(graph);
  builder.move_to_end(graph.body());
  builder.set_location(Location("layer"));
  Op* op = builder.create<Abs>({x});
  EXPECT_EQ(op->location(), builder.location());
  EXPECT_EQ(&op->manager(), &graph.manager());
  builder.fail(error("mine"));
  EXPECT_THAT(builder.status(), matchers::FailsWith("mine"));
  graph.body()->add_output(op->result());
  graph.body()->set_output_name(0, "size");
  EXPECT_EQ(graph.output_name(0), "size");
  EXPECT_THAT(to_dot(graph), HasSubstr("Abs"));
  const auto dump_and_stop = [&] {
    graph.dump();
    std::abort();
  };
  test::expect_death(dump_and_stop, "Abs");

  const auto code = *Code::compile(graph, cpu::backend());
  EXPECT_EQ(code->inputs().at(0).name, "x");
  EXPECT_EQ(code->routines().at(0).instructions.size(), 1);
}

TEST(SmallCallsTest, AConstGraphIsFollowedBothWays) {
  const auto graph = *parse_graph(R"(graph(%c: bool[]) {
    %y = If(%c) name choice block { return %c } block { return %c }
    return y = %y
  })");
  Op* choice = graph->body()->front();
  EXPECT_EQ(*graph->body()->arguments().begin(), *choice->operands().begin());
  const Block* branch = *choice->blocks().begin();

  const Graph& fixed = *graph;
  const Value* c = fixed.find_input("c");
  EXPECT_EQ(c, *find_value(fixed, "c"));
  EXPECT_EQ(fixed.find_output("y"), choice->result());
  EXPECT_TRUE(c->argument_of() == fixed.body() && c->block() == fixed.body());
  EXPECT_EQ(branch->parent(), choice);
  EXPECT_THAT(c->users(), testing::ElementsAre(choice));
  EXPECT_THAT(values_read_by(branch->parent()), testing::ElementsAre(c));
  for (const OpManager* manager : {&c->manager(), &branch->manager(), &branch->parent()->manager()})
    EXPECT_EQ(manager, &fixed.manager());
  std::vector<std::string> readers;
  for (const Use* use : c->uses()) {
    EXPECT_EQ(use->value(), c);
    readers.push_back(use->user() ? describe(use->user()) : describe(use->output_of()));
  }
  EXPECT_THAT(readers, testing::UnorderedElementsAre("If \"choice\"", "block 0 of If \"choice\"",
                                                     "block 1 of If \"choice\""));
  EXPECT_EQ(describe(c), "%c");
}

TEST(SmallCallsTest, AGraphIsAnnotatedMappedAndSaved) {
  const auto graph = *parse_graph("graph(%x: f32[2]) {\n %y = Abs(%x)\n return y = %y\n}");
  graph->input(0)->set_metadata({{"unit", "m"}});
  inherit_metadata(graph->input(0), {{"unit", "s"}, {"range", "1"}});
  EXPECT_EQ(graph->input(0)->metadata(), (Metadata{{"unit", "m"}, {"range", "1"}}));

  const test::Folder folder;
  ASSERT_THAT(save_onnx(*graph, folder / "net.onnx"), matchers::IsOk());
  const auto loaded = *load_onnx(folder / "net.onnx")->freeze("forward");
  EXPECT_THAT(loaded, matchers::HasOps({"Abs"}));
  IrMapping mapping;
  mapping.add(graph->body()->front(), loaded->body()->front());
  EXPECT_EQ(mapping[graph->body()->front()], loaded->body()->front());
}

TEST(SmallCallsTest, ATypeRuleSeesItsOperands) {
  const Tensor two = Tensor::scalar(2.0F);
  const Type unranked = Type::unranked(DType::kF32);
  const std::vector<const Type*> types = {&unranked, &two.type()};
  const std::vector<const Tensor*> tensors = {nullptr, &two};
  const TypeContext context(kind_of<Add>(), types, tensors);
  EXPECT_EQ(context.num_operands(), 2);
  EXPECT_EQ(context.shape(0, 3)->size(), 3);
  EXPECT_EQ(context.constant(1), &two);
  EXPECT_THAT(context.mismatch(1, "rank ", 4), matchers::FailsWith("is f32[], expected rank 4"));
}

TEST(SmallCallsTest, AKernelGetsScratchSpace) {
  const Kernel kernel = [](KernelContext& context) -> absl::Status {
    void* data = nullptr;
    COCO_ASSIGN_OR_RETURN(const Tensor scratch, context.allocate_scratch(DType::kF32, {}, &data));
    *static_cast<float*>(data) = static_cast<float>(context.num_results());
    context.set_result(0, scratch);
    return absl::OkStatus();
  };
  const std::vector<Datum> inputs = {Tensor::scalar(5.0F)};
  EXPECT_EQ(std::move(run_kernel(kernel, AnyAttributes(kind_of<Abs>()), inputs)->at(0)).tensor(),
            Tensor::scalar(1.0F));
}

TEST(SmallCallsTest, ARuleLooksAtProducersAndCopiesABlock) {
  const auto graph = *parse_graph(R"(graph(%x: f32[2]) {
    %k = Constant(value=f32[]{2.0})
    %a = Neg(%x)
    %b = Mul(%a, %k)
    return %b
  })");
  Op* product = graph->body()->back();
  int visits = 0;
  const auto look = [&](const Mul* op, Rewriter& rewriter) {
    const Value* negated = op->operand(0);
    EXPECT_TRUE(rewriter.options().allow_lossy);
    EXPECT_EQ((rewriter.any_producer<Abs, Neg>(negated)), negated->producer());
    EXPECT_EQ((rewriter.any_shared_producer<Abs, Exp>(negated)), nullptr);
    EXPECT_EQ(
        rewriter.producer_if(negated, [](const OpKind& kind) { return kind.has(kElementwise); }),
        negated->producer());
    const Tensor* factor = nullptr;
    EXPECT_TRUE(match::one_of(match::scalar(3), match::constant(factor))(op->operand(1), rewriter));
    EXPECT_TRUE(factor && *factor == Tensor::scalar(2.0F));
    const auto other = *parse_graph("graph() {\n return\n}");
    EXPECT_TRUE(rewriter.copy_block(other->body()).empty());
    ++visits;
    return false;
  };
  PassOptions options;
  options.allow_lossy = true;
  const auto run = [&](Graph& edited, PassContext& context) {
    EXPECT_TRUE(context.options().allow_lossy);
    return apply_rule(edited, Rule::of("look", Contract::kExact, look), product, context).status();
  };
  EXPECT_THAT(PassManager().add({"look", run}).run(*graph, "look", options), matchers::IsOk());
  EXPECT_EQ(visits, 1);
}

TEST(SmallCallsTest, ARuleMakesAnOpOfAKindThatItDoesNotName) {
  const auto graph =
      *parse_graph("graph(%x: f32[2]) {\n %n = Neg(%x)\n %y = Abs(%n)\n return %y\n}");
  const auto skip_neg = [](const Abs* op, Rewriter& rewriter) {
    const auto* neg = rewriter.producer<Neg>(op->operand(0));
    return neg && rewriter.replace_with(
                      rewriter.create(op->any_attributes(), {neg->operand(0)})->result());
  };
  PassContext context;
  EXPECT_THAT(apply_rules(*graph, {Rule::of("skip-neg", Contract::kExact, skip_neg)}, context),
              matchers::IsOk());
  EXPECT_THAT(*graph, matchers::HasOps({"Abs"}));
}

TEST(SmallCallsTest, ARuleReplacesSeveralResults) {
  const auto graph = *parse_graph("graph(%x: f32[2]) {\n %y, %mask = Dropout(%x)\n return %y\n}");
  const auto drop = [](const Dropout* op, Rewriter& rewriter) {
    return rewriter.replace_with({op->operand(0), nullptr});
  };
  PassContext context;
  EXPECT_THAT(apply_rules(*graph, {Rule::of("drop", Contract::kExact, drop)}, context),
              matchers::IsOk());
  EXPECT_EQ(graph->output(0), graph->input(0));
  EXPECT_EQ(std::as_const(context).report().rules.at(0).changes, 1);
}

TEST(SmallCallsTest, AMethodIsCalledOrInlinedByAnother) {
  const Module net("Net");
  const Method inner = *net.create_method("inner", [](FunctionBuilder& builder) {
    builder.add_output("y", builder.apply<Neg>({builder.add_input("x", scalar_type())}));
    return absl::OkStatus();
  });
  // A Method that its own module's creator held would keep the module alive.
  const Method outer = *net.create_method("outer", [&inner](FunctionBuilder& builder) {
    const auto inlined = builder.emit_call_to(inner, {builder.add_input("x", scalar_type())});
    builder.add_output(builder.emit_call(inner, *inlined)->at(0));
    return absl::OkStatus();
  });
  EXPECT_THAT(net.unit().graph_of(outer.function()->qualname().str()),
              matchers::HasOps({"Neg", "Call"}));
}

TEST(SmallCallsTest, AModuleTellsOfItsMembers) {
  UnitOptions options;
  options.backend = std::make_shared<Backend>(cpu::backend());
  const Module net("Net", options);
  ASSERT_THAT(net.add_parameter("gain", Tensor::scalar(2.0F)), matchers::IsOk());
  const Method forward = *net.create_method("forward", [](FunctionBuilder& builder) {
    EXPECT_NE(builder.self(), nullptr);
    Value* x = builder.add_input("x", scalar_type());
    builder.add_output(builder.apply<Mul>({x, builder.get_or_add_parameter("gain")}));
    return absl::OkStatus();
  });
  EXPECT_EQ(net.methods().at(0).name(), "forward");
  EXPECT_TRUE(forward.function()->is_method());
  EXPECT_TRUE(forward.function()->is_graph_function());
  EXPECT_EQ(net.type()->slots().size(), 1);
  EXPECT_EQ(net.type()->num_slots(), 1);
  EXPECT_EQ(net.unit().max_inlined_ops(), UnitOptions().max_inlined_ops);
  EXPECT_THAT(net.parameter("gain")->set(Tensor::scalar(3.0F)), matchers::IsOk());
  EXPECT_EQ(forward({Tensor::scalar(5.0F)})->to_tensor(), Tensor::scalar(15.0F));
  EXPECT_FALSE(forward.schema()->normalize("forward", {}).ok());

  Stack stack = {Tensor::scalar(5.0F)};
  const auto interpret = [](const Code& code, Stack& given) {
    EXPECT_EQ(code.inputs().size(), 2);
    EXPECT_EQ(given.size(), 2);
    return absl::OkStatus();
  };
  EXPECT_TRUE(*forward.call(stack, interpret));
}

TEST(SmallCallsTest, AProgramRunsAModelThatItsCommandLineNames) {
  const test::Folder folder;
  const std::string path = folder / "five.pb";
  ASSERT_THAT(save_onnx_tensor(Tensor::scalar(5.0F), path), matchers::IsOk());
  Tensor result;
  const auto run = [&](Invocation& invocation) -> absl::Status {
    COCO_ASSIGN_OR_RETURN(const EntryPoint entry, EntryPoint::read(invocation));
    COCO_ASSIGN_OR_RETURN(const Tensor input, load_onnx_tensor(path));
    COCO_ASSIGN_OR_RETURN(const StackValue output, entry.run({input}));
    result = output.to_tensor();
    return absl::OkStatus();
  };
  CommandOptions options;
  options.subcommands.push_back({"five", "MODEL", "Runs it on 5.", {}, run});
  const std::string model = folder / "net.coco";
  std::ofstream(model) << "graph(%x: f32[]) {\n %y = Neg(%x)\n return %y\n}\n";
  const std::vector<const char*> arguments = {"acme", "five", model.c_str()};
  ASSERT_EQ(command_main(3, arguments.data(), options), 0);
  EXPECT_EQ(result, Tensor::scalar(-5.0F));
}

}  // namespace
}  // namespace coco::small_calls
