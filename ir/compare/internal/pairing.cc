#include "coco/ir/compare/internal/pairing.h"

#include <algorithm>
#include <optional>
#include <string>
#include <tuple>

#include "absl/container/flat_hash_map.h"
#include "coco/ir/graph/cast.h"
#include "coco/ir/graph/constant.h"
#include "coco/ir/graph/layout_notes.h"
#include "coco/ir/graph/side_table.h"
#include "coco/ir/ops/integer.h"
#include "coco/ir/ops/internal/scales.h"

namespace coco::internal {
namespace {

using Names = std::vector<absl::string_view>;

// By name, and then those that are left, in order.
std::vector<std::optional<size_t>> match_names(const Names& ours, const Names& theirs) {
  absl::flat_hash_map<absl::string_view, size_t> places;
  for (size_t i = 0; i < theirs.size(); ++i) {
    if (!theirs[i].empty()) places.emplace(theirs[i], i);
  }
  std::vector<std::optional<size_t>> matches(ours.size());
  std::vector<bool> is_taken(theirs.size());
  for (size_t i = 0; i < ours.size(); ++i) {
    const auto place = places.find(ours[i]);
    if (place == places.end()) continue;
    matches[i] = place->second;
    is_taken[place->second] = true;
  }
  size_t next = 0;
  for (std::optional<size_t>& match : matches) {
    while (next < theirs.size() && is_taken[next]) ++next;
    if (!match && next < theirs.size()) match = next++;
  }
  return matches;
}

// Inputs with defaults are weights, unless there are no others.
std::vector<const Op*> ops_that_follow_inputs(const Graph& graph) {
  ValueMap<bool> follows(graph);
  bool has_inputs = false;
  for (const Value* input : graph.body()->arguments())
    has_inputs |= follows[input] = !graph.input_default(input->index());
  std::vector<const Op*> ops;
  for (const Op* op : graph.body()->ops()) {
    const auto operands = op->operands();
    const bool is_computed =
        op->num_blocks() > 0 || std::any_of(operands.begin(), operands.end(),
                                            [&](const Value* x) { return x && follows[x]; });
    if (has_inputs ? !is_computed : isa<Constant>(op)) continue;
    for (const Value* result : op->results()) follows[result] = true;
    ops.push_back(op);
  }
  return ops;
}

// A name that several values have maps to null.
absl::flat_hash_map<absl::string_view, const Value*> results_by_name(
    const std::vector<const Op*>& ops) {
  absl::flat_hash_map<absl::string_view, const Value*> values;
  for (const Op* op : ops) {
    for (const Value* result : op->results()) {
      if (result->name().empty()) continue;
      const auto [entry, is_new] = values.emplace(result->name(), result);
      if (!is_new) entry->second = nullptr;
    }
  }
  return values;
}

using PlaceKey = std::tuple<absl::string_view, int, int>;

PlaceKey key_of(const Location::Place& place) { return {place.name, place.line, place.column}; }

// The ops that came from each place, in order. A fused op came from several.
absl::flat_hash_map<PlaceKey, std::vector<const Op*>> ops_by_place(
    const std::vector<const Op*>& ops) {
  absl::flat_hash_map<PlaceKey, std::vector<const Op*>> found;
  for (const Op* op : ops) {
    for (const Location::Place& place : op->location().places()) found[key_of(place)].push_back(op);
  }
  return found;
}

// A fused op gives what the last of its places gave, unless fusing had to leave places out.
bool ends_at(const Op* op, const PlaceKey& place) {
  const absl::Span<const Location::Place> places = op->location().places();
  return places.size() < Location::kMaxPlaces && key_of(places.back()) == place;
}

TensorEncoding between_values(const Value* a, const Value* b) {
  TensorEncoding found = between(noted_layout(a), noted_layout(b));
  if (!kFloatTypes.contains(a->type().dtype()) || !kQuantizedTypes.contains(b->type().dtype()))
    return found;
  const QuantizationParams own = known_quantization(b).value_or(QuantizationParams());
  found.scale = own.scale;
  found.zero_point = own.zero_point;
  return found;
}

class Pairing {
 public:
  Pairing(const Graph& a, const Graph& b)
      : partners_(a),
        is_taken_(b),
        ours_(ops_that_follow_inputs(a)),
        theirs_(ops_that_follow_inputs(b)) {}

