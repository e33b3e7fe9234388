#ifndef COCO_CORE_LOCATION_H_
#define COCO_CORE_LOCATION_H_

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <utility>

#include "absl/strings/string_view.h"
#include "absl/types/span.h"
#include "coco/core/internal/memory/ref.h"

namespace coco {

class Location;

namespace internal {

// A Location::Place that does not own its name.
struct PlaceView {
  absl::string_view name;
  int line = 0;
  int column = 0;

  bool operator==(const PlaceView& other) const {
    return name == other.name && line == other.line && column == other.column;
  }
};

// Its place, if it has just one. Unlike places(), this never allocates.
inline std::optional<PlaceView> lone_place(const Location& location);

}  // namespace internal

// Where something came from: a place in a file, a layer of a model, or several of those once ops
// have been fused. An immutable value that is cheap to copy and depends on no graph.
class Location {
 public:
  struct Place {
    std::string name;  // Of a file or a layer.
    int line = 0;      // From 1; 0 if there is none.
    int column = 0;

    friend bool operator==(const Place& a, const Place& b) {
      return a.name == b.name && a.line == b.line && a.column == b.column;
    }
  };

  // Fusing keeps this many places, so that a long run of rewrites stays linear.
  static constexpr size_t kMaxPlaces = 32;

  Location() = default;  // Unknown.
  explicit Location(absl::string_view name, int line = 0, int column = 0);
  // The distinct places of `locations`, in order.
  static Location fuse(absl::Span<const Location> locations);

  Location(const Location& other);
  Location(Location&& other) noexcept { *this = std::move(other); }
  Location& operator=(const Location& other) { return *this = Location(other); }
  Location& operator=(Location&& other) noexcept {
    if (this == &other) return *this;
    if (list()) list()->release();
    short_ = other.short_;
    list_.store(other.list(), std::memory_order_relaxed);
    other.short_.is_set = false;
    other.list_.store(nullptr, std::memory_order_relaxed);
    return *this;
  }
  ~Location() {
    if (list()) list()->release();
  }

  bool is_known() const { return short_.is_set || list(); }
  // Copies share them.
  absl::Span<const Place> places() const;

  // "net.py:3:7", "layer1.conv", "conv, norm", or "" if unknown.
  std::string to_string() const;

  friend bool operator==(const Location& a, const Location& b) { return a.equals(b); }
  friend bool operator!=(const Location& a, const Location& b) { return !(a == b); }

 private:
  friend std::optional<internal::PlaceView> internal::lone_place(const Location& location);
  struct List;

  // Most locations are one place with a short name, and are only ever packed into a graph. Such a
  // place is kept here, and is listed only once it is copied or asked for.
  struct ShortPlace {
    int line;
    int column;
    bool is_set;
    uint8_t size;
    char name[70];
  };

  bool equals(const Location& other) const;
  const internal::RefCounted* list() const { return list_.load(std::memory_order_acquire); }

  ShortPlace short_{};
  mutable std::atomic<const internal::RefCounted*> list_{nullptr};  // A List.
};

inline std::optional<internal::PlaceView> internal::lone_place(const Location& location) {
  if (const Location::ShortPlace& place = location.short_; ABSL_PREDICT_TRUE(place.is_set))
    return PlaceView{{place.name, place.size}, place.line, place.column};
  const absl::Span<const Location::Place> places = location.places();
  if (places.size() != 1) return std::nullopt;
  return PlaceView{places[0].name, places[0].line, places[0].column};
}

}  // namespace coco

#endif  // COCO_CORE_LOCATION_H_
