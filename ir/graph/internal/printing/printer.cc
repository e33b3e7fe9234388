#include "coco/ir/graph/printer.h"

#include <charconv>
#include <cstdint>
#include <cstdio>
#include <optional>
#include <utility>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/strings/str_cat.h"
#include "coco/core/internal/text/quoting.h"
#include "coco/ir/graph/cast.h"
#include "coco/ir/graph/describe.h"
#include "coco/ir/graph/internal/printing/shared_spellings.h"
#include "coco/ir/graph/internal/structure/access.h"
#include "coco/ir/graph/opaque.h"

namespace coco {
namespace {

using internal::Access;
using internal::quote;
using internal::quote_if_needed;

class Printer {
 public:
  explicit Printer(const PrintOptions& options) : options_(options) {}

  // Without this, values are labelled as in error messages.
  void renumber(const OpManager& ops) { numbers_.emplace(ops, kUnnumbered); }
  // Generous, since room that is never written takes no memory, and growing would copy the text.
  void reserve_lines(size_t count) { out_.reserve(128 * count); }
  std::string finish() && { return std::move(out_); }

  void print_graph(const Graph& graph) {
    put("graph", graph.name().empty() ? "" : " " + quote_if_needed(graph.name()));
    print_arguments(graph.body(), &graph);
    print_metadata(graph.metadata());
    print_body(graph.body(), 0);
    out_ += '\n';
  }

  void print_op(const Op* op, int depth) {
    print_list(op->results(), [&](const Value* result) { print_definition(result); });

    const Head& head = head_of(op);
    out_ += op->num_results() > 0 ? head.assigned_kind : head.kind;
    // Absent operands at the end are left out, if their positions are implied.
    size_t count = op->num_operands();
    const size_t implied = op->kind().mechanics.arity.fixed;
    while (count > 0 && count <= implied && !op->operand(count - 1)) --count;
    for (size_t i = 0; i < count; ++i) {
      if (i > 0) out_ += ", ";
      print_value(op->operand(i));
    }
    if (count > 0 && head.attributes.size() > 1) out_ += ", ";
    out_ += head.attributes;

    if (op->num_results() > 0) out_ += " : ";
    print_list(op->results(), [&](const Value* result) { print_type(result); });
    if (op->has_notes() && options_.notes) print_notes(op);
    for (const Block* block : op->blocks()) {
      out_ += " block";
      if (block->num_arguments() > 0) print_arguments(block, nullptr);
      print_body(block, depth);
    }
  }

 private:
  static constexpr uint32_t kUnnumbered = ~uint32_t{0};
  // From here up, a value's number is an index into labels_.
  static constexpr uint32_t kNamed = uint32_t{1} << 31;

  // The text on either side of an op's operands.
  struct Head {
    std::string kind;
    std::string assigned_kind;  // With " = " before it.
    std::string attributes;
  };

  template <class... Pieces>
  void put(const Pieces&... pieces) {
    absl::StrAppend(&out_, pieces...);
  }

  template <class Items, class Print>
  void print_list(const Items& items, Print print) {
    bool is_first = true;
    for (const auto& item : items) {
      if (!std::exchange(is_first, false)) out_ += ", ";
      print(item);
    }
  }

  void start_line(int depth) { out_.append(1, '\n').append(2 * static_cast<size_t>(depth), ' '); }

  void print_body(const Block* block, int depth) {
    if (depth > kMaxBlockDepth) return put(" {...}");
    out_ += " {";
    for (const Op* op : block->ops()) {
      start_line(depth + 1);
      print_op(op, depth + 1);
    }
    if (block->num_outputs() > 0) start_line(depth + 1);
    for (size_t i = 0; i < block->num_outputs(); ++i) {
      out_ += i == 0 ? "return " : ", ";
      if (!block->output_name(i).empty()) put(quote_if_needed(block->output_name(i)), " = ");
      print_value(block->output(i));
    }
    start_line(depth);
    out_ += '}';
  }

