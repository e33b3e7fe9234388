#include "coco/ir/text/graphviz.h"

#include <algorithm>
#include <utility>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_replace.h"
#include "coco/core/internal/text/quoting.h"
#include "coco/ir/graph/cast.h"
#include "coco/ir/graph/constant.h"
#include "coco/ir/graph/internal/structure/access.h"
#include "coco/ir/graph/literal_printer.h"
#include "coco/ir/graph/notes.h"
#include "coco/ir/graph/opaque.h"
#include "coco/ir/ops/call.h"

namespace coco {
namespace {

// `text` as part of an HTML-like label: visible, of a bounded length, and never taken as markup.
// Graphviz expands a backslash even there, and refuses a text that is only ']'.
std::string escape(absl::string_view text) {
  constexpr size_t kLongest = 60;
  std::string shown;
  for (size_t count = 0; !text.empty() && count < kLongest; ++count) {
    const size_t length = internal::printable_length(text);
    absl::StrAppend(&shown, length > 0 ? text.substr(0, length) : "\uFFFD");
    text.remove_prefix(std::max<size_t>(length, 1));
  }
  if (!text.empty()) shown += "\u2026";
  return absl::StrReplaceAll(
      shown, {{"&", "&amp;"}, {"<", "&lt;"}, {">", "&gt;"}, {"]", "&#93;"}, {"\\", "\\\\"}});
}

std::string title(absl::string_view text) { return absl::StrCat("<b>", escape(text), "</b>"); }

// A further line of a label, or nothing for no text.
std::string detail(absl::string_view text, absl::string_view color = "#333333") {
  if (text.empty()) return "";
  return absl::StrCat(R"(<br/><font point-size="9" color=")", color, "\">", escape(text),
                      "</font>");
}

class DotWriter {
 public:
  DotWriter(const Graph& graph, const DotOptions& options)
      : graph_(graph), options_(options), node_of_(graph.manager(), kNoNode) {}

  std::string write() && {
    out_ = R"(digraph {
  graph [fontname=Helvetica, fontsize=10, ranksep=0.25, style=rounded, color="#999999"];
  node [fontname=Helvetica, fontsize=11, shape=box, style="rounded,filled", height=0.3];
  edge [fontname=Helvetica, fontsize=9, color="#666666", fontcolor="#666666", arrowsize=0.7];
)";
    write_block(graph_.body(), 0);
    // After the clusters, since an edge inside one would draw both its ends into it.
    for (const Edge& edge : edges_) {
      if (node_of_[edge.value] == kNoNode) continue;  // Of a detached op.
      absl::StrAppend(&out_, "  n", node_of_[edge.value], " -> n", edge.to, " [label=< ",
                      escape(edge.value->type().to_string()), " >];\n");
    }
    return absl::StrCat(out_, block_edges_, "}\n");
  }

