#include "coco/ir/exec/watch.h"

#include <sstream>
#include <string>

#include "coco/core/located_status.h"
#include "coco/ir/exec/code.h"
#include "coco/ir/exec/ostream.h"
#include "coco/test/support/parsed.h"
#include "coco/test/support/status.h"
#include "coco/test/support/tiny_backend.h"

namespace coco::test {
namespace {

constexpr char kWatched[] = R"(graph(%x: f32[], %c: bool[]) {
  %square = Mul(%x, %x) name first at "net.py":2
  %y = If(%c) at branch block {
    %sum = Add(%square, %x) name inner
    return %sum
  } block {
    return %x
  }
  return %y
})";

TEST(WatchTest, SeesEachOpWithItsNamesAndValues) {
  ASSERT_OK_AND_ASSIGN(const auto code, Code::compile(*parsed(kWatched), *tiny_backend()));
  std::ostringstream log;
  const Watcher watcher = [&](const WatchedOp& op) {
    log << op.depth << ' ' << op.kind() << ' ' << op.name << '@' << op.location;
    for (const auto& values : {op.operands, op.results}) {
      for (const WatchedValue& value : values) log << ' ' << value.name << '=' << value.datum;
    }
    log << '\n';
    return absl::OkStatus();
  };
  RunOptions options;
  options.watcher = &watcher;
  ASSERT_OK(code->run({f32(3), Tensor::scalar(true)}, options));
  EXPECT_EQ(log.str(),
            "0 Mul first@net.py:2 x=f32[]{3.0} x=f32[]{3.0} square=f32[]{9.0}\n"
            "1 Add inner@ square=f32[]{9.0} x=f32[]{3.0} sum=f32[]{12.0}\n"
            "0 If @branch c=bool[]{true} y=f32[]{12.0}\n");
  EXPECT_EQ(code->register_name(code->body().outputs[0]), "y");
}

TEST(WatchTest, AnErrorEndsTheRunAtThatOp) {
  ASSERT_OK_AND_ASSIGN(const auto code, Code::compile(*parsed(kWatched), *tiny_backend()));
  const Watcher watcher = [](const WatchedOp& /*op*/) {
    return absl::OutOfRangeError("too large");
  };
  RunOptions options;
  options.watcher = &watcher;
  const absl::Status status = code->run({f32(3), Tensor::scalar(true)}, options).status();
  EXPECT_EQ(status.message(), "net.py:2: Mul \"first\": too large");
  EXPECT_EQ(location_of(status), Location("net.py", 2));
}

}  // namespace
}  // namespace coco::test
