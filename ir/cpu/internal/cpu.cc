#include "coco/ir/cpu/cpu.h"

#include "coco/ir/ops/internal/op_families.h"

namespace coco::cpu {
namespace {

template <class... Types>
Backend backend_of(internal::OpList<Types...> /*list*/) {
  struct Row {
    const OpKind& kind;
    absl::Status (*kernel)(KernelContext&);
  };
  Backend table;
  for (const Row& row : {Row{kind_of<Types>(), internal::cpu_kernel<Types>}...}) {
    table.add(row.kind, row.kernel);
  }
  return table;
}

}  // namespace

Backend backend() { return backend_of(internal::ComputedOps()); }

}  // namespace coco::cpu
