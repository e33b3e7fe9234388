// Random graphs, with awkward names and bits, survive text. They are compared part by part, so that
// the test does not lean on the printer.
#include <cstdint>
#include <cstring>
#include <limits>
#include <memory>
#include <random>
#include <string>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/strings/str_replace.h"
#include "coco/ir/ir.h"
#include "coco/ir/text/parser.h"
#include "coco/test/support/small_stack.h"
#include "coco/test/support/status.h"
#include "coco/test/support/types.h"
#include "gtest/gtest.h"

namespace coco {
namespace {

struct Tag : OpOf<Tag> {
  static constexpr char kName[] = "return.sub.Tag";
  static constexpr char kOperands[] = "a?, b?";
  static constexpr Traits kTraits = kAnyOperandType;
  struct Attributes {
    float scale = 1;
    std::string label;
    COCO_ATTRIBUTES(scale, label);
  };
};

class Generator {
 public:
  explicit Generator(uint64_t seed) : random_(seed) {}

  std::unique_ptr<Graph> graph() {
    auto graph = std::make_unique<Graph>(word());
    graph->set_metadata(metadata());
    std::vector<Value*> values;
    for (size_t i = 0, count = 1 + below(3); i < count; ++i) {
      const Tensor value = below(3) == 0 ? tensor() : Tensor();
      values.push_back(graph->add_input(word() + std::to_string(i), value ? value.type() : type()));
      graph->set_input_default(i, value);
    }
    fill(graph->body(), values, 0);
    return graph;
  }

 private:
  size_t below(size_t bound) { return random_() % bound; }

  std::string word() {
    constexpr const char* kWords[] = {
        "",     "",   "x",    "x",   "0",   "/a.0:b", "x~1",    "_",     "r",    "return", "block",
        "meta", "at", "name", "min", "é形", "a\"b\\", "\n\r\t", "\377a", "a]b)", "# '''",  "nan"};
    if (below(12) == 0) return {static_cast<char>(random_()), static_cast<char>(random_())};
    return kWords[below(std::size(kWords))];
  }

  Metadata metadata() {
    Metadata entries;
    while (below(5) == 0) entries.emplace_back(word(), word());
    return entries;
  }

  Dim dim(int depth) {
    if (depth == 0 || below(3) == 0) {
      return below(2) == 0 ? Dim::symbol(word()) : Dim(static_cast<int64_t>(below(9)));
    }
    const Dim a = dim(depth - 1);
    const Dim b = dim(depth - 1);
    const Dim results[] = {a + b, a - b, a * b, floor_div(a, b), min_of(a, b), max_of(a, b)};
    return results[below(std::size(results))];
  }

  Type type() {
    const auto dtype = static_cast<DType>(below(static_cast<size_t>(DType::kI2) + 1));
    switch (below(12)) {
      case 0:
        return {};
      case 1:
        return Type::unranked(dtype);
      case 2:
        return Type::sequence(type());
      case 3:
        return Type::optional(type());
      case 4:
        return Type::opaque(word());
      default:
        Shape shape(below(4));
        for (Dim& size : shape) size = below(8) == 0 ? Dim() : dim(static_cast<int>(below(4)));
        return Type(dtype, shape).validate().ok() ? Type(dtype, shape) : type();
    }
  }

  // Rich in NaNs, infinities, subnormals, signed zeros and extremes.
  char byte() {
    constexpr uint8_t kEdges[] = {0, 0, 0x7F, 0x80, 0xFF, 0xF0};
    return static_cast<char>(below(2) == 0 ? random_() : kEdges[below(std::size(kEdges))]);
  }

  float real() {
    const char bytes[] = {byte(), byte(), byte(), byte()};
    float value = 0;
    std::memcpy(&value, bytes, sizeof value);
    return value;
  }

  Tensor tensor() {
    const auto dtype = static_cast<DType>(1 + below(static_cast<size_t>(DType::kI2)));
    if (dtype == DType::kString) return *Tensor::of_strings({2}, {word(), word()});
    std::vector<int64_t> shape(below(3));
    for (int64_t& size : shape) size = static_cast<int64_t>(below(6));
    void* data = nullptr;
    const Tensor result = *Tensor::allocate(dtype, shape, &data);
    for (size_t i = 0; i < result.bytes().size(); ++i) {
      static_cast<char*>(data)[i] = dtype == DType::kBool ? static_cast<char>(below(2)) : byte();
    }
    return result;
  }

