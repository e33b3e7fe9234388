#include <algorithm>
#include <cstdint>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/container/flat_hash_set.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "coco/core/internal/text/quoting.h"
#include "coco/ir/command/entry_point.h"
#include "coco/ir/command/internal/subcommands/subcommands.h"
#include "coco/ir/graph/cast.h"
#include "coco/ir/graph/constant.h"
#include "coco/ir/graph/interfaces.h"
#include "coco/ir/graph/opaque.h"

namespace coco::internal {
namespace {

// Counts each buffer once, and reads none.
class WeightCount {
 public:
  void add(const Tensor& tensor) {
    if (!tensor || !buffers_.insert({tensor.bytes().data(), tensor.bytes().size()}).second) return;
    elements_ += tensor.num_elements();
    bytes_ += tensor.bytes().size();
  }

  std::string to_string() const {
    return absl::StrCat(count_of(elements_, "element"), " in ", count_of(buffers_.size(), "tensor"),
                        ", ", count_of(bytes_, "byte"));
  }

 private:
  absl::flat_hash_set<std::pair<const void*, size_t>> buffers_;
  size_t elements_ = 0;
  size_t bytes_ = 0;
};

// Of the ops outside nested blocks, which may run any number of times.
class WorkCount {
 public:
  void add(const Op* op) {
    const std::optional<Work> work = Work::of(op);
    if (!Work::is_declared_by(op->kind()) || (work && work->multiply_adds == 0)) return;
    const Dim sum = work && !op->parent()->parent() ? total_ + work->multiply_adds : Dim();
    if (sum.is_known()) total_ = sum;
    uncounted_ += sum.is_known() ? 0 : 1;
  }

  std::string to_string() const {
    const std::string text = total_.to_string() + " multiply-adds";
    return uncounted_ == 0 ? text
                           : absl::StrCat(text, ", and those of ", count_of(uncounted_, "op"),
                                          " in blocks, or too large or vague to count");
  }

 private:
  Dim total_ = 0;
  size_t uncounted_ = 0;
};

std::string port_line(absl::string_view role, size_t index, const std::string& name,
                      const Value* value) {
  return absl::StrFormat("%-8s %s: %s\n", role,
                         name.empty() ? absl::StrCat(index) : quote_if_needed(name),
                         value->type().to_string());
}

std::string stats_of(const Graph& graph) {
  std::string text;
  WeightCount weights;
  for (size_t i = 0; i < graph.num_inputs(); ++i) {
    weights.add(graph.input_default(i));
    text += port_line("input", i, graph.input(i)->name(), graph.input(i));
  }
  for (size_t i = 0; i < graph.num_outputs(); ++i) {
    text += port_line("output", i, graph.output_name(i), graph.output(i));
  }

  size_t total = 0;
  WorkCount work;
  absl::flat_hash_map<std::string, int64_t> counts;
  walk(graph.body(), [&](const Op* op) {
    if (const auto* constant = dyn_cast<Constant>(op))
      return weights.add(constant->attributes().value);
    ++total;
    work.add(op);
    ++counts[printed_kind(op) + (isa<Opaque>(op) ? " (opaque)" : "")];
  });
  absl::StrAppend(&text, "weights  ", weights.to_string(), "\nwork     ", work.to_string(),
                  "\nops      ", total, ", not counting constants\n");

  std::vector<std::pair<std::string, int64_t>> rows(counts.begin(), counts.end());
  std::sort(rows.begin(), rows.end(), [](const auto& a, const auto& b) {
    return a.second != b.second ? a.second > b.second : a.first < b.first;
  });
  for (const auto& [kind, count] : rows) absl::StrAppendFormat(&text, "%8d %s\n", count, kind);
  return text;
}

}  // namespace

absl::Status stats_command(Invocation& invocation) {
  purpose_of(invocation) = Purpose::kShow;
  COCO_ASSIGN_OR_RETURN(const EntryPoint entry, EntryPoint::read(invocation));
  COCO_ASSIGN_OR_RETURN(const auto graph, entry.flat_graph());
  COCO_RETURN_IF_ERROR(apply_shape_flags(invocation, *graph));
  return invocation.write_output(stats_of(*graph));
}

}  // namespace coco::internal
