#include "coco/ir/graph/any_attributes.h"

#include <algorithm>
#include <vector>

#include "coco/core/internal/text/name_list.h"
#include "coco/core/internal/text/quoting.h"

namespace coco {

absl::StatusOr<AnyAttributes> AnyAttributes::from_list(const OpKind& kind,
                                                       const NamedAttributes& values) {
  internal::AttributeRecord* record = kind.mechanics.new_attributes();
  AnyAttributes result(record);
  std::vector<bool> is_set(internal::count_names(kind.attributes));
  for (const auto& [name, value] : values) {
    const std::optional<size_t> index = internal::find_name(kind.attributes, name);
    if (!index) {
      return error(kind.short_name(), " has no attribute '", internal::quote_if_needed(name), "'",
                   internal::did_you_mean(name, internal::split_names(kind.attributes)));
    }
    const internal::AnyField field = record->field(record->address(), *index);
    const absl::Status status =
        is_set[*index] ? error("is given twice") : field.functions->set(value, field.address);
    if (!status.ok()) {
      return error("attribute '", name, "' of ", kind.short_name(), " ", status.message());
    }
    is_set[*index] = true;
  }
  return result;
}

std::optional<Attribute> AnyAttributes::find(absl::string_view name) const {
  const std::optional<size_t> index = internal::find_name(kind().attributes, name);
  if (!index) return std::nullopt;
  const internal::AnyField field = record_->field(record_->address(), *index);
  return field.functions->get(field.address);
}

absl::StatusOr<AnyAttributes> AnyAttributes::with(const NamedAttributes& changes) const {
  NamedAttributes all = changes;
  for (auto& kept : list()) {
    const auto is_namesake = [&](const auto& change) { return change.first == kept.first; };
    if (std::none_of(changes.begin(), changes.end(), is_namesake)) all.push_back(std::move(kept));
  }
  return from_list(kind(), all);
}

NamedAttributes AnyAttributes::list_unless_as_in(const void* other) const {
  absl::string_view names = kind().attributes;
  NamedAttributes named(internal::count_names(kind().attributes));
  auto next = named.begin();
  for (size_t i = 0; i < named.size(); ++i) {
    const absl::string_view name = internal::pop_name(names);
    const auto [functions, address] = record_->field(record_->address(), i);
    if (other && functions->same(address, record_->field(other, i).address)) continue;
    next->first.assign(name.data(), name.size());
    (next++)->second = functions->get(address);
  }
  named.erase(next, named.end());
  return named;
}

NamedAttributes AnyAttributes::list() const { return list_unless_as_in(nullptr); }

NamedAttributes AnyAttributes::list_changed() const {
  if (*kind().attributes == '\0') return {};
  return list_unless_as_in(AnyAttributes(kind()).record_->address());
}

bool AnyAttributes::operator==(const AnyAttributes& other) const {
  return record_.get() == other.record_.get() ||
         (kind() == other.kind() && record_->equals(other.record_->address()));
}

}  // namespace coco