  Attribute attribute() {
    const Attribute choices[] = {
        {},       below(2) == 0, static_cast<int64_t>(random_() << below(64)), real(), word(),
        tensor(), type()};
    if (below(5) != 0) return choices[below(std::size(choices))];
    Attribute::List list(below(3));
    for (Attribute& element : list) element = attribute();
    return list;
  }

  Op* make_op(OpManager& ops, const std::vector<Value*>& values, int depth) {
    std::vector<Value*> operands(below(3));
    for (Value*& value : operands) value = below(4) == 0 ? nullptr : values[below(values.size())];
    if (below(3) == 0) return ops.create<Tag>(operands, {real(), word()}, type());
    if (below(3) == 0) {
      const Tensor value = tensor();
      return ops.create<Constant>({}, {value}, value.type());
    }
    Opaque::Attributes attributes{below(2) == 0 ? word() + "." + word() : word(), {}};
    while (below(2) == 0) attributes.values.emplace_back(word(), attribute());
    Op* op = ops.create<Opaque>(operands, attributes);
    while (below(3) != 0) op->add_result(type());
    while (depth < 3 && below(5) == 0) {
      Block* block = op->add_block();
      std::vector<Value*> inner = values;
      while (below(2) == 0) inner.push_back(annotate(block->add_argument(type())));
      fill(block, inner, depth + 1);
    }
    return op;
  }

  Value* annotate(Value* value) {
    if (below(2) == 0) value->set_name(word());
    value->set_metadata(metadata());
    return value;
  }

  void fill(Block* block, std::vector<Value*> values, int depth) {
    while (below(8) != 0) {
      Op* op = make_op(block->manager(), values, depth);
      block->append(op);
      op->set_name(word());
      op->set_metadata(metadata());
      while (below(3) == 0) {
        const Location place{word(), static_cast<int>(below(4)) - 1, static_cast<int>(below(3))};
        op->set_location(Location::fuse({op->location(), place}));
      }
      for (Value* result : op->results()) values.push_back(annotate(result));
    }
    while (below(3) != 0) {
      const std::string name = below(2) == 0 ? "" : word() + std::to_string(block->num_outputs());
      block->add_output(name, values[below(values.size())]);
    }
  }

  std::mt19937_64 random_;
};

class Comparison {
 public:
  bool same(const Graph& a, const Graph& b) {
    if (a.name() != b.name() || a.metadata() != b.metadata() || !same(a.body(), b.body())) {
      return false;
    }
    for (size_t i = 0; i < a.num_inputs(); ++i) {
      if (a.input_default(i) != b.input_default(i)) return false;
    }
    return true;
  }

 private:
  template <class Items>
  bool all_same(const Items& a, const Items& b) {
    return std::equal(a.begin(), a.end(), b.begin(), b.end(),
                      [&](const auto* x, const auto* y) { return same(x, y); });
  }

  // The first sight of a value is its definition.
  bool same(const Value* a, const Value* b) {
    if (!a || !b) return a == b;
    return twins_.emplace(a, b).first->second == b && a->type() == b->type() &&
           a->name() == b->name() && a->metadata() == b->metadata();
  }
  bool same(const Op* a, const Op* b) {
    return a->any_attributes() == b->any_attributes() && a->name() == b->name() &&
           a->location() == b->location() && a->metadata() == b->metadata() &&
           all_same(a->operands(), b->operands()) && all_same(a->blocks(), b->blocks()) &&
           all_same(a->results(), b->results());
  }
  bool same(const Block* a, const Block* b) {
    bool is_same = all_same(a->arguments(), b->arguments()) && all_same(a->ops(), b->ops()) &&
                   all_same(a->outputs(), b->outputs());
    for (size_t i = 0; is_same && i < a->num_outputs(); ++i) {
      is_same = a->output_name(i) == b->output_name(i);
    }
    return is_same;
  }

