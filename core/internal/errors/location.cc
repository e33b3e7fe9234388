#include "coco/core/location.h"

#include <algorithm>
#include <utility>

#include "absl/container/inlined_vector.h"
#include "absl/strings/str_cat.h"
#include "coco/core/internal/text/quoting.h"

namespace coco {

struct Location::List : internal::RefCounted {
  using Places = absl::InlinedVector<Place, 1>;

  // Its maker holds it.
  explicit List(Places all) : places(std::move(all)) { retain(); }
  [[gnu::noinline]] List(absl::string_view name, int line, int column) : List(Places(1)) {
    places[0] = {std::string(name), line, column};
  }

  Places places;
};

Location::Location(absl::string_view name, int line, int column) {
  if (ABSL_PREDICT_FALSE(name.size() > sizeof short_.name)) {
    list_.store(new List(name, line, column), std::memory_order_relaxed);
    return;
  }
  short_.line = line;
  short_.column = column;
  short_.is_set = true;
  short_.size = static_cast<uint8_t>(name.size());
  std::copy(name.begin(), name.end(), short_.name);
}

Location Location::fuse(absl::Span<const Location> locations) {
  List::Places places;
  const auto add = [&](const auto& place) {
    const auto is_same = [&](const Place& old) {
      return old.name == place.name && old.line == place.line && old.column == place.column;
    };
    if (places.size() < kMaxPlaces && std::none_of(places.begin(), places.end(), is_same))
      places.push_back({std::string(place.name), place.line, place.column});
  };
  for (const Location& location : locations) {
    if (const auto lone = internal::lone_place(location)) {
      add(*lone);
    } else {
      for (const Place& place : location.places()) add(place);
    }
  }
  Location fused;
  if (!places.empty()) fused.list_.store(new List(std::move(places)), std::memory_order_relaxed);
  return fused;
}

absl::Span<const Location::Place> Location::places() const {
  const internal::RefCounted* listed = list();
  if (!listed && !short_.is_set) return {};
  if (!listed) {
    const List* made = new List({short_.name, short_.size}, short_.line, short_.column);
    if (list_.compare_exchange_strong(listed, made, std::memory_order_acq_rel)) return made->places;
    made->release();  // Another thread was first.
  }
  return static_cast<const List*>(listed)->places;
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