  void add(const ValuePair& pair) {
    if (!pair.a->producer() || !pair.b->producer() || partners_.contains(pair.a)) return;
    partners_[pair.a] = pair;
    is_taken_[pair.b] = true;
  }

  void add_by_name() {
    const auto theirs = results_by_name(theirs_);
    for (const auto& [name, value] : results_by_name(ours_)) {
      const auto namesake = theirs.find(name);
      if (value && namesake != theirs.end() && namesake->second)
        add_if_free(value, namesake->second);
    }
  }

  // A place may have run several times, as in a function that was inlined, or have become several
  // ops. If both graphs have as many, they pair in order, and otherwise only the last do.
  void add_by_location() {
    const auto ours = ops_by_place(ours_);
    const auto theirs = ops_by_place(theirs_);
    for (const Op* op : ours_) {
      if (!op->location().is_known()) continue;
      const PlaceKey place = key_of(op->location().places().back());
      const std::vector<const Op*>& here = ours.at(place);
      const auto there = theirs.find(place);
      if (op != here.back() || there == theirs.end()) continue;
      const size_t count = here.size() == there->second.size() ? here.size() : 1;
      for (size_t i = 0; i < count; ++i) {
        const Op* a = here.rbegin()[i];
        const Op* b = there->second.rbegin()[i];
        if (!ends_at(a, place) || !ends_at(b, place) || a->num_results() != b->num_results())
          continue;
        for (size_t j = 0; j < a->num_results(); ++j) add_if_free(a->result(j), b->result(j));
      }
    }
  }

  std::vector<ValuePair> in_order(const Graph& a) const {
    std::vector<ValuePair> pairs;
    for (const Op* op : a.body()->ops()) {
      for (const Value* result : op->results()) {
        if (const ValuePair* pair = partners_.find(result)) pairs.push_back(*pair);
      }
    }
    return pairs;
  }

 private:
  void add_if_free(const Value* a, const Value* b) {
    if (!is_taken_.contains(b)) add({a, b, between_values(a, b)});
  }

  ValueMap<ValuePair> partners_;
  ValueMap<bool> is_taken_;
  std::vector<const Op*> ours_;
  std::vector<const Op*> theirs_;
};

}  // namespace

std::vector<std::optional<size_t>> match_inputs(const Graph& a, const Graph& b) {
  const auto names_in = [](const Graph& graph) {
    Names names;
    for (const Value* input : graph.body()->arguments()) names.emplace_back(input->name());
    return names;
  };
  return match_names(names_in(a), names_in(b));
}

std::vector<std::optional<size_t>> match_outputs(const Graph& a, const Graph& b) {
  const auto names_in = [](const Graph& graph) {
    Names names;
    for (size_t i = 0; i < graph.num_outputs(); ++i) names.emplace_back(graph.output_name(i));
    return names;
  };
  return match_names(names_in(a), names_in(b));
}

TensorEncoding between(const Permutation& a, const Permutation& b) {
  if (a.rank() != b.rank() || a == b) return {};
  return {b.inverse().then(a).to_vector()};
}

TensorEncoding between_outputs(const Graph& a, size_t of_a, const Graph& b, size_t of_b) {
  return between(noted_output_layout(a, of_a), noted_output_layout(b, of_b));
}

std::vector<ValuePair> pair_values(const Graph& a, const Graph& b,
                                   absl::Span<const ValuePair> given) {
  Pairing pairing(a, b);
  for (const ValuePair& pair : given) pairing.add(pair);
  const std::vector<std::optional<size_t>> outputs = match_outputs(a, b);
  for (size_t i = 0; i < outputs.size(); ++i) {
    if (outputs[i])
      pairing.add({a.output(i), b.output(*outputs[i]), between_outputs(a, i, b, *outputs[i])});
  }
  pairing.add_by_name();
  pairing.add_by_location();
  return pairing.in_order(a);
}

}  // namespace coco::internal