  [[gnu::cold]] void print_arguments(const Block* block, const Graph* graph) {
    out_ += '(';
    print_list(block->arguments(), [&](const Value* argument) {
      print_definition(argument);
      out_ += ": ";
      print_type(argument);
      if (graph && graph->input_default(argument->index())) {
        put(" = ", to_string(graph->input_default(argument->index()), options_));
      }
    });
    out_ += ')';
  }

  void print_definition(const Value* value) {
    print_value(value);
    if (value->has_notes()) print_metadata(Access::metadata(value));
  }

  // The second value named x is `%x~1`.
  void print_value(const Value* value) {
    if (!value) return put("_");
    if (!numbers_) return put(describe(value));
    uint32_t& number = (*numbers_)[value];
    if (number == kUnnumbered) number = number_for(value);
    if (number >= kNamed) {
      out_ += labels_[number - kNamed];
      return;
    }
    char text[16] = "%";
    out_.append(text, std::to_chars(text + 1, std::end(text), number).ptr - text);
  }

  uint32_t number_for(const Value* value) {
    const absl::string_view name = value->has_notes() ? Access::name(value) : "";
    if (name.empty()) return unnamed_++;
    std::string& label = labels_.emplace_back("%" + quote_if_needed(name));
    if (const uint32_t earlier = namesakes_[name]++) absl::StrAppend(&label, "~", earlier);
    return kNamed + static_cast<uint32_t>(labels_.size() - 1);
  }

  void print_type(const Value* value) {
    std::string& text = types_[Access::type(value)];
    if (text.empty()) text = value->type().to_string();
    out_ += text;
  }

  const Head& head_of(const Op* op) {
    Head& head = heads_[Access::record(op)];
    if (head.kind.empty()) spell_head(op, head);
    return head;
  }

  [[gnu::cold]] void spell_head(const Op* op, Head& head) const {
    head.kind = internal::printed_kind(op) + '(';
    head.assigned_kind = " = " + head.kind;
    const auto* opaque = dyn_cast<Opaque>(op);
    for (const auto& [name, value] :
         opaque ? opaque->attributes().values : op->any_attributes().list_changed()) {
      absl::StrAppend(&head.attributes, head.attributes.empty() ? "" : ", ", quote_if_needed(name),
                      "=", to_string(value, options_));
    }
    head.attributes += ')';
  }

  void print_notes(const Op* op) {
    if (const absl::string_view name = Access::name(op); !name.empty())
      put(" name ", quote_if_needed(name));
    out_ += internal::location_text(Access::location(op));
    print_metadata(Access::metadata(op));
  }

  [[gnu::noinline]] void print_metadata(const Metadata& metadata) {
    if (metadata.empty() || !options_.notes) return;
    out_ += " meta {";
    print_list(metadata,
               [&](const auto& entry) { put(quote(entry.first), ": ", quote(entry.second)); });
    out_ += '}';
  }

  const PrintOptions& options_;
  std::string out_;
  std::optional<internal::ValueArray<uint32_t>> numbers_;
  uint32_t unnamed_ = 0;
  std::vector<std::string> labels_;
  absl::flat_hash_map<absl::string_view, uint32_t> namesakes_;
  absl::flat_hash_map<const internal::InternedType*, std::string> types_;
  absl::flat_hash_map<const internal::AttributeRecord*, Head> heads_;
};

void write_to_stderr(const std::string& text) { std::fwrite(text.data(), 1, text.size(), stderr); }

}  // namespace

std::string to_string(const Graph& graph, const PrintOptions& options) {
  Printer printer(options);
  printer.renumber(graph.manager());
  printer.reserve_lines(graph.manager().size());
  printer.print_graph(graph);
  return std::move(printer).finish();
}

std::string to_string(const Op* op, const PrintOptions& options) {
  if (!op || !Access::owner(op)) return op ? "<destroyed op>" : "<null op>";
  Printer printer(options);
  printer.print_op(op, 0);
  return std::move(printer).finish();
}

// `used` keeps them in programs that never call them, for the debugger's sake.
[[gnu::used]] void Op::dump() const { write_to_stderr(to_string(this) + '\n'); }

[[gnu::used]] void Graph::dump() const {
  const PrintOptions options;
  Printer printer(options);
  printer.print_graph(*this);
  write_to_stderr(std::move(printer).finish());
}

}  // namespace coco
