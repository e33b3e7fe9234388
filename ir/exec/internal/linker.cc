#include "coco/ir/exec/internal/linker.h"

#include <string>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "coco/ir/ops/inliner.h"

namespace coco::internal {

absl::StatusOr<std::shared_ptr<const Code>> compile_with_callees(const Graph& graph,
                                                                 const Backend& backend,
                                                                 const SymbolTable* symbols) {
  if (!symbols) return Code::compile(graph, backend);
  absl::flat_hash_map<std::string, std::shared_ptr<const Code>> compiled;
  const CompileOptions options{[&](const std::string& name) -> absl::StatusOr<Callee> {
    if (!compiled[name]) return error(name, " calls itself");
    return Callee{compiled[name], nullptr};
  }};

  // The chain of callers, on the heap, since it may be long.
  struct Caller {
    std::string name;
    std::shared_ptr<const Graph> graph;
    std::vector<const Call*> calls_left;
  };
  std::vector<Caller> path = {{"", nullptr, calls_in(graph)}};
  while (true) {
    Caller& top = path.back();
    if (top.calls_left.empty()) {
      if (!top.graph) return Code::compile(graph, backend, options);
      COCO_ASSIGN_OR_RETURN(auto code, Code::compile(*top.graph, backend, options));
      compiled[top.name] = std::move(code);
      path.pop_back();
      continue;
    }
    const std::string& name = top.calls_left.back()->attributes().callee;
    top.calls_left.pop_back();
    if (!compiled.try_emplace(name).second) continue;
    COCO_ASSIGN_OR_RETURN(const std::shared_ptr<const Graph> callee, symbols->graph_of(name));
    if (!callee) return absl::UnimplementedError(name + " is written in C++, and has no graph");
    path.push_back({name, callee, calls_in(*callee)});
  }
}

}  // namespace coco::internal
