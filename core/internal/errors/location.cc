#include "coco/core/location.h"

#include <algorithm>
#include <utility>

#include "absl/container/inlined_vector.h"
#include "absl/strings/str_cat.h"
#include "coco/core/internal/text/quoting.h"

namespace coco {

struct Location::Places : absl::InlinedVector<Place, 1> {};

Location::Location(absl::string_view name, int line, int column) {
  auto places = std::make_shared<Places>();
  places->push_back({std::string(name), line, column});
  places_ = std::move(places);
}

Location Location::fuse(absl::Span<const Location> locations) {
  Places places;
  for (const Location& location : locations) {
    for (const Place& place : location.places()) {
      const bool is_new = std::find(places.begin(), places.end(), place) == places.end();
      if (is_new && places.size() < kMaxPlaces) places.push_back(place);
    }
  }
  Location fused;
  if (!places.empty()) fused.places_ = std::make_shared<Places>(std::move(places));
  return fused;
}

absl::Span<const Location::Place> Location::places() const {
  if (!places_) return {};
  return *places_;
}

std::string Location::to_string() const {
  std::string out;
  for (const Place& place : places()) {
    // Quoted only if it holds something that would garble a message.
    const std::string quoted = internal::quote(place.name);
    const bool is_plain = quoted.size() == place.name.size() + 2;
    absl::StrAppend(&out, out.empty() ? "" : ", ", is_plain ? place.name : quoted);
    if (place.line != 0 || place.column != 0) absl::StrAppend(&out, ":", place.line);
    if (place.column != 0) absl::StrAppend(&out, ":", place.column);
  }
  return out;
}

}  // namespace coco
