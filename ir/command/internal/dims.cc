#include "coco/ir/command/internal/dims.h"

#include <algorithm>
#include <cstdint>
#include <optional>
#include <set>
#include <utility>
#include <vector>

#include "absl/strings/numbers.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_split.h"
#include "coco/core/internal/text/quoting.h"
#include "coco/ir/command/entry_point.h"
#include "coco/ir/graph/describe.h"
#include "coco/ir/graph/internal/inference/refinement.h"
#include "coco/ir/graph/known_values.h"
#include "coco/ir/graph/symbols.h"
#include "coco/ir/graph/verifier.h"
#include "coco/ir/ops/quantization_notes.h"

namespace coco::internal {
namespace {

// Binds symbols like bind_symbols, and replaces each If that the sizes decide by its branch, since
// the other need not suit them. On failure the graph is fit only to be thrown away.
class PruningBinder {
 public:
  explicit PruningBinder(const std::map<std::string, Dim>& sizes) : sizes_(sizes) {}

  absl::Status run(Graph& graph) {
    substitute(graph.body());
    for (const auto& [name, size] : sizes_) {
      if (symbols_.count(name) != 0) continue;
      return error("there is no symbol ", name, ", expected one of [",
                   absl::StrJoin(symbols_, ", "), "]");
    }
    COCO_RETURN_IF_ERROR(infer(graph.body()));
    return verify(graph);
  }

 private:
  void substitute(Block* block) {
    const auto size_of = [&](absl::string_view name) {
      const auto bound = sizes_.find(*symbols_.emplace(name).first);
      return bound == sizes_.end() ? Dim::symbol(name) : bound->second;
    };
    for (Value* value : block->arguments()) value->set_type(value->type().substitute(size_of));
    for (Op* op : block->ops()) {
      for (Block* inner : op->blocks()) substitute(inner);
      for (Value* value : op->results()) value->set_type(value->type().substitute(size_of));
    }
  }

  absl::Status infer(Block* block) {
    for (Op* op = block->front(); op;) {
      if (const auto taken = isa<If>(op) ? known_condition(op, 0) : std::nullopt) {
        op = replace_by_block(op, op->block(*taken ? If::kThen : If::kElse));
        continue;
      }
      for (Block* inner : op->blocks()) COCO_RETURN_IF_ERROR(infer(inner));
      if (const absl::Status status = refine_types(op, cache_); !status.ok())
        return error_at(op, status);
      op = op->next();
    }
    return absl::OkStatus();
  }

  // Returns the op that then stands there, if any.
  static Op* replace_by_block(Op* op, Block* block) {
    while (Op* last = block->back()) op->parent()->move_after(op, last);
    for (Value* result : op->results())
      replace_keeping_quantization(result, block->output(result->index()));
    Op* next = op->next();
    op->manager().erase(op);
    return next;
  }

  const std::map<std::string, Dim>& sizes_;
  std::set<std::string> symbols_;
  SignatureCache cache_;
};

// "NAME=1,3,48" as the name and the sizes.
std::optional<std::pair<std::string, Shape>> parse_sizes(const std::string& text) {
  const size_t equals = text.rfind('=');
  if (equals == std::string::npos) return std::nullopt;
  Shape sizes;
  const std::string list = text.substr(equals + 1);
  if (list.empty()) return std::pair(text.substr(0, equals), sizes);
  for (const absl::string_view item : absl::StrSplit(list, ',')) {
    int64_t size = 0;
    if (!absl::SimpleAtoi(item, &size) || size < 0) return std::nullopt;
    sizes.push_back(size);
  }
  return std::pair(text.substr(0, equals), sizes);
}

absl::Status add_input_shape(const std::string& name, const Shape& shape, size_t index,
                             const Type& declared, GivenSizes& given) {
  if (declared.is_known() && !declared.is_tensor())
    return error("input ", quote(name), " is ", declared.to_string(), ", expected a tensor");
  // A model may have built a fixed size into anything, so that one cannot be changed.
  const Type fixed = declared.substitute([](absl::string_view /*symbol*/) { return Dim(); });
  if (!agree(fixed, Type(declared.dtype(), shape)))
    return error("input ", quote(name), " is ", declared.to_string(), ", but --input-shape gives ",
                 to_string(shape));
  for (size_t axis = 0; declared.has_rank() && axis < shape.size(); ++axis) {
    const auto symbol = declared.shape()[axis].symbol_name();
    if (!symbol) continue;
    const Dim& size = given.symbols.emplace(*symbol, shape[axis]).first->second;
    if (size != shape[axis])
      return error("the size ", quote(*symbol), " is given as both ", size.to_string(), " and ",
                   shape[axis].to_string());
  }
  return (given.inputs[index] = Type(declared.dtype(), shape)).validate();
}

}  // namespace

absl::StatusOr<GivenSizes> given_sizes(Invocation& invocation, absl::Span<const std::string> names,
                                       absl::Span<const Type> types) {
  GivenSizes given;
  for (const std::string& text : invocation.values("dim")) {
    const auto parsed = parse_sizes(text);
    if (!parsed || parsed->second.size() != 1)
      return invocation.misuse("--dim is ", quote(text), ", expected a name and a size, as in N=8");
    given.symbols[parsed->first] = parsed->second[0];
  }
  for (const std::string& text : invocation.values("input-shape")) {
    const auto parsed = parse_sizes(text);
    if (!parsed)
      return invocation.misuse("--input-shape is ", quote(text),
                               ", expected a name and sizes, as in x=1,3,48,192");
    const auto& [name, shape] = *parsed;
    const size_t index = std::find(names.begin(), names.end(), name) - names.begin();
    if (index == names.size())
      return error("there is no input ", quote(name),
                   did_you_mean(name, std::vector(names.begin(), names.end())));
    COCO_RETURN_IF_ERROR(add_input_shape(name, shape, index, types[index], given));
  }
  return given;
}

}  // namespace coco::internal

absl::Status coco::apply_shape_flags(Invocation& invocation, Graph& graph) {
  if (!invocation.has("dim") && !invocation.has("input-shape")) return absl::OkStatus();
  std::vector<std::string> names;
  std::vector<Type> types;
  for (const Value* input : graph.body()->arguments()) {
    names.emplace_back(input->name());
    types.push_back(input->type());
  }
  COCO_ASSIGN_OR_RETURN(const internal::GivenSizes given,
                        internal::given_sizes(invocation, names, types));
  for (const auto& [index, type] : given.inputs) {
    // Symbols stay until they are bound below, here and wherever else they stand.
    Shape shape = type.shape();
    for (size_t axis = 0; types[index].has_rank() && axis < shape.size(); ++axis) {
      if (types[index].shape()[axis].symbol_name()) shape[axis] = types[index].shape()[axis];
    }
    graph.input(index)->set_type(Type(type.dtype(), shape));
  }
  absl::Status status = bind_symbols(graph, given.symbols);
  bool has_if = false;
  walk(graph.body(), [&](const Op* op) { has_if |= isa<If>(op); });
  return status.ok() || !has_if ? status : internal::PruningBinder(given.symbols).run(graph);
}
