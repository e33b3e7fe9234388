#ifndef COCO_CORE_LOCATION_H_
#define COCO_CORE_LOCATION_H_

#include <cstddef>
#include <memory>
#include <string>

#include "absl/strings/string_view.h"
#include "absl/types/span.h"

namespace coco {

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

  bool is_known() const { return places_ != nullptr; }
  absl::Span<const Place> places() const;

  // "net.py:3:7", "layer1.conv", "conv, norm", or "" if unknown.
  std::string to_string() const;

  friend bool operator==(const Location& a, const Location& b) { return a.places() == b.places(); }
  friend bool operator!=(const Location& a, const Location& b) { return !(a == b); }

 private:
  struct Places;
  std::shared_ptr<const Places> places_;
};

}  // namespace coco

#endif  // COCO_CORE_LOCATION_H_
