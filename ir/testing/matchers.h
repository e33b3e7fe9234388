// Matchers for gMock's EXPECT_THAT:
//
//   EXPECT_THAT(graph, coco::matchers::HasOps({"Conv2D", "ReLU"}));
//
// They follow its protocol without including it, so they suit any GoogleTest from 1.11 on, whatever
// your workspace calls it. A graph or a value may be given by any kind of pointer too.
#ifndef COCO_IR_TESTING_MATCHERS_H_
#define COCO_IR_TESTING_MATCHERS_H_

#include <functional>
#include <optional>
#include <ostream>
#include <string>
#include <type_traits>
#include <utility>
#include <vector>

#include "absl/status/statusor.h"
#include "absl/strings/string_view.h"
#include "coco/ir/exec/backend.h"
#include "coco/ir/exec/ostream.h"
#include "coco/ir/graph/graph.h"

namespace coco {
namespace internal {

inline const absl::Status* status_in(const absl::Status& status) { return &status; }
template <class T>
const absl::Status* status_in(const absl::StatusOr<T>& result) {
  return &result.status();
}

// Tests a `Subject`, or whatever holds or points at one.
template <class Subject>
class Matcher {
 public:
  using is_gtest_matcher = void;
  // It says whether the subject matches, and writes what it found.
  using Test = std::function<bool(const Subject&, std::string& found)>;

  Matcher(std::string description, Test test)
      : description_(std::move(description)), test_(std::move(test)) {}

  template <class Argument>
  bool MatchAndExplain(const Argument& argument, std::ostream* out) const {
    std::string found = "which holds nothing";
    const Subject* subject = subject_in(argument);
    const bool matches = subject && test_(*subject, found);
    if (out) *out << found;
    return matches;
  }
  void DescribeTo(std::ostream* out) const { *out << description_; }
  void DescribeNegationTo(std::ostream* out) const { *out << "not (" << description_ << ")"; }

 private:
  template <class Argument>
  static const Subject* subject_in(const Argument& argument) {
    if constexpr (std::is_same_v<Argument, Subject>) {
      return &argument;
    } else if constexpr (std::is_same_v<Subject, absl::Status>) {
      return status_in(argument);
    } else if constexpr (std::is_same_v<Argument, Datum>) {
      return &argument.tensor();
    } else if constexpr (kIsA<Argument, absl::StatusOr>) {
      return argument.ok() ? subject_in(*argument) : nullptr;
    } else {
      return argument ? subject_in(*argument) : nullptr;
    }
  }

  std::string description_;
  Test test_;
};

}  // namespace internal

namespace matchers {

// NOLINTBEGIN(readability-identifier-naming): matchers are named as gMock's are.

// For a Status or a StatusOr.
internal::Matcher<absl::Status> IsOk();
// A failure whose message contains `text`.
internal::Matcher<absl::Status> FailsWith(absl::string_view text);
// A failure whose location_of() is that.
internal::Matcher<absl::Status> FailsAt(const Location& location);

// For a graph that verify() accepts.
internal::Matcher<Graph> IsValid();
// Those are the kinds of its ops, as text shows them, in the order of walk() and without constants.
internal::Matcher<Graph> HasOps(std::vector<std::string> kinds);
// It passes check_same_results() against `original`, which is copied at once.
internal::Matcher<Graph> HasSameResultsAs(const Graph& original, const Backend& backend);

// For a value whose type prints as `type`, such as "f32[N,3]".
internal::Matcher<Value> HasType(absl::string_view type);

// For a Tensor or a Datum of the same type, whose relative error is at most `tolerance`. By default
// that is the rounding_tolerance() of its element type.
internal::Matcher<Tensor> IsNear(Tensor expected, std::optional<double> tolerance = std::nullopt);

// NOLINTEND(readability-identifier-naming)

}  // namespace matchers
}  // namespace coco

#endif  // COCO_IR_TESTING_MATCHERS_H_
