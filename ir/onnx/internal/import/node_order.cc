#include "coco/ir/onnx/internal/import/node_order.h"

#include <algorithm>
#include <cstdint>
#include <utility>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "coco/core/internal/text/quoting.h"
#include "coco/core/status.h"

namespace coco::internal::onnx {
namespace {

constexpr size_t kNoNode = ~size_t{0};

class Sorter {
 public:
  explicit Sorter(GraphOutline& graph) : graph_(graph), states_(graph.nodes.size(), kWaiting) {}

  absl::Status run() {
    COCO_RETURN_IF_ERROR(find_producers());
    for (size_t i = 0; i < graph_.nodes.size(); ++i) COCO_RETURN_IF_ERROR(place(i));
    for (const ValueOutline& output : graph_.outputs) producer_of(output.name);
    if (std::is_sorted(order_.begin(), order_.end())) return absl::OkStatus();
    std::vector<NodeOutline> sorted;
    sorted.reserve(order_.size());
    for (const size_t index : order_) sorted.push_back(std::move(graph_.nodes[index]));
    graph_.nodes = std::move(sorted);
    return absl::OkStatus();
  }

 private:
  enum State : uint8_t { kWaiting, kOpen, kPlaced };

  absl::Status find_producers() {
    producers_.reserve(graph_.nodes.size() + graph_.initializers.size());
    // Of those with one name, ONNX Runtime keeps the last.
    std::vector<InitializerOutline>& tensors = graph_.initializers;
    auto kept = tensors.rbegin();
    for (auto tensor = tensors.rbegin(); tensor != tensors.rend(); ++tensor) {
      if (producers_.emplace(tensor->name, kNoNode).second) {
        *kept++ = *tensor;
      } else {
        graph_.repeated_initializers.push_back(tensor->name);
      }
    }
    tensors.erase(tensors.begin(), kept.base());
    for (const ValueOutline& input : graph_.inputs) producers_.emplace(input.name, kNoNode);
    for (size_t i = 0; i < graph_.nodes.size(); ++i) {
      for (const absl::string_view name : graph_.nodes[i].outputs) {
        if (name.empty() || producers_.emplace(name, i).second) continue;
        return error(graph_.nodes[i].describe(), ": ", quote(name), " is defined twice");
      }
    }
    return absl::OkStatus();
  }

  size_t producer_of(absl::string_view name) {
    const auto [entry, is_new] = producers_.emplace(name, kNoNode);
    if (is_new && !name.empty()) graph_.captures.push_back(name);
    if (entry->second != kNoNode) {
      NodeOutline& producer = graph_.nodes[entry->second];
      producer.has_read_extras |= producer.outputs[0] != name;
    }
    return entry->second;
  }

  absl::Status need(const NodeOutline& node, absl::string_view name) {
    const size_t producer = producer_of(name);
    if (producer == kNoNode || states_[producer] == kPlaced) return absl::OkStatus();
    if (states_[producer] == kOpen)
      return error(node.describe(), ": it reads ", quote(name), ", which depends on it in a cycle");
    stack_.push_back(producer);
    return absl::OkStatus();
  }

  // A search in depth, where a node is open while those that it needs are above it on the stack.
  absl::Status place(size_t first) {
    for (stack_.push_back(first); !stack_.empty();) {
      const size_t index = stack_.back();
      if (states_[index] != kWaiting) {
        if (std::exchange(states_[index], kPlaced) == kOpen) order_.push_back(index);
        stack_.pop_back();
        continue;
      }
      states_[index] = kOpen;
      const NodeOutline& node = graph_.nodes[index];
      for (const absl::string_view name : node.inputs) COCO_RETURN_IF_ERROR(need(node, name));
      for (const AttributeOutline& attribute : node.attributes) {
        for (const GraphOutline& nested : attribute.graphs) {
          for (const absl::string_view name : nested.captures)
            COCO_RETURN_IF_ERROR(need(node, name));
        }
      }
    }
    return absl::OkStatus();
  }

  GraphOutline& graph_;
  absl::flat_hash_map<absl::string_view, size_t> producers_;
  std::vector<State> states_;
  std::vector<size_t> stack_;
  std::vector<size_t> order_;
};

}  // namespace

absl::Status sort_nodes(GraphOutline& graph) { return Sorter(graph).run(); }

}  // namespace coco::internal::onnx
