#include "coco/core/location.h"

#include <algorithm>
#include <utility>

#include "absl/container/inlined_vector.h"
#include "absl/functional/function_ref.h"
#include "absl/strings/str_cat.h"
#include "coco/core/internal/text/quoting.h"

namespace coco {

namespace {

using internal::PlaceView;

PlaceView view_of(const Location::Place& place) { return {place.name, place.line, place.column}; }

// Does not list a lone place.
void for_each_place(const Location& location, absl::FunctionRef<void(const PlaceView&)> visit) {
  if (const std::optional<PlaceView> lone = internal::lone_place(location)) return visit(*lone);
  for (const Location::Place& place : location.places()) visit(view_of(place));
}

}  // namespace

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

Location::Location(const Location& other) : short_(other.short_) {
  if (other.places().empty()) return;
  other.list()->retain();
  list_.store(other.list(), std::memory_order_relaxed);
}

bool Location::equals(const Location& other) const {
  if (!short_.is_set && !other.short_.is_set) return places() == other.places();
  return internal::lone_place(*this) == internal::lone_place(other);
}

Location Location::fuse(absl::Span<const Location> locations) {
  List::Places places;
  const auto add = [&](const PlaceView& place) {
    const auto is_same = [&](const Place& old) { return view_of(old) == place; };
    if (places.size() < kMaxPlaces && std::none_of(places.begin(), places.end(), is_same))
      places.push_back({std::string(place.name), place.line, place.column});
  };
  for (const Location& location : locations) for_each_place(location, add);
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

[[gnu::cold]] std::string Location::to_string() const {
  std::string out;
  for_each_place(*this, [&](const PlaceView& place) {
    // Quoted only if it holds something that would garble a message.
    const std::string quoted = internal::quote(place.name);
    const bool is_plain = quoted.size() == place.name.size() + 2;
    absl::StrAppend(&out, out.empty() ? "" : ", ", is_plain ? place.name : quoted);
    if (place.line != 0 || place.column != 0) absl::StrAppend(&out, ":", place.line);
    if (place.column != 0) absl::StrAppend(&out, ":", place.column);
  });
  return out;
}

}  // namespace coco
