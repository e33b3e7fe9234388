#include "coco/ir/ops/einsum.h"

#include <algorithm>
#include <map>
#include <utility>

#include "absl/container/flat_hash_map.h"
#include "absl/strings/ascii.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_replace.h"
#include "absl/strings/str_split.h"
#include "coco/core/internal/text/quoting.h"
#include "coco/ir/graph/interfaces.h"

namespace coco {
namespace {

// The term's letters, with `hidden` labels in the place of its first ellipsis.
std::string labels_of(std::string term, size_t hidden) {
  std::string labels;
  for (; hidden > 0; --hidden) labels.push_back(static_cast<char>(hidden));
  const size_t position = term.find("...");
  return position == std::string::npos ? term : term.replace(position, 3, labels);
}

bool is_term(const std::string& text) {
  const std::string letters = labels_of(text, 0);
  return std::all_of(letters.begin(), letters.end(), absl::ascii_isalpha);
}

size_t occurrences(absl::string_view text, char label) {
  return std::count(text.begin(), text.end(), label);
}

}  // namespace

absl::StatusOr<internal::EinsumLabels> internal::parse_einsum(absl::string_view equation,
                                                              absl::Span<const size_t> ranks) {
  const auto refuse = [&](const auto&... expected) {
    return error("equation is ", quote(equation), ", expected ", expected...);
  };
  const std::vector<std::string> sides =
      absl::StrSplit(absl::StrReplaceAll(equation, {{" ", ""}}), absl::MaxSplits("->", 1));
  EinsumLabels labels{absl::StrSplit(sides[0], ','), sides.size() > 1 ? sides[1] : "..."};
  if (!is_term(labels.result) ||
      !std::all_of(labels.inputs.begin(), labels.inputs.end(), is_term)) {
    return refuse("terms of letters, with at most one ... in each");
  }
  if (labels.inputs.size() != ranks.size()) return refuse(count_of(ranks.size(), "input term"));

  size_t most_hidden = 0;
  for (size_t i = 0; i < ranks.size(); ++i) {
    std::string& term = labels.inputs[i];
    const size_t hidden = ranks[i] - std::min(ranks[i], labels_of(term, 0).size());
    term = labels_of(term, hidden);
    if (term.size() != ranks[i]) return refuse(count_of(ranks[i], "label"), " for inputs[", i, "]");
    most_hidden = std::max(most_hidden, hidden);
  }
  const std::string all = absl::StrJoin(labels.inputs, "");
  labels.result = labels_of(labels.result, most_hidden);
  for (char letter = 'A'; sides.size() == 1 && letter <= 'z'; ++letter) {
    if (occurrences(all, letter) == 1) labels.result.push_back(letter);
  }
  for (const char label : labels.result) {
    if (occurrences(all, label) == 0 || occurrences(labels.result, label) > 1) {
      return refuse("the result's labels to be distinct, and among those of the inputs");
    }
  }
  return labels;
}

absl::StatusOr<Type> Einsum::infer(const TypeContext& context, const Attributes& attributes) {
  COCO_ASSIGN_OR_RETURN(const DType dtype, context.dtype(kNumberTypes));
  std::vector<size_t> ranks;
  for (size_t i = 0; i < context.num_operands(); ++i) {
    if (!context.type(i).has_rank()) return Type::unranked(dtype);
    ranks.push_back(context.type(i).rank());
  }
  COCO_ASSIGN_OR_RETURN(const auto labels, internal::parse_einsum(attributes.equation, ranks));

  absl::flat_hash_map<char, Dim> sizes;
  for (size_t i = 0; i < ranks.size(); ++i) {
    const Shape& shape = context.type(i).shape();
    for (size_t axis = 0; axis < ranks[i]; ++axis) {
      const char label = labels.inputs[i][axis];
      Dim& size = sizes.try_emplace(label, 1).first->second;
      const absl::StatusOr<Shape> shared = broadcast({size}, {shape[axis]});
      if (!shared.ok() || never_equal(shape[axis], shape[labels.inputs[i].find(label)])) {
        return context.mismatch(i, size.to_string(), " on axis ", axis,
                                " like the others of its label");
      }
      size = shared->front();
    }
  }
  Shape shape;
  for (const char label : labels.result) shape.push_back(sizes[label]);
  return Type(dtype, std::move(shape));
}

namespace {

std::optional<internal::EinsumLabels> labels_of(const Einsum* op) {
  std::vector<size_t> ranks;
  for (const Value* operand : op->operands()) {
    if (!operand->type().has_rank()) return std::nullopt;
    ranks.push_back(operand->type().rank());
  }
  auto labels = internal::parse_einsum(op->attributes().equation, ranks);
  return labels.ok() ? std::optional(*std::move(labels)) : std::nullopt;
}

}  // namespace

std::optional<AxisMap> Einsum::axis_map() const {
  const auto labels = labels_of(this);
  if (!labels) return std::nullopt;
  AxisMap map;
  for (const std::string& input : labels->inputs) {
    std::vector<AxisMap::Axis>& axes = map.operands.emplace_back();
    for (const char label : input) {
      const size_t place = labels->result.find(label);
      axes.push_back(place == std::string::npos ? AxisMap::Axis::dropped()
                                                : AxisMap::Axis::parallel(place));
    }
  }
  return map;
}

std::optional<Work> Einsum::work() const {
  const auto labels = labels_of(this);
  if (!labels) return std::nullopt;
  std::map<char, Dim> sizes;
  for (size_t i = 0; i < num_operands(); ++i) {
    const Shape& shape = operand(i)->type().shape();
    for (size_t axis = 0; axis < shape.size(); ++axis) {
      Dim& size = sizes.try_emplace(labels->inputs[i][axis], 1).first->second;
      if (size == 1 || (shape[axis].is_static() && shape[axis] != 1)) size = shape[axis];
    }
  }
  Dim terms = 1;  // One for every combination of the labels.
  for (const auto& label : sizes) terms = terms * label.second;
  return Work{terms * static_cast<int64_t>(num_operands() - 1), terms};
}

}  // namespace coco
