// Declarations that are unusual but right. test/toolchain has those that must not compile.
#include <optional>
#include <string>
#include <type_traits>
#include <vector>

#include "coco/ir/graph/interfaces.h"
#include "coco/ir/ir.h"
#include "coco/test/support/death.h"
#include "coco/test/support/graph_test.h"

namespace coco {
namespace {

using DeclarationTest = test::GraphTest;

struct Overloaded : OpOf<Overloaded> {
  static constexpr char kName[] = "test.Overloaded";
  static constexpr char kOperands[] = "x";
  struct Attributes {
    int64_t size = 3;
    std::vector<bool> flags;
    COCO_ATTRIBUTES(size, flags);
  };
  static Type infer(int64_t size) { return {DType::kF32, {size}}; }
  static absl::StatusOr<Type> infer(const TypeContext& /*context*/) { return infer(1); }
  static absl::StatusOr<Type> infer(const TypeContext& /*context*/, const Attributes& attributes) {
    return infer(attributes.size);
  }
  template <class AnyBuilder>
  static std::vector<Value*> expand(AnyBuilder& /*builder*/, Operands operands) {
    return {operands[0]};
  }
};

TEST_F(DeclarationTest, AnOverloadedOrTemplateHookIsUsed) {
  EXPECT_EQ(builder.apply<Overloaded>({input("f32[3]")})->type(), test::type("f32[3]"));
  EXPECT_TRUE(kind_of<Overloaded>().is_composite());
  ASSERT_OK_AND_ASSIGN(
      const AnyAttributes changed,
      AnyAttributes(kind_of<Overloaded>()).with({{"flags", Attribute::List{true, false}}}));
  EXPECT_THAT(changed.get<Overloaded>()->flags, testing::ElementsAre(true, false));
  EXPECT_EQ(changed.find("size"), Attribute(3));
  EXPECT_EQ(changed.find("sise"), std::nullopt);
  EXPECT_THAT(changed.with({{"sise", 1}}), test::FailsWith("did you mean 'size'"));
}

// As an op might that was written before there were interfaces.
struct Namesakes final : OpOf<Namesakes> {
  static constexpr char kName[] = "test.Namesakes";
  using Interfaces = std::vector<Work>;
  std::optional<Work> work() const { return Work{static_cast<int64_t>(num_results())}; }
  int weights = 0;
};

TEST_F(DeclarationTest, AnInterfaceIsNeverDetectedByAMembersName) {
  const Namesakes* op = builder.create<Namesakes>();
  EXPECT_EQ(op->work()->multiply_adds, 1);
  EXPECT_FALSE(Work::of(op) || Weights::of(op) || SlidingWindow::of(op) || AxisMap::of(op));
}

struct Boasts : OpOf<Boasts> {
  static constexpr char kName[] = "test.Boasts";
  using Interfaces = Implements<Weights>;
  std::optional<Weights> weights() const { return Weights{num_operands()}; }
};

TEST_F(DeclarationTest, AnAnswerThatDoesNotFitTheOpStops) {
  const Op* op = builder.create<Boasts>();
  test::expect_death([&] { Weights::of(op); }, "Weights::of: what test.Boasts");
}

TEST_F(DeclarationTest, AnOpThatItsRuleRefusesHasNoInterfaces) {
  Value* x = input("f32[1,2,3,3]");
  const Type same = x->type();
  const std::vector<const Op*> refused = {ops.create<Conv2D>({x}, {}, same),
                                          ops.create<Transpose>({x}, {{0, 9, 2, 3}}, same),
                                          ops.create<Gather>({x, input("i64[]")}, {7}, same),
                                          ops.create<MatMul>({x, x}, {}, test::type("f32[]")),
                                          ops.create<MatMul>({x, x}),
                                          ops.create<Add>({x}, {}, same)};
  for (const Op* op : refused)
    EXPECT_FALSE(Work::of(op) || Weights::of(op) || SlidingWindow::of(op) || AxisMap::of(op))
        << to_string(op);
  EXPECT_EQ(Work::of(ops.create<MatMul>({x, x}, {}, same))->multiply_adds, 2 * 3 * 3 * 3);
}

// As an op might that was written when there were two traits.
struct OwnTraits : OpOf<OwnTraits> {
  static constexpr char kName[] = "test.OwnTraits";
  static constexpr Traits kTraits = kPure | 1 << 2 | 1 << 31;
};

TEST_F(DeclarationTest, AProgramsOwnTraitsMeanNothingToCoco) {
  EXPECT_EQ(kind_of<OwnTraits>().traits, 0x80000005);
  EXPECT_TRUE(kind_of<OwnTraits>().has(1 << 31));
  for (const Traits trait : {kElementwise, kCommutative, kKeepsValues, kView})
    EXPECT_FALSE(kind_of<OwnTraits>().has(trait));
}

enum class Padded : uint8_t { kLow = 1, kHigh = 2 };
constexpr const char* enum_names(Padded /*unused*/) { return "unused, low, high"; }

struct HasPadded : OpOf<HasPadded> {
  static constexpr char kName[] = "test.HasPadded";
  struct Attributes {
    Padded level = Padded::kHigh;
    COCO_ATTRIBUTES(level);
  };
};

TEST_F(DeclarationTest, AnEnumMayHaveGapsThatItsNamesFill) {
  EXPECT_EQ(AnyAttributes(kind_of<HasPadded>()).find("level"), Attribute("high"));
  test::expect_death([] { AnyAttributes::of<HasPadded>({static_cast<Padded>(7)}).list(); },
                     "the value 7 has no name");
}

TEST_F(DeclarationTest, ACopyOfAKindIsTheSameKindUnlessItsTypeIsLocal) {
  const OpKind relu = kind_of<ReLU>();
  EXPECT_TRUE(relu == kind_of<ReLU>() && relu != kind_of<Tanh>());
  EXPECT_EQ(relu.identity(), kind_of<ReLU>().identity());
  EXPECT_NE(kind_of<Conv1D>().identity(), kind_of<Conv2D>().identity());
  const OpKind local = kind_of<HasPadded>();
  EXPECT_TRUE(local != kind_of<HasPadded>());
}

}  // namespace

// GCC spells both Numbered<1> and Numbered<1L> as the first.
template <auto Number>
struct Numbered : OpOf<Numbered<Number>> {
  static constexpr char kName[] = {'t', '.', std::is_same_v<decltype(Number), int> ? 'I' : 'L',
                                   '\0'};
};

TEST_F(DeclarationTest, TypesThatAreSpeltAlikeDifferByTheirNames) {
  EXPECT_NE(kind_of<Numbered<1>>().identity(), kind_of<Numbered<1L>>().identity());
}

}  // namespace coco
