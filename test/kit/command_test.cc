// A program's own subcommands, formats and passes in the command.
#include "coco/ir/command/command.h"

#include <memory>
#include <sstream>
#include <string>
#include <utility>
#include <vector>

#include "absl/strings/str_split.h"
#include "coco/ir/command/compiling.h"
#include "coco/ir/command/entry_point.h"
#include "coco/ir/edit/ports.h"
#include "coco/ir/ir.h"
#include "coco/ir/text/module_text.h"
#include "coco/test/support/folder.h"
#include "gmock/gmock.h"

namespace acme {
namespace {

using testing::HasSubstr;

class OwnCommandTest : public testing::Test {
 protected:
  // Returns what it printed, and then its exit status.
  std::string run(const std::vector<std::string>& arguments, const std::string& input = "") {
    std::istringstream in(input);
    std::ostringstream out;
    const int status = coco::run_command(arguments, {in, out, out}, options_);
    return absl::StrCat(out.str(), "[", status, "]");
  }
  std::string optimize(const char* pass, const std::string& source) {
    return run({"opt", "-", "--format=py", "-o", folder_ / "out.coco", "--check", "--passes", pass},
               source);
  }

  coco::CommandOptions options_;
  const coco::test::Folder folder_;
};

// A .chain file is the kinds of a chain of ops.
absl::StatusOr<coco::Module> read_chain(coco::Invocation& invocation, const std::string& path) {
  COCO_ASSIGN_OR_RETURN(const std::string text, invocation.read(path));
  const auto graph = std::make_shared<coco::Graph>();
  coco::Builder builder(*graph);
  coco::Value* x = graph->add_input("x", {coco::DType::kF32, {coco::Dim::symbol("N")}});
  for (const absl::string_view name : absl::StrSplit(text, ' ', absl::SkipEmpty())) {
    const coco::OpKind* kind = invocation.options().ops.find(name);
    if (!kind) return coco::error("no op ", name);
    x = builder.create(coco::AnyAttributes(*kind), {x})->result();
  }
  graph->add_output("y", x);
  return coco::module_of(graph, invocation.unit_options());
}

absl::Status write_chain(coco::Invocation& invocation, const coco::Module& module,
                         const std::string& path) {
  COCO_ASSIGN_OR_RETURN(const auto entry, coco::EntryPoint::find(invocation, module));
  COCO_ASSIGN_OR_RETURN(const auto graph, entry.flat_graph());
  std::string text;
  for (const coco::Op* op : graph->body()->ops())
    absl::StrAppend(&text, op->kind().short_name(), " ");
  return invocation.write(path, text);
}

TEST_F(OwnCommandTest, ASubcommandWithNoNameIsAWholeCompiler) {
  const auto compile = [](coco::Invocation& invocation) -> absl::Status {
    COCO_ASSIGN_OR_RETURN(const auto entry, coco::EntryPoint::read(invocation));
    COCO_ASSIGN_OR_RETURN(auto graph, coco::static_graph(invocation, entry));
    EXPECT_EQ(coco::freeze_input_defaults(*graph), 0);
    const coco::Target chip = coco::Target("chip").accept<coco::Add, coco::Max>();
    COCO_ASSIGN_OR_RETURN(graph, coco::simplify_and_lower(invocation, std::move(graph), chip));
    const std::string last(graph->body()->back()->kind().short_name());
    invocation.warn(absl::StrCat(graph->num_inputs(), " input, ", last, " to ",
                                 graph->output(0)->type().to_string()));
    return coco::Invocation::write_folder(invocation.value("output"), {{"a", "1"}, {"b", "2"}});
  };
  options_.name = "acme";
  options_.subcommands = {{"",
                           "MODEL",
                           "Compile it.",
                           {coco::Flag::output(), coco::Flag::dim(), coco::Flag::allow_lossy()},
                           compile}};
  EXPECT_THAT(run({"--help"}), testing::StartsWith("usage: acme MODEL [OPTIONS]"));
  EXPECT_THAT(run({}), HasSubstr("found 0 files, expected MODEL"));
  EXPECT_EQ(
      run({"-", "--dim=N=3", "-o", folder_ / "."}, R"(graph(%x: f32[N], %w: f32[] = f32[]{2.0}) {
    %sum = Add(%x, %w)
    %y = ReLU(%sum)
    return %y
  })"),
      "acme: warning: the inputs that have a default (1) are constants now\n"
      "acme: warning: 1 input, Max to f32[3]\n[0]");
  EXPECT_THAT(folder_.names(), testing::ElementsAre("a", "b"));
}

TEST_F(OwnCommandTest, PlanKeepsToATargetsRules) {
  coco::MemoryRules rules;
  rules.runs_in_place = nullptr;
  options_.targets.push_back(coco::Target("chip").accept<coco::ReLU>().set_memory_rules(rules));
  EXPECT_FALSE(options_.targets[0].memory_rules().runs_in_place);
  const std::string model = "graph(%x: f32[8]) {\n %y = ReLU(%x)\n return %y }";
  EXPECT_THAT(run({"plan", "-"}, model), testing::StartsWith("arena  32 bytes"));
  EXPECT_THAT(run({"plan", "-", "--target=chip"}, model), testing::StartsWith("arena  64 bytes"));
}

TEST_F(OwnCommandTest, ASubcommandCanCutAndSizeItsModel) {
  const auto describe = [](coco::Invocation& invocation) -> absl::Status {
    COCO_ASSIGN_OR_RETURN(const auto entry, coco::EntryPoint::read(invocation));
    COCO_ASSIGN_OR_RETURN(const std::vector<std::string> names, entry.output_names());
    EXPECT_EQ(names, invocation.split_values("outputs"));
    COCO_ASSIGN_OR_RETURN(const auto graph, entry.flat_graph());
    COCO_RETURN_IF_ERROR(coco::apply_shape_flags(invocation, *graph));
    return invocation.write_output(graph->output(0)->type().to_string());
  };
  options_.subcommands.push_back(
      {"type",
       "MODEL",
       "",
       {coco::Flag::inputs(), coco::Flag::outputs(), coco::Flag::input_shape(), coco::Flag::to()},
       describe});
  EXPECT_EQ(run({"type", "-", "--inputs=a", "--outputs=b, a", "--input-shape=a=3"},
                "graph(%x: f32[?]) {\n%a = ReLU(%x)\n%b = Concat(%a, %a)\nreturn %b\n}"),
            "f32[6][0]");
}

TEST_F(OwnCommandTest, ASubcommandSeesTheDefaultSizes) {
  const auto describe = [](coco::Invocation& invocation) -> absl::Status {
    COCO_ASSIGN_OR_RETURN(const auto entry, coco::EntryPoint::read(invocation));
    return invocation.write_output(absl::StrCat(entry.default_sizes().at("n")));
  };
  options_.subcommands.push_back({"size", "MODEL", "", {}, describe});
  EXPECT_EQ(
      run({"size", "-"}, "graph(%x: f32[n]) meta {\"coco.default_size.n\": \"7\"} {\nreturn %x\n}"),
      "7[0]");
}

TEST_F(OwnCommandTest, AFormatServesEverySubcommand) {
  options_.formats.push_back({"chain", read_chain, write_chain});
  EXPECT_THAT(run({"opt", "-", "--format=chain", "-o", folder_ / "a.CHAIN"}, "ReLU ReLU Tanh"),
              testing::EndsWith("[0]"));
  EXPECT_THAT(run({"stats", folder_ / "a.CHAIN"}), HasSubstr("1 ReLU\n       1 Tanh\n"));
  EXPECT_THAT(run({"diff", folder_ / "a.CHAIN", "-"},
                  "coco 1\ngraph(%x: f32[2]) {\n%0 = ReLU(%x)\n%1 = Tanh(%0)\nreturn %1\n}"),
              testing::EndsWith("agree.\n[0]"));
  EXPECT_THAT(run({"verify", "a.txt"}), HasSubstr("one of: coco, onnx, py, tflite, chain"));
}

absl::Status count_bytes(coco::Invocation& invocation) {
  if (invocation.value("unit", "B") != "B") return invocation.misuse("--unit is not B");
  COCO_ASSIGN_OR_RETURN(coco::Module module, invocation.read_model(invocation.operands()[0]));
  COCO_ASSIGN_OR_RETURN(coco::EntryPoint entry, coco::EntryPoint::find(invocation, module));
  COCO_RETURN_IF_ERROR(entry.edit([&](coco::Graph& graph, const coco::SymbolTable& /*unit*/) {
    return coco::apply_shape_flags(invocation, graph);
  }));
  COCO_ASSIGN_OR_RETURN(const coco::FunctionSchema schema, entry.schema());
  invocation.console().out << entry.name() << (entry.is_method() ? " method " : " function ")
                           << invocation.values("dim").size() << ' ';
  if (invocation.has("save"))
    COCO_RETURN_IF_ERROR(invocation.write_model(entry.module(), invocation.value("save")));
  return invocation.write_output(schema.results[0].graph_type().byte_size().to_string());
}

TEST_F(OwnCommandTest, ASubcommandHasFlagsHelpAndExitStatuses) {
  using coco::Flag;
  options_.subcommands.push_back({"bytes",
                                  "MODEL",
                                  "Count the output's bytes.",
                                  {Flag::output(),
                                   Flag::format(),
                                   Flag::method(),
                                   Flag::dim(),
                                   {"unit", "NAME", "B", "-u"},
                                   {"save", "PATH", "a copy"}},
                                  count_bytes});
  const std::string source = "def f(x: f32[N,3]): return ReLU(x)";
  EXPECT_EQ(
      run({"bytes", "-", "--format=py", "--dim", "N=2", "-u", "B", "--save", folder_ / "a.coco"},
          source),
      "f function 1 24[0]");
  EXPECT_EQ(run({"bytes", folder_ / "a.coco"}), "f function 0 24[0]");
  EXPECT_THAT(run({"bytes", "-", "--unit=KiB"}), testing::EndsWith("[2]"));
  EXPECT_THAT(run({"bytes", "-", "--unti=B"}), HasSubstr("did you mean '--unit'"));
  EXPECT_THAT(run({"bytes", "--help"}), HasSubstr("-u, --unit NAME"));
  EXPECT_THAT(run({"--help"}), HasSubstr("  bytes    Count the output's bytes.\n"));

  options_.subcommands.push_back(
      {"verify",
       "",
       "Mine.",
       {},
       [](coco::Invocation& /*invocation*/) { return coco::error("net: error: mine"); },
       0,
       0});
  EXPECT_EQ(run({"verify"}), "coco: error: net: error: mine\n[1]");
  EXPECT_EQ(coco::builtin_subcommands().size() + coco::builtin_formats().size(), 15);
}

TEST_F(OwnCommandTest, APassRunsOnceAndMayChangeTheSignature) {
  int runs = 0;
  options_.passes.add({"tap", [&](coco::Graph& graph, coco::PassContext& /*context*/) {
                         ++runs;
                         graph.add_output("tap", graph.body()->front()->result());
                         return absl::OkStatus();
                       }});
  options_.passes.add({"ports", [](coco::Graph& graph, coco::PassContext& /*context*/) {
                         graph.body()->remove_argument(0);
                         graph.body()->remove_output(0);
                         graph.add_input("extra", {coco::DType::kF32, {1}});
                         return absl::OkStatus();
                       }});
  const std::string source = "def f(unused: f32[2], x: f32[3]): return Tanh(ReLU(x)), x";
  EXPECT_THAT(optimize("tap", source), HasSubstr("whole model: the outputs agree"));
  EXPECT_EQ(runs, 1);
  EXPECT_THAT(run({"run", folder_ / "out.coco"}), HasSubstr("output_2 (tap): f32[3]"));
  EXPECT_THAT(optimize("ports", source),
              testing::AllOf(HasSubstr("whole model: not compared"), testing::EndsWith("[0]")));
  EXPECT_THAT(run({"print", folder_ / "out.coco"}), HasSubstr("(%x: f32[3], %extra: f32[1])"));
}

struct Squared : coco::OpOf<Squared> {
  static constexpr char kName[] = "acme.Squared";
  static constexpr char kOperands[] = "x";
  static constexpr coco::Traits kTraits = coco::kPure;
  static absl::StatusOr<coco::Type> infer(const coco::TypeContext& context) {
    return context.type(0);
  }
  static std::vector<coco::Value*> expand(coco::Builder& builder, coco::Operands operands) {
    return {builder.apply<coco::Mul>({operands[0], operands[0]})};
  }
};

TEST_F(OwnCommandTest, AModelFromOnnxTakesACompositeOnlyIfThatIsKept) {
  const auto fuse = [](const coco::Mul* op, coco::Rewriter& rewriter) {
    return rewriter.replace_with(rewriter.apply<Squared>({op->operand(0)}));
  };
  options_.passes.add(
      coco::Pass::of_rules("mine", {coco::Rule::of("square", coco::Contract::kExact, fuse)}));
  const std::string model = folder_ / "m.onnx";
  ASSERT_EQ(run({"convert", "-", "--format=py", model}, "def f(x: f32[8]): return x * x"), "[0]");
  EXPECT_THAT(run({"opt", model, folder_ / "a.onnx", "--passes=mine"}),
              HasSubstr("warning: rules may not make acme.Squared"));
  EXPECT_THAT(run({"opt", model, folder_ / "b.onnx", "--passes=mine", "--keep-composites"}),
              testing::AllOf(HasSubstr("acme.Squared"), testing::Not(HasSubstr("warning"))));
}

TEST_F(OwnCommandTest, ALossyPassNeedsItsFlag) {
  const auto steepen = [](coco::Graph& graph, coco::PassContext& /*context*/) {
    coco::cast<coco::LeakyReLU>(graph.body()->front())->set_attributes({0.5F});
    return absl::OkStatus();
  };
  options_.passes.add({"mine", steepen, {}, coco::Contract::kLossy});
  const std::string source = "def f(x: f32[8]): return LeakyReLU(x)";
  EXPECT_THAT(optimize("mine", source),
              testing::AllOf(HasSubstr("pass mine is left out"), HasSubstr("the outputs agree")));
  EXPECT_THAT(run({"opt", "-", "--format=py", "-o", folder_ / "out.coco", "--check",
                   "--passes=mine", "--allow-lossy"},
                  source),
              testing::AllOf(HasSubstr("as --allow-lossy permits"), testing::EndsWith("[0]")));
  EXPECT_THAT(run({"print", folder_ / "out.coco"}), HasSubstr("alpha=0.5"));
}

TEST_F(OwnCommandTest, AMisspeltBoundaryIsPointedOut) {
  const auto with_boundary = [&](const char* key) {
    return run({"opt", "-", "-o", folder_ / "out.coco", "--boundary", key},
               "graph(%x: f32[2]) {\n %y = Abs(%x) meta {\"device\": \"npu\"}\n return %y\n}");
  };
  EXPECT_THAT(with_boundary("devcie"), HasSubstr("--boundary names; did you mean 'device'"));
  EXPECT_THAT(with_boundary("device"), testing::Not(HasSubstr("warning")));
  EXPECT_THAT(
      run({"opt", "-", "-o", folder_ / "out.coco", "--method=f", "--boundary=device"}, R"(module M {
    function f { graph(%x: f32[2]) {
      %y = Call(%x, callee="g", inputs=[f32[2]], outputs=[f32[2]])
      return %y
    } }
    function g { graph(%x: f32[2]) {
      %y = Abs(%x) meta {"device": "npu"}
      return %y
    } }
  })"),
      testing::AllOf(testing::Not(HasSubstr("warning")), testing::EndsWith("[0]")));
}

