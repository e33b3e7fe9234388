#include "coco/ir/script/internal/compiling/batch.h"

#include <algorithm>
#include <string>

#include "absl/strings/match.h"
#include "absl/strings/str_split.h"
#include "absl/strings/strip.h"
#include "coco/core/internal/errors/call_trace.h"
#include "coco/core/internal/text/name_list.h"
#include "coco/core/internal/text/quoting.h"
#include "coco/core/located_status.h"
#include "coco/ir/ops/builtin_ops.h"
#include "coco/ir/text/internal/parsing/type_parser.h"

namespace coco::internal::script {
namespace {

// "Conv2D %12: ..." without the number, which means nothing in a script.
std::string without_value_number(absl::string_view message) {
  const size_t start = message.find(" %");
  const size_t end = message.find(": ");
  if (start == message.npos || end == message.npos || start != message.find(' '))
    return std::string(message);
  if (absl::StartsWith(message, "Call %")) return std::string(message.substr(end + 2));
  return absl::StrCat(message.substr(0, start), message.substr(end));
}

// An operator may stand for several ops, one of which turns out not to take the element type.
// `code` starts where that op was made.
std::string in_terms_of(absl::string_view code, std::string problem) {
  const auto is = [&](absl::string_view sign, absl::string_view start) {
    return absl::StartsWith(code, sign) && absl::StartsWith(problem, start);
  };
  if (is("/", "Floor: ")) return kIntegerDivision;
  if (is("//", "Mod: fmod")) return "script has no '//' for floats; write Floor(a / b)";
  if (is("%", "Mod: fmod")) return "script has no '%' for floats; write a - b * Floor(a / b)";
  return problem;
}

}  // namespace

Batch::Batch(const Source& source, CompilationUnit& unit, const Module* module,
             const Resolvers& resolvers, const ScriptOptions& options)
    : source_(source),
      unit_(unit),
      module_(module),
      resolvers_(resolvers),
      options_(options),
      builtin_ops_(options.ops ? OpSet() : builtin_ops()),
      tensor_makers_(options.max_constant_bytes) {}

absl::Status Batch::add(const Def& def) {
  if (def.takes_self && !module_) {
    return source_.error(def.offset, def.name,
                         " takes 'self', but the script is not defined in a module");
  }
  const auto [entry, is_new] = defs_.try_emplace(std::pair(def.name, def.takes_self), &def);
  if (!is_new) {
    return source_.add_note(source_.error(def.offset, def.name, " is already defined"),
                            entry->second->offset, "the first definition is here");
  }
  const bool is_taken =
      def.takes_self
          ? module_->type()->find_slot(def.name) ||
                unit_.find_function(QualifiedName(module_->type()->name(), def.name).str())
          : unit_.find_function(def.name) != nullptr;
  if (is_taken)
    return source_.error(def.offset, def.name, " is already defined in the ",
                         def.takes_self ? "module" : "unit");
  return absl::OkStatus();
}

const Def* Batch::find(absl::string_view name, bool takes_self) const {
  const auto found = defs_.find(std::pair(name, takes_self));
  return found == defs_.end() ? nullptr : found->second;
}

absl::StatusOr<Item> Batch::resolve(const Def& def, absl::string_view name,
                                    absl::FunctionRef<std::vector<std::string>()> locals) const {
  if (const Def* other = find(name, /*takes_self=*/false); other && other->is_template())
    return Item{other};
  if (auto function = unit_.find_function(name); function && !function->is_method())
    return Item{std::move(function)};

  std::optional<Resolved> resolved;
  if (!resolvers_.by_definition.empty()) {
    const auto own = resolvers_.by_definition.find(std::string(def.name));
    if (own != resolvers_.by_definition.end() && own->second) resolved = own->second(name);
  }
  if (!resolved && resolvers_.shared) resolved = resolvers_.shared(name);
  if (resolved) {
    if (const auto* value = std::get_if<StackValue>(&*resolved)) return from_stack_value(*value);
    const auto& function = *std::get_if<std::shared_ptr<Function>>(&*resolved);
    if (function) return Item{function};
  }

  if (std::optional<Item> item = find_op_or_domain(std::string(name))) return *std::move(item);
  if (const auto maker = find_name(enum_names(TensorMaker()), name))
    return Item{static_cast<TensorMaker>(*maker)};
  if (find_dtype(name)) return Item{std::string(name)};
  if (const auto builtin = find_name(enum_names(Builtin()), name))
    return Item{static_cast<Builtin>(*builtin)};

  if (name == "self") return error("unknown name 'self'; ", def.name, " does not take it");
  if (module_ && (find(name, /*takes_self=*/true) || module_->type()->find_slot(name) ||
                  module_->method(name).ok())) {
    return error("unknown name '", name, "'; did you mean 'self.", name, "'?");
  }
  std::vector<std::string> names = locals();
  for (const auto& function : unit_.functions()) names.push_back(function->qualname().str());
  const size_t in_order = names.size();
  for (const auto& [key, other] : defs_) {
    if (!other->takes_self) names.emplace_back(other->name);
  }
  std::sort(names.begin() + in_order, names.end());
  for (const auto& list :
       {op_names(), split_names(enum_names(TensorMaker())), split_names(enum_names(Builtin()))}) {
    names.insert(names.end(), list.begin(), list.end());
  }
  return error("unknown name '", name, "'", did_you_mean(name, names));
}

std::optional<Item> Batch::find_op_or_domain(const std::string& name) const {
  if (const OpKind* kind = ops().find(name)) return Item{kind};
  const std::string prefix = name + '.';
  const auto is_inside = [&](const OpKind* kind) { return absl::StartsWith(kind->name, prefix); };
  if (std::any_of(ops().kinds().begin(), ops().kinds().end(), is_inside)) return Item{Domain{name}};
  return std::nullopt;
}

std::vector<std::string> Batch::op_names() const {
  std::vector<std::string> names;
  for (const OpKind* kind : ops().kinds()) names.emplace_back(kind->short_name());
  return names;
}

absl::StatusOr<Item> Batch::member(const Item& owner, absl::string_view name) const {
  if (const auto* domain = owner.get<Domain>()) {
    const std::string full = absl::StrCat(domain->name, ".", name);
    if (std::optional<Item> item = find_op_or_domain(full)) return *std::move(item);
    return error("unknown op '", full, "'",
                 did_you_mean(absl::StripPrefix(full, "coco."), op_names()));
  }
  const auto* inside = owner.get<ModulePath>();
  if (owner.group()) {
    return error("script has no '.", name,
                 "' here; a list in a variable has append and extend, as statements");
  }
  if (!inside) {
    const bool asks_size = name == "size" || name == "ndim" || name == "dim";
    return error(owner.describe(), " has no member '", name, "'; ",
                 asks_size ? "a tensor has only .shape" : "ops are called as Op(x)");
  }

  COCO_ASSIGN_OR_RETURN(const Module holder,
                        inside->path.empty() ? *module_ : module_->submodule(inside->path));
  std::string path = QualifiedName(inside->path, name).str();
  if (const auto slot = holder.type()->find_slot(name);
      slot && slot->role != ClassType::Role::kAttribute) {
    if (slot->role == ClassType::Role::kModule) return Item{ModulePath{std::move(path)}};
    return Item{std::move(path)};
  }
  if (const Def* def = find(path, /*takes_self=*/true); def && def->is_template()) return Item{def};
  if (holder.method(name).ok()) return Item{MethodPath{std::move(path)}};

  std::vector<std::string> names;
  for (ClassType::Slot& slot : holder.type()->slots()) names.push_back(std::move(slot.name));
  for (const Method& method : holder.methods()) names.emplace_back(method.name());
  return error(holder.type()->name().str(), " has no parameter, submodule or method '", name, "'",
               did_you_mean(name, names));
}

absl::StatusOr<Item> Batch::submodules(const ModulePath& owner) const {
  COCO_ASSIGN_OR_RETURN(const Module holder,
                        owner.path.empty() ? *module_ : module_->submodule(owner.path));
  std::vector<Item> items;
  for (const ClassType::Slot& slot : holder.type()->slots()) {
    if (slot.role == ClassType::Role::kModule)
      items.push_back({ModulePath{QualifiedName(owner.path, slot.name).str()}});
  }
  if (items.empty()) return error(holder.type()->name().str(), " has no submodules");
  return Group::make(std::move(items), /*is_list=*/false);
}

Location Batch::location(size_t offset) {
  located_offsets_.push_back(offset);
  return source_.location(offset);
}

std::optional<size_t> Batch::offset_of(const Location& location) const {
  for (const size_t offset : located_offsets_) {
    if (source_.location(offset) == location) return offset;
  }
  return std::nullopt;
}

absl::Status Batch::restyle(const absl::Status& status, size_t offset) const {
  const std::vector<absl::string_view> lines = absl::StrSplit(status.message(), '\n');
  const Location where = location_of(status);
  absl::string_view problem = lines[0];
  const std::optional<size_t> own = offset_of(where);
  const bool is_ours = own && absl::ConsumePrefix(&problem, where.to_string() + ": ");
  absl::Status styled =
      is_ours ? source_.error(*own, in_terms_of(absl::string_view(source_.text()).substr(*own),
                                                without_value_number(problem)))
              : source_.error(offset, problem);
  bool reached_offset = !is_ours || own == offset;

  // A call in this source gets an excerpt in place of its line.
  const std::vector<Location> callers = callers_of(status);
  auto caller = callers.begin();
  for (const absl::string_view line : absl::MakeSpan(lines).subspan(1)) {
    const bool is_call = caller != callers.end() && line == "  called from " + caller->to_string();
    const std::optional<size_t> site = is_call ? offset_of(*caller++) : std::nullopt;
    reached_offset |= site == offset;
    styled = site ? source_.add_note(styled, *site, "called from here")
                  : with_message(styled, absl::StrCat(styled.message(), "\n", line));
  }
  if (!reached_offset) styled = source_.add_note(styled, offset, "called from here");
  return with_location(with_message(status, styled.message()), location_of(styled));
}

}  // namespace coco::internal::script
