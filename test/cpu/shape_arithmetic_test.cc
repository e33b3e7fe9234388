// What the `integers` hooks claim about symbols, held against what the kernels compute.
#include <cstdint>
#include <optional>
#include <random>
#include <string>
#include <vector>

#include "coco/ir/cpu/cpu.h"
#include "coco/ir/exec/code.h"
#include "coco/test/support/graph_test.h"

namespace coco::test {
namespace {

// Its operand's only dimension, as i64[1].
struct Length : OpOf<Length> {
  static constexpr char kName[] = "test.Length";
  static constexpr char kOperands[] = "x";
  static absl::StatusOr<Type> infer(const TypeContext& /*context*/) { return type("i64[1]"); }
  static std::optional<Shape> integers(const TypeContext& context) {
    return context.type(0).shape();
  }
};

class ShapeArithmetic : public GraphTest {
 protected:
  Value* list(Sizes values) { return builder.constant(ints(values)); }
  template <class T>
  Value* apply(Operands operands) {
    return builder.apply<T>(operands);
  }
  Value* cast(Value* x, DType dtype) { return internal::cast_to(builder, x, dtype); }

  // What a type rule would see of the value.
  Shape claim(Value* value) {
    const Type* operand_type = &value->type();
    return *TypeContext(builder.create<CastLike>({value, value}), {operand_type, operand_type})
                .integers(0);
  }
  std::string text(Value* value) { return to_string(claim(value)); }

  Value* n_ = apply<Length>({input("u8[N]")});
  Value* m_ = apply<Length>({input("u8[M]")});
};

TEST_F(ShapeArithmetic, FollowsWhatIsKnown) {
  Value* both = apply<Mul>({n_, list({6, -2})});
  EXPECT_EQ(claim(apply<Div>({both, list({2})})),
            Shape({3 * Dim::symbol("N"), 0 - Dim::symbol("N")}));
  EXPECT_EQ(text(apply<Mod>({both, list({2})})), "[0,0]");
  EXPECT_EQ(text(apply<Max>({n_, list({0}), apply<Neg>({m_})})), "[N]");
  EXPECT_EQ(text(apply<ReduceProd>({list({2, 3, 4})})), "[24]");
  EXPECT_EQ(text(cast(cast(list({7}), DType::kI32), DType::kI64)), "[7]");
  EXPECT_EQ(text(apply<Where>({apply<Equal>({n_, list({-1})}), list({1}), n_})), "[N]");
  EXPECT_EQ(text(apply<Or>({apply<Less>({n_, m_}), apply<GreaterOrEqual>({n_, list({0, 1})})})),
            "[1,?]");
}

TEST_F(ShapeArithmetic, ClaimsNothingMore) {
  Value* unknown = input("i64[1]");
  EXPECT_EQ(text(apply<Equal>({unknown, input("i64[1]")})), "[?]");
  EXPECT_EQ(text(apply<Div>({apply<Sub>({n_, m_}), list({2})})), "[?]");
  EXPECT_EQ(text(apply<Mod>({n_, list({0})})), "[?]");
  EXPECT_EQ(text(apply<Add>({list({INT64_MAX}), list({1})})), "[?]");
  EXPECT_EQ(text(cast(list({int64_t{1} << 40}), DType::kI32)), "[?]");
  EXPECT_EQ(text(cast(n_, DType::kI32)), "[?]");  // N may not fit.
  EXPECT_EQ(text(cast(cast(list({300}), DType::kU8), DType::kI64)), "[?]");
}

TEST_F(ShapeArithmetic, AgreesWithTheKernelsOnRandomExpressions) {
  std::mt19937 random(1);  // NOLINT(bugprone-random-generator-seed): it is meant to repeat.
  std::vector<Value*> numbers;
  const auto number = [&] { return numbers[random() % numbers.size()]; };
  const auto predicate = [&] {
    const OpKind* kinds[] = {&kind_of<Equal>(), &kind_of<Less>(), &kind_of<LessOrEqual>(),
                             &kind_of<Greater>(), &kind_of<GreaterOrEqual>()};
    const AnyAttributes compare(*kinds[random() % 5]);
    return builder.create(compare, {number(), number()})->result();
  };
  Mod::Attributes fmod;
  fmod.fmod = true;
  for (int round = 0; round < 40; ++round) {
    numbers = {n_, m_, list({0}), list({-3}), list({2})};
    for (int step = 0; step < 3; ++step) {
      Value* a = number();
      Value* b = number();
      Value* p = predicate();
      Value* q = predicate();
      Value* divisor = apply<Add>({apply<Mul>({b, list({2})}), list({1})});  // Odd, so not 0.
      numbers.insert(
          numbers.end(),
          {apply<Add>({a, b}), apply<Sub>({a, b}), apply<Mul>({a, b}), apply<Div>({a, divisor}),
           apply<Mod>({a, divisor}), builder.apply<Mod>({a, divisor}, fmod), apply<Neg>({a}),
           apply<Min>({a, b}), apply<Max>({a, b}), apply<Where>({p, a, b})});
      for (Value* truth : {apply<And>({p, q}), apply<Or>({p, q}), apply<Xor>({p, q}),
                           apply<Not>({p}), cast(a, DType::kBool)}) {
        numbers.push_back(cast(truth, DType::kI64));
      }
    }
    for (Value* value : numbers) body->add_output(value);
  }
  std::vector<Dim> claims;
  for (Value* output : body->outputs()) claims.push_back(claim(output)[0]);

  Backend backend = cpu::backend();
  backend.add<Length>([](KernelContext& context) {
    context.set_result(0, ints(context.input(0).shape()));
    return absl::OkStatus();
  });
  ASSERT_OK_AND_ASSIGN(const auto code, Code::compile(graph, backend));
  size_t checked = 0;
  constexpr int64_t kSizes[][2] = {{0, 0}, {1, 0}, {2, 7}, {9, 4}};
  for (const auto& sizes : kSizes) {
    ASSERT_OK_AND_ASSIGN(const auto results, code->run({*Tensor::zeros(DType::kU8, {sizes[0]}),
                                                        *Tensor::zeros(DType::kU8, {sizes[1]})}));
    for (size_t i = 0; i < claims.size(); ++i) {
      if (!claims[i].is_known()) continue;
      const Dim value =
          claims[i].substitute([&](absl::string_view name) { return sizes[name == "N" ? 0 : 1]; });
      ASSERT_EQ(value, results[i].tensor().values<int64_t>()[0]) << claims[i].to_string();
      ++checked;
    }
  }
  EXPECT_GT(checked, 2 * claims.size());
}

}  // namespace
}  // namespace coco::test
