#include "coco/ir/graph/default_sizes.h"

#include <utility>

#include "absl/strings/match.h"
#include "absl/strings/numbers.h"
#include "absl/strings/strip.h"
#include "coco/ir/graph/symbols.h"

namespace coco {
namespace {

constexpr char kDefaultSizePrefix[] = "coco.default_size.";

}  // namespace

std::map<std::string, int64_t> default_sizes(const Graph& graph) {
  std::map<std::string, int64_t> sizes;
  for (const auto& [key, value] : graph.metadata()) {
    absl::string_view symbol = key;
    int64_t size = 0;
    if (absl::ConsumePrefix(&symbol, kDefaultSizePrefix) && absl::SimpleAtoi(value, &size) &&
        size >= 0)
      sizes.emplace(symbol, size);
  }
  return sizes;
}

void set_default_sizes(Graph& graph, const std::map<std::string, int64_t>& sizes) {
  Metadata metadata;
  for (const auto& entry : graph.metadata()) {
    if (!absl::StartsWith(entry.first, kDefaultSizePrefix)) metadata.push_back(entry);
  }
  for (const auto& [symbol, size] : sizes)
    metadata.emplace_back(kDefaultSizePrefix + symbol, absl::StrCat(size));
  graph.set_metadata(std::move(metadata));
}

absl::StatusOr<bool> bind_default_sizes(Graph& graph) {
  const std::map<std::string, int64_t> defaults = default_sizes(graph);
  if (defaults.empty()) return false;
  std::map<std::string, Dim> sizes;
  const auto add_symbols = [&](const Value* value) {
    value->type().substitute([&](absl::string_view symbol) {
      if (const auto found = defaults.find(std::string(symbol)); found != defaults.end())
        sizes.insert(*found);
      return Dim();
    });
  };
  for (const Value* input : graph.body()->arguments()) add_symbols(input);
  walk(graph.body(), [&](const Op* op) {
    for (const Value* result : op->results()) add_symbols(result);
  });
  if (sizes.empty()) return false;
  COCO_RETURN_IF_ERROR(bind_symbols(graph, sizes));
  return true;
}

}  // namespace coco
