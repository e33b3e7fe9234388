#include "coco/ir/command/dims.h"

#include <cstdint>

#include "absl/strings/numbers.h"
#include "coco/core/text.h"
#include "coco/ir/graph/symbols.h"

namespace coco::internal {

absl::StatusOr<std::map<std::string, Dim>> given_dims(Invocation& invocation) {
  std::map<std::string, Dim> sizes;
  for (const std::string& binding : invocation.values("dim")) {
    const size_t equals = binding.rfind('=');
    int64_t size = 0;
    if (equals == std::string::npos || !absl::SimpleAtoi(binding.substr(equals + 1), &size) ||
        size < 0) {
      return invocation.misuse("--dim is ", quote(binding),
                               ", expected a name and a size, as in N=8");
    }
    sizes[binding.substr(0, equals)] = size;
  }
  return sizes;
}

absl::Status bind_dims(Invocation& invocation, Graph& graph) {
  COCO_ASSIGN_OR_RETURN(const auto sizes, given_dims(invocation));
  return sizes.empty() ? absl::OkStatus() : bind_symbols(graph, sizes);
}

}  // namespace coco::internal
