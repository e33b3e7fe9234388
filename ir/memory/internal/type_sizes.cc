#include "coco/ir/memory/internal/type_sizes.h"

#include <algorithm>
#include <set>

#include "absl/strings/str_join.h"
#include "coco/core/status.h"
#include "coco/ir/graph/describe.h"

namespace coco::memory {
namespace {

std::string why_not_known(const Value* value, const Type& type) {
  if (!type.is_tensor() || type.dtype() == DType::kString || type.dtype() == DType::kUnknown)
    return "only tensors of numbers can be planned, so try `coco opt` first";
  std::set<std::string> flags;
  type.substitute([&](absl::string_view symbol) {
    flags.insert(absl::StrCat("--dim ", symbol, "=SIZE"));
    return Dim();
  });
  if (!flags.empty())
    return absl::StrCat("fix it with ", absl::StrJoin(flags, " "), " (in C++, bind_symbols)");
  if (value->argument_of() && !value->argument_of()->parent())
    return absl::StrCat("fix it with --input-shape ", value->name(),
                        "=SIZES (in C++, set_input_shape)");
  return "it depends on the data, or on constants that have not been folded";
}

}  // namespace

Type TypeSizes::type_of(const Value* value) const {
  if (value->type().is_static()) return value->type();
  return value->type().substitute([&](absl::string_view symbol) {
    const auto size = defaults_.find(std::string(symbol));
    return size == defaults_.end() ? Dim::symbol(symbol) : Dim(size->second);
  });
}

absl::StatusOr<int64_t> TypeSizes::bytes_of(const Value* value) const {
  constexpr int64_t kMostBytes = int64_t{1} << 56;
  const Type type = type_of(value);
  const Dim bytes = type.byte_size();
  if (bytes.is_static() && bytes.value() >= 0 && bytes.value() < kMostBytes) return bytes.value();
  const absl::Status problem =
      type.is_static() && bit_width(type.dtype()) > 0
          ? error(describe(value), " is ", type.to_string(), ", expected under 2^56 bytes")
          : error(describe(value), " is ", type.to_string(),
                  ", whose size is not known: ", why_not_known(value, type));
  return value->producer() ? error_at(value->producer(), problem) : problem;
}

bool TypeSizes::are_congruent(const Value* a, const Value* b) const {
  return bit_width(a->type().dtype()) == bit_width(b->type().dtype()) &&
         type_of(a).num_elements() == type_of(b).num_elements();
}

absl::Status check_input_sizes(const Graph& graph) {
  const TypeSizes sizes(graph);
  for (const Value* input : graph.body()->arguments()) {
    if (input->type().is_tensor() && !input->type().is_static())
      COCO_RETURN_IF_ERROR(sizes.bytes_of(input).status());
  }
  return absl::OkStatus();
}

void check_rules(const MemoryRules& rules) {
  COCO_CHECK(rules.alignment > 0 && (rules.alignment & (rules.alignment - 1)) == 0, "MemoryRules",
             "the alignment is no power of two");
}

int64_t alignment_of(const Value* value, const MemoryRules& rules) {
  return std::max<int64_t>(rules.alignment, bit_width(value->type().dtype()) / 8);
}

}  // namespace coco::memory
