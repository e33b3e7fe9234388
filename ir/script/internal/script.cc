#include "coco/ir/script/script.h"

#include <algorithm>
#include <utility>
#include <vector>

#include "coco/ir/script/internal/compiling/call_order.h"
#include "coco/ir/script/internal/evaluating/definition.h"

namespace coco {
namespace {

using internal::script::Batch;
using internal::script::CallOrder;
using internal::script::Def;

absl::Status define_in(CompilationUnit& unit, const Module* module, absl::string_view text,
                       const Resolvers& resolvers, const ScriptOptions& options) {
  COCO_ASSIGN_OR_RETURN(const auto source,
                        internal::Source::create(options.file_name, std::string(text)));
  COCO_ASSIGN_OR_RETURN(const std::vector<Def> defs, internal::script::parse(source));
  Batch batch(source, unit, module, resolvers, options);
  for (const Def& def : defs) COCO_RETURN_IF_ERROR(batch.add(def));
  COCO_ASSIGN_OR_RETURN(const CallOrder calls, CallOrder::of(batch, defs));

  // Every creator runs, or is withdrawn, before the unit's define() returns.
  struct Progress {
    Batch& batch;
    const std::vector<Def>& defs;
    size_t last_started;
    absl::Status first_error;
  } progress{batch, defs, 0, absl::OkStatus()};

  // Free functions cannot name methods, so defining them first keeps callees first.
  std::vector<Declaration> functions;
  std::vector<Declaration> methods;
  const size_t num_methods =
      std::count_if(defs.begin(), defs.end(), [](const Def& def) { return def.takes_self; });
  functions.reserve(defs.size() - num_methods);
  methods.reserve(num_methods);
  for (const size_t index : calls.order()) {
    const Def& def = defs[index];
    if (def.is_template()) continue;
    Declaration& declaration = (def.takes_self ? methods : functions).emplace_back();
    declaration.name = std::string(def.name);
    declaration.doc_string = def.doc_string;
    declaration.location = batch.location(def.offset);
    COCO_ASSIGN_OR_RETURN(declaration.schema, schema_of(batch, def));
    if (const absl::Status valid = declaration.schema->validate(); !valid.ok()) {
      return source.error(def.offset, valid.message());
    }
    declaration.creator = [&progress, index](FunctionBuilder& builder) {
      progress.last_started = index;
      absl::Status status = emit_body(progress.batch, progress.defs[index], builder);
      progress.first_error.Update(status);
      return status;
    };
  }

  absl::Status status = module ? module->define(std::move(methods), std::move(functions))
                               : unit.define(std::move(functions));
  if (status.ok()) return status;
  const size_t culprit = progress.last_started;
  return calls.with_callers(progress.first_error.ok() ? batch.restyle(status, defs[culprit].offset)
                                                      : progress.first_error,
                            culprit);
}

}  // namespace

absl::Status define(CompilationUnit& unit, absl::string_view source, const Resolvers& resolvers,
                    const ScriptOptions& options) {
  return define_in(unit, nullptr, source, resolvers, options);
}

absl::Status define(const Module& module, absl::string_view source, const Resolvers& resolvers,
                    const ScriptOptions& options) {
  return define_in(module.unit(), &module, source, resolvers, options);
}

}  // namespace coco
