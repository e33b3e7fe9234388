#include "child.h"

#include <sys/wait.h>
#include <unistd.h>

#include <cstdio>
#include <sstream>
#include <vector>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_split.h"
#include "coco/core/check.h"
#include "coco/ir/command/command.h"

// Like malloc itself, AddressSanitizer's then returns null for what is too large.
// NOLINTNEXTLINE(*-reserved-identifier,*-identifier-naming)
extern "C" const char* __asan_default_options() { return "allocator_may_return_null=1"; }

namespace coco::test {
namespace {

void cap(int resource, rlim_t most) {
  const rlimit limit = {most, most};
  COCO_CHECK(setrlimit(resource, &limit) == 0, "in_child", "cannot set a cap");
}

}  // namespace

std::string in_child(absl::FunctionRef<absl::Status()> f, rlim_t memory) {
  int ends[2];
  COCO_CHECK(pipe(ends) == 0, "in_child", "cannot make a pipe");
  const pid_t child = fork();
  COCO_CHECK(child >= 0, "in_child", "cannot fork");
  if (child == 0) {
    cap(RLIMIT_CORE, 0);
    cap(RLIMIT_CPU, 120);
    if (kCapsMemory) cap(RLIMIT_AS, memory);
    // With no way out, an exception ends the child, and does not unwind into a second test run.
    [&]() noexcept {
      const absl::Status status = f();
      dprintf(ends[1], "%s", status.ok() ? "OK" : std::string(status.message()).c_str());
    }();
    _exit(0);
  }
  close(ends[1]);
  std::string text;
  char piece[4096];
  for (ssize_t size = 0; (size = read(ends[0], piece, sizeof piece)) > 0;) text.append(piece, size);
  close(ends[0]);
  int status = 0;
  waitpid(child, &status, 0);
  if (WIFSIGNALED(status)) return absl::StrCat("killed by signal ", WTERMSIG(status));
  return status == 0 ? text : absl::StrCat("exited with ", WEXITSTATUS(status));
}

absl::Status command(absl::string_view arguments) {
  const std::vector<std::string> words = absl::StrSplit(arguments, ' ');
  std::istringstream in;
  std::ostringstream out;
  std::ostringstream err;
  return run_command(words, {in, out, err}) == 0 ? absl::OkStatus() : error(err.str());
}

}  // namespace coco::test
