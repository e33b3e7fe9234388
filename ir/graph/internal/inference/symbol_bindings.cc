#include "coco/ir/graph/internal/inference/symbol_bindings.h"

#include <algorithm>

#include "coco/core/status.h"
#include "coco/ir/graph/type_context.h"

namespace coco::internal {

absl::Status Bindings::bind(const Type& declared, const Type& actual) {
  const size_t bound_before = bound_.size();
  if (matches(declared, actual)) return absl::OkStatus();

  for (size_t place = bound_before; index_ && place < bound_.size(); ++place)
    index_->erase(bound_[place].first);
  bound_.resize(bound_before);
  std::string where;
  for (const auto& [symbol, size] : bound_) {
    absl::StrAppend(&where, where.empty() ? " where " : " and ", Dim::symbol(symbol).to_string(),
                    " is ", size.to_string());
  }
  return error("is ", actual.to_string(), ", expected ", declared.to_string(),
               declared.has_rank() && !declared.is_static() ? where : "");
}

bool Bindings::matches(const Type& declared, const Type& actual) {
  if (!declared.has_rank() || !actual.has_rank()) {
    // A value may stand for an optional that holds it.
    if (declared.kind() == Type::Kind::kOptional && actual.kind() != Type::Kind::kOptional) {
      return matches(declared.element(), actual);
    }
    const bool both_hold =
        declared.kind() == actual.kind() &&
        (declared.kind() == Type::Kind::kSequence || declared.kind() == Type::Kind::kOptional);
    // Nothing is bound through a sequence, whose elements may differ in size.
    return agree(both_hold ? Bindings().apply(declared) : declared, actual);
  }
  const bool knows_dtypes =
      declared.dtype() != DType::kUnknown && actual.dtype() != DType::kUnknown;
  if (declared.rank() != actual.rank() || (knows_dtypes && declared.dtype() != actual.dtype())) {
    return false;
  }
  for (size_t axis = 0; axis < declared.rank(); ++axis) {
    const Dim& wanted = declared.shape()[axis];
    const Dim& found = actual.shape()[axis];
    if (wanted.is_static()) {
      if (wanted != found && never_equal(wanted, found)) return false;
    } else if (const auto symbol = wanted.symbol_name()) {
      const size_t place = find(*symbol);
      if (place == bound_.size()) {
        add(*symbol, found);
      } else if (std::optional<Dim> shared = unify(bound_[place].second, found)) {
        bound_[place].second = *std::move(shared);
      } else {
        return false;
      }
    } else if (never_equal(wanted.substitute([&](auto name) { return value_of(name); }), found)) {
      return false;
    }
  }
  return true;
}

size_t Bindings::find(absl::string_view symbol) const {
  for (size_t place = 0; place < std::min(bound_.size(), kMostUnindexed); ++place) {
    if (bound_[place].first == symbol) return place;
  }
  if (!index_) return bound_.size();
  const auto entry = index_->find(symbol);
  return entry == index_->end() ? bound_.size() : entry->second;
}

void Bindings::add(absl::string_view symbol, const Dim& size) {
  if (bound_.size() >= kMostUnindexed) {
    if (!index_) index_.emplace();
    index_->emplace(symbol, bound_.size());
  }
  bound_.emplace_back(symbol, size);
}

Dim Bindings::value_of(absl::string_view symbol) const {
  const size_t place = find(symbol);
  return place < bound_.size() ? bound_[place].second : Dim();
}

Type Bindings::apply(const Type& declared) const {
  return declared.substitute([&](absl::string_view symbol) { return value_of(symbol); });
}

Type Bindings::apply_bound(const Type& declared) const {
  return declared.substitute([&](absl::string_view symbol) {
    const size_t place = find(symbol);
    return place < bound_.size() ? bound_[place].second : Dim::symbol(symbol);
  });
}

}  // namespace coco::internal