  absl::flat_hash_map<const Value*, const Value*> twins_;
};

PrintOptions in_full() {
  PrintOptions options;
  options.max_elements = std::numeric_limits<int64_t>::max();
  return options;
}

TEST(RoundTrip, RandomGraphs) {
  const OpSet ops = builtin_ops().add<Tag>();
  const ParseOptions options{&ops};
  for (uint64_t seed = 0; seed < 1000; ++seed) {
    const std::unique_ptr<Graph> graph = Generator(seed).graph();
    const std::string text = to_string(*graph, in_full());
    const std::string untidy =
        "\xEF\xBB\xBF" + absl::StrReplaceAll(text, {{"\n", " \t\r\n\r\n# 注\r\n\t"}}) + "# end";
    for (const std::string& input : {text, untidy}) {
      ASSERT_OK_AND_ASSIGN(const std::unique_ptr<Graph> copy, parse_graph(input, options));
      ASSERT_EQ(to_string(*copy, in_full()), text) << "seed " << seed;
      ASSERT_TRUE(Comparison().same(*graph, *copy)) << "seed " << seed << "\n" << text;
    }
  }
}

TEST(RoundTrip, WhatIsReadFromDamagedTextIsValid) {
  int accepted = 0;
  for (uint64_t seed = 0; seed < 3000; ++seed) {
    std::mt19937_64 random(seed);
    std::string text = to_string(*Generator(seed % 100).graph(), in_full());
    const std::string piece = text.substr(random() % text.size(), random() % 8);
    text.replace(random() % text.size(), random() % 8, piece);
    const auto graph = parse_graph(text);
    if (!graph.ok()) continue;
    ++accepted;
    ASSERT_OK(verify(**graph)) << text;
  }
  EXPECT_GT(accepted, 30);
}

TEST(RoundTrip, EveryHalfPrecisionValue) {
  std::vector<uint16_t> bits(1 << 16);
  for (size_t i = 0; i < bits.size(); ++i) bits[i] = static_cast<uint16_t>(i);
  const absl::string_view bytes(reinterpret_cast<const char*>(bits.data()), 2 * bits.size());
  for (const DType dtype : {DType::kF16, DType::kBF16}) {
    Graph graph;
    Builder(graph).constant(*Tensor::borrow(dtype, {1 << 16}, bytes));
    ASSERT_OK_AND_ASSIGN(const auto copy, parse_graph(to_string(graph, in_full())));
    EXPECT_TRUE(constant_of(copy->body()->front()->result())->bytes() == bytes);
  }
}

TEST(Parser, ReadsAnInvalidGraphOnlyOnRequest) {
  const std::string text = "graph(%x: f32[2]) {\n  %0 = ReLU(%x) : i8[3]\n}\n";
  EXPECT_THAT(parse_graph(text), test::FailsWith("<text>:2:19: error:"));
  ParseOptions options;
  options.verify = false;
  ASSERT_OK_AND_ASSIGN(const auto graph, parse_graph(text, options));
  EXPECT_EQ(to_string(*graph), text);
}

TEST(Parser, RefusesDeepNesting) {
  const auto repeat = [](const std::string& piece, int count) {
    std::string text;
    for (int i = 0; i < count; ++i) text += piece;
    return text;
  };
  EXPECT_OK(parse_graph("graph() {" + repeat("a.B() block {", 64) + repeat("}", 65)));
  EXPECT_THAT(parse_graph("graph() {" + repeat("a.B() block {", 100000)),
              test::FailsWith("nested more than 64 deep"));
  for (const std::string& value :
       {repeat("[", 100000), repeat("sequence<", 100000), "f32[" + repeat("(", 100000),
        "f32[" + repeat("-", 100000), "f32[" + repeat("min(1,", 100000)}) {
    EXPECT_THAT(parse_graph("graph() { a.B(c=" + value), test::FailsWith("at most 200 levels"));
  }
}

TEST(Parser, DoesNotRecurseOnALongChain) {
  std::string text = "graph(%0: f32[2]) {\n";
  for (int i = 0; i < 50000; ++i) absl::StrAppend(&text, "%", i + 1, " = ReLU(%", i, ")\n");
  test::on_small_stack([&] {
    ASSERT_OK_AND_ASSIGN(const auto graph, parse_graph(text + "}"));
    EXPECT_EQ(graph->body()->back()->result()->type(), test::type("f32[2]"));
  });
}

}  // namespace
}  // namespace coco
