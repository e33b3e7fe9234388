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
    const absl::Status status =
        is_set[*index] ? error("is given twice") : record->set(*index, value);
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
  return std::move(record_->list()[*index]);
}

absl::StatusOr<AnyAttributes> AnyAttributes::with(const NamedAttributes& changes) const {
  NamedAttributes all = changes;
  for (auto& kept : list()) {
    const auto is_namesake = [&](const auto& change) { return change.first == kept.first; };
    if (std::none_of(changes.begin(), changes.end(), is_namesake)) all.push_back(std::move(kept));
  }
  return from_list(kind(), all);
}

NamedAttributes AnyAttributes::list() const {
  NamedAttributes named;
  for (Attribute& value : record().list()) {
    named.emplace_back(internal::name_at(kind().attributes, named.size()), std::move(value));
  }
  return named;
}

NamedAttributes AnyAttributes::list_changed() const {
  NamedAttributes all = list();
  const Attribute::List defaults = AnyAttributes(kind()).record_->list();
  NamedAttributes changed;
  for (size_t i = 0; i < all.size(); ++i) {
    if (all[i].second != defaults[i]) changed.push_back(std::move(all[i]));
  }
  return changed;
}

bool AnyAttributes::operator==(const AnyAttributes& other) const {
  return record_.get() == other.record_.get() ||
         (kind() == other.kind() && record_->equals(other.record_->address()));
}

}  // namespace coco
