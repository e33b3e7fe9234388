#include "coco/core/located_status.h"

#include "absl/strings/cord.h"
#include "coco/core/internal/errors/call_trace.h"
#include "coco/test/support/status.h"

namespace coco {
namespace {

TEST(LocatedStatus, CarriesAnyLocationAsData) {
  const Location odd =
      Location::fuse({Location("a;1:2: error: b\n", 3, 7), Location(""), Location("c")});
  const absl::Status status = error_at(odd, absl::NotFoundError("gone"));
  EXPECT_EQ(location_of(status), odd);
  EXPECT_EQ(status.code(), absl::StatusCode::kNotFound);
  EXPECT_EQ(error_at(Location("net.py", 3, 7), error("bad")).message(), "net.py:3:7: bad");
  EXPECT_FALSE(location_of(error("net.py:3:7: bad")).is_known());
}

TEST(LocatedStatus, KeepsPayloadsThroughEveryChange) {
  absl::Status status = with_location(error("bad"), Location("stem"));
  status.SetPayload("mine", absl::Cord("kept"));
  status = internal::called_from(with_context(status, "f"), Location("g.py", 2));
  status = internal::called_from(internal::called_from(status, {}, "h"), Location("i.py", 4));
  EXPECT_EQ(status.message(),
            "f: bad\n  called from g.py:2\n  called from h\n  called from i.py:4");
  status = with_message(status, "other");
  EXPECT_EQ(location_of(status), Location("stem"));
  EXPECT_THAT(internal::callers_of(status),
              testing::ElementsAre(Location("g.py", 2), Location("i.py", 4)));
  EXPECT_EQ(status.GetPayload("mine"), "kept");
}

TEST(LocatedStatus, LeavesOkAlone) {
  EXPECT_EQ(error_at(Location("x"), absl::OkStatus()), absl::OkStatus());
  EXPECT_EQ(internal::called_from(absl::OkStatus(), Location("x")), absl::OkStatus());
}

}  // namespace
}  // namespace coco
