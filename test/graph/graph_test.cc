// Building, inferring, verifying, printing and cloning whole graphs.
#include "coco/test/support/graph_test.h"

#include <memory>
#include <string>
#include <vector>

#include "coco/ir/graph/cast.h"
#include "coco/ir/graph/opaque.h"
#include "coco/ir/graph/printer.h"
#include "coco/ir/graph/verifier.h"
#include "coco/ir/ops/activation.h"
#include "coco/ir/ops/conv.h"
#include "coco/ir/ops/elementwise.h"
#include "coco/ir/ops/reshape.h"
#include "coco/test/support/death.h"

namespace coco::test {
namespace {

// Has the results that its block outputs.
struct Scope : OpOf<Scope> {
  static constexpr char kName[] = "test.Scope";
  static constexpr int kResults = kVariadic;
  static constexpr int kBlocks = 1;
  static absl::StatusOr<std::vector<Type>> infer(const TypeContext& context) {
    std::vector<Type> types;
    for (const Value* output : context.block(0)->outputs()) types.push_back(output->type());
    return types;
  }
};

TEST_F(GraphTest, ApplyingAnOpaqueOpGivesAResultOfUnknownType) {
  const Value* y = builder.apply<Opaque>({input("f32[2]")}, {"acme.Mystery", {}});
  EXPECT_EQ(y->producer()->num_results(), 1U);
  EXPECT_FALSE(y->type().is_known());
}

TEST_F(GraphTest, FindsEachFaultWithItsLocation) {
  allow_faults();
  for (const int line : {3, 5}) {
    builder.set_location(Location("net.py", line));
    builder.apply<ReLU>({input("f32[2]")})->set_type(type("f32[3]"));
  }
  const std::vector<Diagnostic> faults = find_faults(graph);
  ASSERT_EQ(faults.size(), 2U);
  EXPECT_EQ(faults[0].location, Location("net.py", 3));
  EXPECT_EQ(faults[1].location, Location("net.py", 5));
}

TEST_F(GraphTest, EqualTypesAndAttributesAreStoredOnceHoweverManyThereAre) {
  const auto make = [&](int size) {
    return ops.create<LeakyReLU>({}, {static_cast<float>(size)}, Type(DType::kF32, {size}));
  };
  std::vector<LeakyReLU*> first(20);
  for (int size = 0; size < 20; ++size) first[size] = make(size);
  for (int size = 0; size < 20; ++size) {
    const LeakyReLU* second = make(size);
    EXPECT_EQ(&second->attributes(), &first[size]->attributes());
    EXPECT_EQ(&second->result()->type(), &first[size]->result()->type());
    EXPECT_EQ(second->result()->type().shape()[0], size);
  }
}

TEST_F(GraphTest, BuilderKeepsTheFirstErrorAndGoesOn) {
  allow_faults();
  Value* x = input("f32[2]");
  builder.set_location(Location("net.py", 3, 7));
  Value* bad = builder.apply<Add>({x, input("i32[2]")});
  builder.apply<ReLU>({builder.apply<ReLU>({bad, bad})});
  EXPECT_FALSE(bad->type().is_known());
  EXPECT_EQ(builder.status().message(),
            "net.py:3:7: Add %0: b is i32[2], expected elements of f32 like a");
}

TEST_F(GraphTest, BuilderRefusesTheWrongNumberOfOperandsOrBlocks) {
  allow_faults();
  Value* x = input("f32[2]");
  builder.apply<ReLU>({x, x});
  EXPECT_THAT(builder.status(), FailsWith("found 2 operands, expected (x)"));
  Builder other(graph);
  other.create<Scope>({}, {}, {});
  EXPECT_THAT(other.status(), FailsWith("found 0 blocks, expected 1"));
}

TEST_F(GraphTest, BuilderDiesIfItsPositionIsGone) {
  Op* op = builder.create<ReLU>({input("f32[2]")});
  builder.move_before(op);
  ops.erase(op);
  expect_death([&] { builder.create<Opaque>(); }, "the op to insert before has been destroyed");
}

TEST_F(GraphTest, OpsThatDifferOnlyInAConstantGetTheirOwnTypes) {
  Value* x = input("f32[6]");
  EXPECT_EQ(builder.apply<Reshape>({x, builder.constant(ints({2, 3}))})->type(), type("f32[2,3]"));
  EXPECT_EQ(builder.apply<Reshape>({x, builder.constant(ints({3, 2}))})->type(), type("f32[3,2]"));
}

TEST_F(GraphTest, SettersLeaveTypesStaleUntilTheyAreInferred) {
  auto* conv = builder.create<Conv2D>({input("f32[N,3,8,8]"), input("f32[4,3,1,1]")});
  Value* y = builder.apply<ReLU>({conv->result()});
  Conv2D::Attributes attributes;
  attributes.stride = {2, 4};
  conv->set_attributes(attributes);
  EXPECT_EQ(verify(graph).message(),
            "Conv2D %0: the result has the stale type f32[N,4,8,8], expected f32[N,4,4,2]");
  EXPECT_OK(infer_types(graph));
  EXPECT_EQ(y->type(), type("f32[N,4,4,2]"));
}

TEST_F(GraphTest, FailedInferenceChangesNothing) {
  allow_faults();
  Value* x = input("f32[2]");
  Op* scope = ops.create<Scope>();
  body->append(scope);
  scope->block(0)->add_output(x);
  scope->block(0)->add_output(x);
  builder.apply<Add>({builder.apply<ReLU>({x}), input("f32[2]")});
  x->set_type(type("f32[3]"));

  const std::string before = to_string(graph);
  EXPECT_THAT(infer_types(graph), FailsWith("shapes [3] and [2] do not broadcast"));
  EXPECT_EQ(to_string(graph), before);
}

TEST_F(GraphTest, VerifierReportsEveryFaultWithItsLocation) {
  allow_faults();
  Value* x = input("f32[2]", "x");
  input("f32[-1]", "x");
  graph.set_input_default(0, Tensor::scalar(1.0F));
  const auto relu = [&](const char* name, Value* operand) {
    Op* op = ops.create<ReLU>({operand}, {}, x->type());
    op->set_location(Location(name));
    op->result()->set_name(name);
    body->append(op);
    return op;
  };
  Op* early = relu("early", x);
  early->set_operand(0, relu("late", x)->result());
  Op* loose = relu("loose", x);
  body->detach(loose);
  relu("reader", loose->result());
  relu("absent", nullptr);
  relu("untyped", x)->result()->set_type({});
  Op* holder = builder.create<Opaque>({}, {"test.Holder", {}});
  holder->set_name("h");
  Op* inner = relu("inner", x);
  holder->add_block()->move_to_end(inner);
  graph.add_output("y", inner->result());
  graph.add_output("y", x);

  EXPECT_EQ(verify(graph).message(), R"(the default of input %x is f32[], expected f32[2]
two inputs are named "x"
two outputs are named "y"
the type of %x is not valid: f32[-1] has a dimension of -1, expected at least 0
early: ReLU %early: operand 0 is %late, which is not defined until later
reader: ReLU %reader: operand 0 is %loose, which comes from a detached op
absent: ReLU %absent: x is absent, expected an operand
untyped: ReLU %untyped: the result has the unknown type ?, expected f32[2]
output 0 of the graph's body is %inner, which is visible only in block 0 of test.Holder "h")");
}

TEST_F(GraphTest, BlocksNestUpToTheLimit) {
  Block* block = body;
  for (int depth = 0; depth < kMaxBlockDepth; ++depth) {
    block = Builder(block).create<Opaque>()->add_block();
  }
  EXPECT_OK(infer_types(graph));
  Op* too_deep = Builder(block).create<Opaque>();
  too_deep->add_block();
  EXPECT_THAT(verify(graph), FailsWith("blocks are nested more than 64 deep"));
  EXPECT_THAT(infer_types(graph), FailsWith("blocks are nested more than 64 deep"));
  ops.erase(too_deep);
}

TEST_F(GraphTest, PrintsEveryPartAndSoDoesItsCloneOnceItIsGone) {
  auto source = std::make_unique<Graph>("net");
  source->set_metadata({{"by", "a\nb"}});
  Value* x = source->add_input("x", type("f32[N,1,4,4]"));
  source->add_input("x 2", type("i64[2]"));
  source->set_input_default(1, ints({1, -2}));
  {
    Builder b(*source);
    Conv2D::Attributes attributes;
    attributes.stride = {2, 2};
    Op* conv =
        b.create<Conv2D>({x, b.constant(Tensor::of<float>({1, 1, 1, 1}, {0.1F}))}, attributes);
    conv->set_name("stem");
    conv->set_location(Location("net.py", 3, 7));
    conv->result()->set_name("x");
    const auto fill = [&](Builder& inside) {
      inside.block()->add_output(inside.apply<ReLU>({conv->result()}));
      inside.block()->add_output(x);
    };
    Op* scope = b.create<Scope>({}, {}, {fill});
    b.create<Opaque>({nullptr, scope->result(1)}, {"acme.Log", {{"level", 2}}});
    source->add_output("y", scope->result(0));
    ASSERT_OK(b.status());
  }
  constexpr char kText[] =
      R"(graph net(%x: f32[N,1,4,4], %"x 2": i64[2] = i64[2]{1, -2}) meta {"by": "a\nb"} {
  %0 = Constant(value=f32[1,1,1,1]{0.1}) : f32[1,1,1,1]
  %x~1 = Conv2D(%x, %0, stride=[2, 2]) : f32[N,1,2,2] name stem at "net.py":3:7
  %1, %2 = test.Scope() : f32[N,1,2,2], f32[N,1,4,4] block {
    %3 = ReLU(%x~1) : f32[N,1,2,2]
    return %3, %x
  }
  acme.Log(_, %2, level=2)
  return y = %1
}
)";
  EXPECT_EQ(to_string(*source), kText);
  const std::unique_ptr<Graph> copy = source->clone();
  source.reset();
  EXPECT_EQ(to_string(*copy), kText);
  EXPECT_OK(verify(*copy));
  EXPECT_OK(copy->manager().audit().links);
}

TEST_F(GraphTest, DumpsAnOpEvenIfItIsDestroyed) {
  Op* op = ops.create<Add>({nullptr, input("f32[]", "x")});
  testing::internal::CaptureStderr();
  op->dump();
  ops.destroy(op);
  op->dump();
  EXPECT_EQ(testing::internal::GetCapturedStderr(), "%0 = Add(_, %x) : ?\n<destroyed op>\n");
}

TEST(AnyAttributes, AreSetByName) {
  const auto conv = [](const NamedAttributes& values) {
    return AnyAttributes::from_list(kind_of<Conv2D>(), values);
  };
  Conv2D::Attributes expected;
  expected.stride = {2, 2};
  expected.auto_pad = AutoPad::kSameLower;
  ASSERT_OK_AND_ASSIGN(const AnyAttributes set, conv({{"auto_pad", "same_lower"}, {"stride", 2}}));
  EXPECT_TRUE(set == AnyAttributes::of<Conv2D>(expected));
  EXPECT_TRUE(set == *conv(set.list()));
  EXPECT_EQ(set.list_changed().size(), 2U);

  EXPECT_THAT(conv({{"strides", 2}}), FailsWith("no attribute 'strides'; did you mean 'stride'?"));
  EXPECT_THAT(conv({{"group", 1}, {"group", 2}}), FailsWith("'group' of Conv2D is given twice"));
  EXPECT_THAT(conv({{"group", 1.5F}}), FailsWith("is 1.5, expected an integer"));
  EXPECT_THAT(conv({{"stride", Attribute::List{1, 2, 3}}}),
              FailsWith("is [1, 2, 3], expected 2 integers"));
  EXPECT_THAT(conv({{"auto_pad", "valid"}}), FailsWith("expected one of: explicit, same_upper"));
  EXPECT_THAT(conv({{"auto_pad", 1}}), FailsWith("expected one of these in quotes: explicit"));
}

}  // namespace
}  // namespace coco::test
