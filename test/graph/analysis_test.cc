// What an analysis keeps beside a graph, and asks of it.
#include <memory>
#include <sstream>
#include <string>

#include "coco/ir/graph/dead_ops.h"
#include "coco/ir/graph/describe.h"
#include "coco/ir/graph/expansion.h"
#include "coco/ir/graph/known_values.h"
#include "coco/ir/graph/mapping.h"
#include "coco/ir/graph/notes.h"
#include "coco/ir/graph/ostream.h"
#include "coco/ir/graph/reads.h"
#include "coco/ir/graph/shapes.h"
#include "coco/ir/graph/side_table.h"
#include "coco/ir/ir.h"
#include "coco/test/support/death.h"
#include "coco/test/support/graph_test.h"

namespace coco {
namespace {

using testing::ElementsAre;

class AnalysisTest : public test::GraphTest {
 protected:
  Value* x_ = input("f32[N,4]", "x");
};

TEST_F(AnalysisTest, AnEntryDiesWithItsKey) {
  OpMap<std::string> names(graph);
  ValueMap<std::unique_ptr<int>> numbers(ops);
  Op* old = builder.create<ReLU>({x_});
  names[old] = "old";
  numbers[old->result()] = std::make_unique<int>(1);
  numbers[x_] = std::make_unique<int>(2);
  EXPECT_EQ(names.at(old), "old");
  ops.erase(old);
  test::expect_death([&] { names.find(old); }, "SideTable::find: the key is null, destroyed");

  const Op* heir = builder.create<Tanh>({x_});
  ASSERT_EQ(heir, old);
  EXPECT_FALSE(names.contains(heir) || numbers.find(heir->result()));
  test::expect_death([&] { names.at(heir); }, "the key has no entry");
  EXPECT_EQ(names[heir], "");
  EXPECT_EQ(**std::as_const(numbers).find(x_), 2);
  EXPECT_TRUE(numbers.erase(x_));
  EXPECT_FALSE(numbers.erase(x_));
  test::expect_death([&] { numbers[graph.clone()->input(0)]; }, "of another graph");
}

TEST_F(AnalysisTest, EntriesStayWhereTheyAreAsTheGraphGrows) {
  ValueMap<int> depths(graph);
  const int* first = &depths[x_];
  Value* last = x_;
  for (int i = 0; i < 2000; ++i) {
    const Value* before = std::exchange(last, builder.apply<ReLU>({last}));
    depths[last] = depths[before] + 1;
  }
  EXPECT_EQ(depths.at(last), 2000);
  EXPECT_EQ(first, depths.find(x_));
}

TEST_F(AnalysisTest, HandlesOfValuesAndBlocksAreChecked) {
  Op* top = builder.create<TopK>({x_, builder.constant(test::ints({1}))});
  const Handle<Value> first = ops.handle(top->result(0));
  const Handle<const Value> second = ops.handle(top->result(1));
  const Handle<Block> block = ops.handle(body);
  EXPECT_EQ(ops.get(first), top->result(0));
  EXPECT_EQ(ops.get(second), top->result(1));
  EXPECT_EQ(ops.get(ops.handle(x_)), x_);
  EXPECT_EQ(ops.get(block), x_->block());
  EXPECT_EQ(&x_->manager(), &ops);
  const auto copy = graph.clone();
  EXPECT_FALSE(copy->manager().get(first) || copy->manager().get(second) ||
               copy->manager().get(block) || ops.get(Handle<Value>()));
  Value* k = top->operand(1);
  ops.erase(top);
  builder.create<TopK>({x_, k});
  EXPECT_FALSE(ops.get(first) || ops.get(second));
}

TEST_F(AnalysisTest, ACloneSaysWhatBecameOfEachOpAndValue) {
  Op* inner = nullptr;
  const auto branch = [&](Builder& b) {
    b.block()->add_output((inner = b.create<ReLU>({x_}))->result());
  };
  Value* condition = input("bool[]");
  Op* holder = builder.create<If>({condition}, {}, {branch, branch});
  const Op* detached = ops.create<Opaque>({x_});
  EXPECT_THAT(values_read_by(holder), ElementsAre(condition, x_));

  IrMapping mapping;
  const auto copy = graph.clone(mapping);
  EXPECT_EQ(mapping[x_], copy->input(0));
  EXPECT_EQ(mapping[holder], copy->body()->front());
  EXPECT_EQ(mapping[inner->result()], copy->body()->front()->block(1)->output(0));
  EXPECT_EQ(mapping[detached]->operand(0), copy->input(0));
  copy->manager().erase(mapping[holder]);
  EXPECT_EQ(mapping[inner], nullptr);
  EXPECT_EQ(mapping[builder.apply<ReLU>({x_})], nullptr);
  test::expect_death([&] { mapping.add(x_, x_); }, "IrMapping::add");
}

TEST_F(AnalysisTest, KnowsConstantsAndShapes) {
  const Op* shape = builder.create<ShapeOf>({x_});
  const Op* reshape = builder.create<Reshape>({x_, builder.constant(test::ints({4, -1}))});
  EXPECT_EQ(result_integers(shape), (Shape{Dim::symbol("N"), 4}));
  EXPECT_EQ(as_static(result_integers(shape)), std::nullopt);
  EXPECT_THAT(*as_static(operand_integers(reshape, 1)), ElementsAre(4, -1));
  EXPECT_TRUE(is_splat_of(builder.constant(test::ints({2, 2})), 2));
  EXPECT_FALSE(is_splat_of(reshape->operand(1), 4) || is_splat_of(x_, 0) ||
               is_splat_of(nullptr, 0));
  EXPECT_EQ(known_condition(builder.create<Not>({builder.constant(Tensor::scalar(false))}), 0),
            false);
  EXPECT_EQ(known_condition(builder.create<Not>({input("bool[]")}), 0), std::nullopt);

  EXPECT_TRUE(certainly_same_shape(x_->type(), test::type("i8[N,4]")));
  EXPECT_FALSE(certainly_same_shape(test::type("f32[?]"), test::type("f32[?]")) ||
               certainly_equal(Dim(), Dim()));
  EXPECT_TRUE(broadcasts_to(test::type("f32[1,4]"), x_->type()));
  EXPECT_FALSE(broadcasts_to(test::type("f32[M,4]"), x_->type()));
  EXPECT_THAT(*resolve_axes("axes", {-1, 0}, 3), ElementsAre(2, 0));
  EXPECT_THAT(resolve_axes("axes", {-1, 2}, 3), test::FailsWith("no axis twice"));
}

TEST_F(AnalysisTest, ErasesDeadOpsButNotEffects) {
  builder.apply<Tanh>({builder.apply<ReLU>({x_})});
  builder.create<Opaque>({builder.apply<Neg>({x_})});
  EXPECT_EQ(erase_dead_ops(body), 2);
  EXPECT_EQ(ops.size(), 2);
}

TEST_F(AnalysisTest, SizesInBytes) {
  EXPECT_EQ(x_->type().num_elements(), 4 * Dim::symbol("N"));
  EXPECT_EQ(x_->type().byte_size(), 16 * Dim::symbol("N"));
  EXPECT_EQ(test::type("i4[3,3]").byte_size(), 5);
  EXPECT_EQ(test::type("u2[5]").byte_size(), 2);
  EXPECT_EQ(test::type("c128[]").byte_size(), 16);
  for (const char* text : {"string[2]", "f32[*]", "f32[?]", "?"})
    EXPECT_FALSE(test::type(text).byte_size().is_known()) << text;
  EXPECT_TRUE(Type(DType::kF64, {int64_t{1} << 62}).byte_size().is_overflow());
}

TEST_F(AnalysisTest, AnErrorAtAnOpHasItsLocation) {
  builder.set_location(Location("net.py", 3));
  Op* op = builder.create<ReLU>({x_});
  op->set_name("act");
  const absl::Status status = error_at(op, absl::UnimplementedError("no"));
  EXPECT_EQ(status.message(), "net.py:3: ReLU \"act\": no");
  EXPECT_EQ(location_of(status), op->location());
  EXPECT_EQ(describe(*x_->uses().begin()), "operand 0 of " + describe_with_location(op));
  op->result()->set_type({});
  EXPECT_EQ(location_of(verify(graph)), op->location());
  ASSERT_OK(infer_types(op));
}

TEST_F(AnalysisTest, ADefinitionInheritsTheNotesOfItsOp) {
  Op* op = builder.create<HardSwish>({x_});
  EXPECT_FALSE(op->has_notes() || op->result()->has_notes());
  op->set_name("act");
  op->set_metadata({{"device", "npu"}});
  op->result()->set_metadata({{"range", "6"}});
  graph.add_output("y", op->result());
  ASSERT_OK(expand_composites(graph, isa<HardSwish>));
  EXPECT_EQ(body->back()->name(), "act");
  EXPECT_EQ(*find_metadata(graph.output(0)->metadata(), "range"), "6");
  EXPECT_EQ(*find_metadata(body->front()->metadata(), "device"), "npu");

  inherit_metadata(body->front(), {{"device", "cpu"}, {"tile", "8"}});
  EXPECT_EQ(body->front()->metadata(), (Metadata{{"device", "npu"}, {"tile", "8"}}));
  EXPECT_TRUE(
      metadata_agrees(body->front()->metadata(), body->back()->metadata(), {"device", "other"}));
  EXPECT_FALSE(metadata_agrees(body->front()->metadata(), body->back()->metadata(), {"tile"}));
  inherit_notes(graph.output(0), x_);
  EXPECT_EQ(graph.output(0)->name(), "x");
}

TEST_F(AnalysisTest, PublicTypesPrintToStreams) {
  const Op* op = builder.create<LeakyReLU>({x_}, {0.5F});
  std::ostringstream out;
  out << *x_ << ' ' << x_->type().shape() << ' ' << x_->type().shape()[0] << ' ' << DType::kF16
      << ' ' << DTypeSet{DType::kI8} << ' ' << test::ints({1}) << ' ' << Tensor() << ' '
      << Attribute("a") << ' ' << op->any_attributes() << ' ' << Diagnostic{Location("f", 1), "m"}
      << ' ' << Location("g") << ' ' << QualifiedName("a.b");
  EXPECT_EQ(out.str(),
            "%x: f32[N,4] [N,4] N f16 i8 i64[1]{1} none \"a\" LeakyReLU(alpha=0.5) f:1: m g a.b");
  out.str("");
  out << *op << graph;
  EXPECT_EQ(out.str(), to_string(op) + to_string(graph));
}

TEST_F(AnalysisTest, AWalkOverUsesSurvivesNewOutputs) {
  Value* read = builder.apply<Abs>({x_});
  builder.apply<Neg>({read});
  graph.add_output("read", read);
  int visits = 0;
  for (Use* use : read->uses()) {
    ++visits;
    for (int i = 0; i < 20 && use->user(); ++i) graph.body()->add_output(use->user()->result());
  }
  EXPECT_EQ(visits, 2);
}

}  // namespace
}  // namespace coco
