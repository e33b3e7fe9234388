#ifndef COCO_CORE_QUALIFIED_NAME_H_
#define COCO_CORE_QUALIFIED_NAME_H_

#include <string>
#include <utility>

#include "absl/strings/str_cat.h"
#include "absl/strings/string_view.h"

namespace coco {

// A dotted name such as "vision.Block.forward".
class QualifiedName {
 public:
  QualifiedName() = default;
  // NOLINTBEGIN(google-explicit-constructor)
  QualifiedName(std::string dotted) : dotted_(std::move(dotted)) {}
  QualifiedName(const char* dotted) : dotted_(dotted) {}
  // NOLINTEND(google-explicit-constructor)
  QualifiedName(const QualifiedName& prefix, absl::string_view name)
      : dotted_(absl::StrCat(prefix.dotted_, prefix.dotted_.empty() ? "" : ".", name)) {}

  // "vision.Block.forward".
  const std::string& str() const& { return dotted_; }
  std::string str() && { return std::move(dotted_); }
  // "forward".
  absl::string_view name() const {
    return absl::string_view(dotted_).substr(dotted_.rfind('.') + 1);
  }
  // "vision.Block", or "" if there is no dot.
  absl::string_view prefix() const {
    const size_t dot = dotted_.rfind('.');
    return absl::string_view(dotted_).substr(0, dot == std::string::npos ? 0 : dot);
  }

  friend bool operator==(const QualifiedName& a, const QualifiedName& b) {
    return a.str() == b.str();
  }
  friend bool operator!=(const QualifiedName& a, const QualifiedName& b) { return !(a == b); }

 private:
  std::string dotted_;
};

}  // namespace coco

#endif  // COCO_CORE_QUALIFIED_NAME_H_
