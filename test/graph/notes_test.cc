// Names, locations and metadata, which are packed until somebody needs a reference to them.
#include <cstddef>
#include <memory>
#include <random>
#include <string>
#include <utility>
#include <vector>

#include "coco/ir/ir.h"
#include "coco/test/support/graph_test.h"

namespace coco {
namespace {

using NotesTest = test::GraphTest;

TEST_F(NotesTest, AReferenceLastsAsLongAsItsOp) {
  builder.set_location(Location("/encoder/layer.3/attention/op_7", 4, 2));
  Op* op = builder.create<ReLU>({input("f32[4]")});
  op->set_name("a name that is too long to be kept inside a string");
  const std::string& name = op->name();
  const Location& location = op->location();
  const Location::Place& place = location.places()[0];

  op->set_metadata({{"device", "npu"}});
  for (int i = 0; i < 5000; ++i) builder.create<ReLU>({op->result()})->set_name("other");
  EXPECT_EQ(name, "a name that is too long to be kept inside a string");
  EXPECT_EQ(place, (Location::Place{"/encoder/layer.3/attention/op_7", 4, 2}));

  op->set_name("renamed");
  op->set_location(Location("moved"));
  EXPECT_EQ(&name, &op->name());
  EXPECT_EQ(name, "renamed");
  EXPECT_EQ(location.to_string(), "moved");
}

TEST_F(NotesTest, AReferenceToAnEmptyNoteSeesItSet) {
  builder.set_location(Location("layer"));
  Value* x = input("f32[]", "x");
  Op* named = builder.create<ReLU>({x});
  Op* tagged = builder.create<ReLU>({x});
  const std::string& name = named->name();
  const Metadata& metadata = tagged->metadata();
  const Tensor& default_value = graph.input_default(0);
  named->set_name("relu");
  tagged->set_metadata({{"device", "npu"}});
  graph.set_input_default(0, Tensor::scalar(1.0F));
  EXPECT_EQ(name, "relu");
  EXPECT_EQ(metadata.size(), 1);
  EXPECT_EQ(default_value, Tensor::scalar(1.0F));
}

TEST_F(NotesTest, SettingWhatIsThereMovesNothing) {
  const std::string text(40, 'x');
  Op* op = builder.create<ReLU>({input("f32[4]")});
  op->set_name(text);
  op->set_location(Location(text));
  const void* name = op->name().data();
  const Location::Place* place = op->location().places().data();
  op->set_name(text);
  op->set_location(Location(text));
  EXPECT_EQ(static_cast<const void*>(op->name().data()), name);
  EXPECT_EQ(op->location().places().data(), place);
}

TEST_F(NotesTest, ALocationOutlivesItsGraph) {
  auto other = std::make_unique<Graph>();
  Op* op = other->manager().create<ReLU>();
  op->set_location(Location("stem", 1));
  const Location kept = op->location();
  other.reset();
  EXPECT_EQ(kept.to_string(), "stem:1");
}

TEST_F(NotesTest, TheBuilderKeepsALocationThatAnOpHas) {
  Value* x = input("f32[4]");
  Op* located = ops.create<ReLU>({x});
  located->set_location(Location("own"));
  Op* named = ops.create<ReLU>({x});
  named->set_name("n");
  builder.set_location(Location("layer"));
  builder.insert(located);
  builder.insert(named);
  EXPECT_EQ(located->location().to_string(), "own");
  EXPECT_EQ(named->location().to_string(), "layer");
  EXPECT_EQ(named->name(), "n");
}

// What an op should have, in plain containers.
struct Expected {
  std::string name, result_name;
  std::vector<Location::Place> places;
  Metadata metadata;
};

void expect_notes(const Op* op, const Expected& expected) {
  EXPECT_EQ(op->name(), expected.name);
  EXPECT_EQ(op->result()->name(), expected.result_name);
  EXPECT_THAT(op->location().places(), testing::ElementsAreArray(expected.places));
  EXPECT_EQ(op->metadata(), expected.metadata);
}

TEST(Notes, AgreeWithPlainStringsThroughEditsReadsAndClones) {
  std::mt19937 random(17);  // NOLINT(*-random-generator-seed)
  const auto below = [&](size_t limit) { return random() % limit; };
  // Any bytes, of every length around the limits of what is kept inline and of what is packed.
  const auto text = [&] {
    std::string bytes(below(4) == 0 ? below(300) : below(9), '\0');
    for (char& byte : bytes) byte = static_cast<char>(random());
    return bytes;
  };

  auto graph = std::make_unique<Graph>();
  std::vector<Op*> ops;
  std::vector<Expected> expected;
  const auto append = [&] {
    graph->body()->append(ops.emplace_back(graph->manager().create<ReLU>()));
    expected.emplace_back();
  };
  while (ops.size() < 400) append();
  for (int step = 1; step <= 40'000; ++step) {
    const auto index = static_cast<std::ptrdiff_t>(below(ops.size()));
    Op* op = ops[index];
    Expected& notes = expected[index];
    const size_t action = below(20);
    if (action < 4) {
      op->set_name(notes.name = text());
    } else if (action < 7) {
      op->result()->set_name(notes.result_name = text());
    } else if (action < 14) {
      notes.places.resize(below(3) == 0 ? below(3) : 1);
      std::vector<Location> parts;
      for (Location::Place& place : notes.places) {
        place = {text(), static_cast<int>(random()), static_cast<int>(parts.size())};
        parts.emplace_back(place.name, place.line, place.column);
      }
      op->set_location(parts.size() == 1 ? parts[0] : Location::fuse(parts));
    } else if (action == 14) {
      op->set_metadata(notes.metadata = Metadata(below(2), {"key", text()}));
    } else if (action < 17) {
      expect_notes(op, notes);
    } else {
      graph->manager().erase(op);
      ops.erase(ops.begin() + index);
      expected.erase(expected.begin() + index);
      append();
    }
    if (step % 2000 != 0) continue;
    std::unique_ptr<Graph> copy = graph->clone();
    for (size_t i = 0; i < ops.size(); ++i) expect_notes(ops[i], expected[i]);
    graph = std::move(copy);
    ops.clear();
    for (Op* twin : graph->body()->ops()) ops.push_back(twin);
    ASSERT_FALSE(HasFailure()) << "at step " << step;
  }
}

TEST(Location, IsAValueWhetherItsNameIsShortOrLong) {
  for (size_t size = 0; size < 100; ++size) {
    const Location::Place place{std::string(size, 'x'), 3, 7};
    Location first(place.name, 3, 7);
    Location copy = first;
    EXPECT_EQ(copy.places().data(), first.places().data());
    EXPECT_NE(first, Location::fuse({first, Location("other")}));
    EXPECT_EQ(first, Location::fuse({first, first}));
    Location assigned("old");
    assigned = first;
    const Location moved = std::move(first);
    first = Location();
    EXPECT_FALSE(first.is_known());
    for (const Location& each : {copy, assigned, moved})
      EXPECT_THAT(each.places(), testing::ElementsAre(place));
    copy = std::move(assigned);
    EXPECT_EQ(copy, moved);
  }
}

}  // namespace
}  // namespace coco
