#include "coco/ir/cpu/cpu.h"

#include "coco/ir/cpu/internal/integers/integer_kernels.h"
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

template <class T>
absl::Status integer_kernel(KernelContext& context) {
  const auto& [float_op, scaling] = context.attributes<T>();
  return internal::integer_kernel(context,
                                  {AnyAttributes::of<typename T::FloatOp>(float_op), scaling});
}

template <class... Types>
void add_integer_kernels(Backend& table, internal::OpList<Types...> /*list*/) {
  (table.add<Types>(integer_kernel<Types>), ...);
}

}  // namespace

Backend backend() {
  Backend table = backend_of(internal::ComputedOps());
  add_integer_kernels(table, internal::IntegerOps());
  return table;
}

}  // namespace coco::cpu