 private:
  static constexpr size_t kNoNode = ~size_t{0};
  static constexpr char kPortStyle[] = R"(fillcolor="#fff3d6", color="#c9a44c")";
  static constexpr char kOpStyle[] = R"(fillcolor="#f4f4f4", color="#999999")";
  static constexpr char kWeightedStyle[] = R"(fillcolor="#e1edfb", color="#6b93c4")";
  static constexpr const char* kTargetStyles[] = {
      R"(fillcolor="#d3eedb", color="#4f9a68")", R"(fillcolor="#fbdcd0", color="#c8714f")",
      R"(fillcolor="#e3dcf5", color="#8470bd")", R"(fillcolor="#d2ecf2", color="#4a98ab")",
      R"(fillcolor="#f7d9ea", color="#b8629a")", R"(fillcolor="#e9ebc4", color="#909636")"};

  struct Edge {
    const Value* value;
    size_t to;
  };

  // The tensor that stands in its users' boxes, or null. An output or an unused one has a box.
  const Tensor* folded(const Value* value) const {
    if (!options_.fold_weights || !value->has_uses()) return nullptr;
    if (value->argument_of() != graph_.body()) return constant_of(value);
    const Tensor& tensor = graph_.input_default(value->index());
    return tensor ? &tensor : nullptr;
  }
  bool needs_node(const Value* value) const {
    const auto uses = value->uses();
    return !folded(value) ||
           std::any_of(uses.begin(), uses.end(), [](const Use* use) { return !use->user(); });
  }

  size_t add_node(absl::string_view label, absl::string_view style) {
    absl::StrAppend(&out_, "  n", nodes_, " [label=<", label, ">, ", style, "];\n");
    return nodes_++;
  }
  size_t add_port(const std::string& name, absl::string_view role, size_t index) {
    return add_node(title(name.empty() ? absl::StrCat(role, " ", index) : name), kPortStyle);
  }

  // Returns the nodes of its outputs.
  std::vector<size_t> write_block(const Block* block, int depth) {
    for (const Value* argument : block->arguments()) {
      if (!needs_node(argument)) continue;
      node_of_[argument] = add_port(argument->name(), "input", argument->index());
    }
    for (const Op* op : block->ops()) {
      if (!isa<Constant>(op) || needs_node(op->result())) write_op(op, depth);
    }
    std::vector<size_t> outputs;
    for (size_t i = 0; i < block->num_outputs(); ++i) {
      outputs.push_back(add_port(block->output_name(i), "output", i));
      edges_.push_back({block->output(i), outputs.back()});
    }
    return outputs;
  }

  void write_op(const Op* op, int depth) {
    std::vector<size_t> block_outputs;
    for (size_t i = 0; i < op->num_blocks() && depth < kMaxBlockDepth; ++i) {
      absl::StrAppend(&out_, "  subgraph cluster", clusters_++, " {\n  label=<",
                      escape(internal::printed_kind(op)), ", block ", i, ">;\n");
      for (const size_t node : write_block(op->block(i), depth + 1)) block_outputs.push_back(node);
      out_ += "  }\n";
    }

    std::string weights;
    for (size_t i = 0; i < op->num_operands(); ++i) {
      const Value* value = op->operand(i);
      if (!value) continue;
      if (const Tensor* tensor = folded(value)) {
        weights +=
            detail(absl::StrCat(op->kind().operand_name(i), ": ", brief(*tensor)), "#24528c");
      } else {
        edges_.push_back({value, nodes_});
      }
    }
    const size_t node = add_node(heading(op) + weights, style_of(op, !weights.empty()));
    for (const Value* result : op->results()) node_of_[result] = node;
    for (const size_t output : block_outputs) {
      absl::StrAppend(&block_edges_, "  n", output, " -> n", node, " [style=dashed];\n");
    }
  }

  // Null unless it calls a partition, or has been inlined from one.
  static const std::string* target_of(const Op* op) {
    const auto* call = dyn_cast<Call>(op);
    if (call && !call->attributes().target.empty()) return &call->attributes().target;
    return find_metadata(op->metadata(), kTargetKey);
  }

  absl::string_view style_of(const Op* op, bool has_weights) {
    const std::string* target = target_of(op);
    if (!target) return has_weights ? kWeightedStyle : kOpStyle;
    return kTargetStyles[targets_.try_emplace(*target, targets_.size()).first->second %
                         std::size(kTargetStyles)];
  }

  std::string heading(const Op* op) const {
    std::string label = title(internal::printed_kind(op));
    label += detail(op->name().empty() ? op->location().to_string() : op->name(), "#777777");
    if (const std::string* target = target_of(op)) label += detail("on " + *target);
    if (!options_.show_attributes) return label;
    const auto* opaque = dyn_cast<Opaque>(op);
    for (const auto& [name, value] :
         opaque ? opaque->attributes().values : op->any_attributes().list_changed()) {
      label += detail(absl::StrCat(name, "=", to_string(value)));
    }
    return label;
  }

  // The elements of a shape or a scalar say more than its type does.
  static std::string brief(const Tensor& tensor) {
    const bool is_small = tensor.rank() <= 1 && tensor.num_elements() <= 4;
    return is_small ? to_string(tensor) : tensor.type().to_string();
  }

  const Graph& graph_;
  const DotOptions& options_;
  internal::ValueArray<size_t> node_of_;
  std::vector<Edge> edges_;
  absl::flat_hash_map<std::string, size_t> targets_;  // In the order that they are met.
  std::string out_;
  std::string block_edges_;
  size_t nodes_ = 0;
  size_t clusters_ = 0;
};

}  // namespace

std::string to_dot(const Graph& graph, const DotOptions& options) {
  return DotWriter(graph, options).write();
}

}  // namespace coco