TEST_F(OwnCommandTest, APassWithNoContractMayChangeTheModelOnlyIfAllowed) {
  options_.passes.add({"mine", [](coco::Graph& graph, coco::PassContext& /*context*/) {
                         coco::cast<coco::LeakyReLU>(graph.body()->front())->set_attributes({0.5F});
                         return absl::OkStatus();
                       }});
  const std::string source = "def f(x: f32[8]): return LeakyReLU(x)";
  EXPECT_THAT(optimize("mine", source), HasSubstr("nothing was written"));
  EXPECT_THAT(run({"opt", "-", "--format=py", "-o", folder_ / "out.coco", "--check",
                   "--passes=mine", "--allow-lossy"},
                  source),
              testing::AllOf(HasSubstr("as --allow-lossy permits"), testing::EndsWith("[0]")));
}

TEST_F(OwnCommandTest, TheWholeModelIsComparedWhereNoPassCouldBe) {
  // It changes an input's type too, so the pass alone cannot be checked.
  options_.passes.add({"mine", [](coco::Graph& graph, coco::PassContext& /*context*/) {
                         coco::cast<coco::LeakyReLU>(graph.body()->front())->set_attributes({0.5F});
                         return coco::bind_symbols(graph, {{"N", 8}});
                       }});
  EXPECT_THAT(optimize("mine", "def f(x: f32[N]): return Tanh(LeakyReLU(x))"),
              testing::AllOf(HasSubstr("nothing was written"),
                             HasSubstr("first diverge at LeakyReLU at <stdin>:1:31"),
                             testing::EndsWith("[1]")));
  // The flag excuses nothing unless a lossy step is taken.
  EXPECT_THAT(run({"opt", "-", "--format=py", "-o", folder_ / "out.coco", "--check",
                   "--passes=mine", "--allow-lossy"},
                  "def f(x: f32[N]): return LeakyReLU(x)"),
              testing::EndsWith("[1]"));
  EXPECT_THAT(folder_.names(), testing::IsEmpty());
}

}  // namespace
}  // namespace acme
