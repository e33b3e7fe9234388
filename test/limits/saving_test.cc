// Saving over the files that a model came from, with a fault at each step in turn.
#include <fcntl.h>
#include <linux/capability.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <cerrno>
#include <csignal>
#include <filesystem>
#include <map>
#include <string>
#include <vector>

#include "absl/strings/str_cat.h"
#include "child.h"
#include "coco/core/internal/file.h"
#include "coco/ir/onnx/export.h"
#include "coco/ir/onnx/import.h"
#include "coco/test/support/folder.h"
#include "coco/test/support/status.h"

namespace {

int steps_to_fault = -1;
bool fault_kills = false;

bool is_faulty_step() {
  if (steps_to_fault-- != 0) return false;
  if (fault_kills) std::raise(SIGKILL);
  errno = ENOSPC;
  return true;
}

}  // namespace

// These take the place of the C library's: they are the steps between one state of a folder and the
// next. Their declarations there say `noexcept`, but for fsync.
// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name)
extern "C" int fsync(int /*file*/) { return is_faulty_step() ? -1 : 0; }
extern "C" int rename(const char* from, const char* to) noexcept {
  return is_faulty_step() ? -1 : renameat(AT_FDCWD, from, AT_FDCWD, to);
}
extern "C" int link(const char* from, const char* to) noexcept {
  return is_faulty_step() ? -1 : linkat(AT_FDCWD, from, AT_FDCWD, to, 0);
}
extern "C" int remove(const char* path) noexcept {
  if (is_faulty_step()) return -1;
  return unlink(path) == 0 ? 0 : rmdir(path);
}
// NOLINTEND(readability-inconsistent-declaration-parameter-name)

namespace coco::test {
namespace {

namespace fs = std::filesystem;
using testing::HasSubstr;

// Its weights are larger than a stdio buffer, and optimising changes them.
constexpr char kScript[] = R"(
def forward(x: f32[2, 40]):
    return ReduceSum(x), x @ Transpose(random([60, 40])) @ random([60, 999])
)";

absl::Status save_onnx_with_data(const std::string& from) {
  COCO_ASSIGN_OR_RETURN(const Module module, load_onnx(from));
  OnnxExportOptions options;
  options.max_file_bytes = 0;
  return save_onnx(module, "m.onnx", options);
}

absl::StatusOr<std::string> whole_model(const char* model) {
  COCO_RETURN_IF_ERROR(command(absl::StrCat("convert ", model, " -o ../whole.onnx")));
  return internal::read_file("../whole.onnx");
}

// Each works in the current folder, where net.py is.
struct Save {
  const char* name;
  absl::Status (*make_old)();
  absl::Status (*make_new)();
  // Each thing that a user could read back.
  std::vector<absl::StatusOr<std::string>> (*read)();
};
using Contents = std::vector<absl::StatusOr<std::string>>;

constexpr Save kSaves[] = {
    {"coco", [] { return command("convert net.py -o m.coco"); },
     [] { return command("opt m.coco -o m.coco"); },
     [] { return Contents{whole_model("m.coco")}; }},
    {"coco_with_the_same_weights", [] { return command("convert net.py -o m.coco"); },
     [] { return command("convert m.coco -o m.coco"); },
     [] { return Contents{whole_model("m.coco")}; }},
    {"onnx", [] { return command("convert net.py -o m.onnx"); },
     [] { return command("opt m.onnx -o m.onnx"); },
     [] { return Contents{whole_model("m.onnx")}; }},
    {"tflite", [] { return command("convert net.py -o m.tflite"); },
     [] { return command("convert m.tflite -o m.tflite --outputs output_0"); },
     [] { return Contents{internal::read_file("m.tflite")}; }},
    {"onnx_with_data",
     [] {
       COCO_RETURN_IF_ERROR(command("convert net.py -o plain.onnx"));
       COCO_RETURN_IF_ERROR(command("opt net.py -o better.onnx"));
       return save_onnx_with_data("plain.onnx");
     },
     [] { return save_onnx_with_data("better.onnx"); },
     [] { return Contents{whole_model("m.onnx")}; }},
    {"onnx_over_its_own_data",
     [] {
       COCO_RETURN_IF_ERROR(command("convert net.py -o plain.onnx"));
       return save_onnx_with_data("plain.onnx");
     },
     [] { return save_onnx_with_data("m.onnx"); }, [] { return Contents{whole_model("m.onnx")}; }},
    {"npy", [] { return command("run net.py -o ."); },
     [] { return command("run net.py --seed 1 -o ."); },
     [] {
       return Contents{internal::read_file("output_0.npy"), internal::read_file("output_1.npy")};
     }},
    {"dot", [] { return internal::write_file("m.dot", "digraph {}"); },
     [] { return command("dot net.py -o m.dot"); },
     [] { return Contents{internal::read_file("m.dot")}; }},
};

// The name and the bytes of each file in the current folder.
std::map<std::string, std::string> files() {
  std::map<std::string, std::string> found;
  for (const auto& entry : fs::directory_iterator(".")) {
    found[entry.path()] = *internal::read_file(entry.path());
  }
  return found;
}

class Saving : public testing::TestWithParam<size_t> {
 protected:
  void SetUp() override {
    fs::create_directory(folder_ / "work");
    fs::current_path(folder_ / "work");
    ASSERT_OK(internal::write_file("net.py", kScript));
    ASSERT_OK(save().make_old());
    old_files_ = files();
    old_ = save().read();
    ASSERT_OK(save().make_new());
    new_ = save().read();
    for (const auto& contents : old_) ASSERT_OK(contents);
    for (const auto& contents : new_) ASSERT_OK(contents);
  }
  void TearDown() override { fs::current_path(start_); }

  static const Save& save() { return kSaves[GetParam()]; }

  // Saves over the old files, after `prepare` has set up a fault.
  std::string attempt(absl::FunctionRef<void()> prepare) const {
    for (const auto& file : files()) fs::remove(file.first);
    for (const auto& [name, bytes] : old_files_) EXPECT_OK(internal::write_file(name, bytes));
    return in_child([&] {
      prepare();
      return save().make_new();
    });
  }

  bool is_untouched() const { return files() == old_files_; }
  bool is_new() const { return save().read() == new_; }
  bool is_each_old_or_new() const {
    const Contents now = save().read();
    for (size_t i = 0; i < now.size(); ++i) {
      if (now[i] != old_[i] && now[i] != new_[i]) return false;
    }
    return true;
  }

 private:
  const fs::path start_ = fs::current_path();
  const Folder folder_;
  std::map<std::string, std::string> old_files_;
  Contents old_;
  Contents new_;
};

TEST_P(Saving, ChangesNothingOnAFullDisk) {
  rlim_t room = 1;
  for (;; room *= 4) {
    const auto limit_files = [&](void (*handler)(int)) {
      const rlimit limit = {room, room};
      setrlimit(RLIMIT_FSIZE, &limit);
      std::signal(SIGXFSZ, handler);
    };
    const std::string outcome = attempt([&] { limit_files(SIG_IGN); });
    if (outcome == "OK") break;
    ASSERT_THAT(outcome, HasSubstr("File too large"));
    EXPECT_TRUE(is_untouched()) << room;
    // The same limit kills it in the middle of a write.
    EXPECT_EQ(attempt([&] { limit_files(SIG_DFL); }), absl::StrCat("killed by signal ", SIGXFSZ));
    EXPECT_TRUE(is_each_old_or_new()) << room;
  }
  EXPECT_GT(room, 1);
  EXPECT_TRUE(is_new());
}

TEST_P(Saving, LosesNothingWhicheverStepIsKilledOrFails) {
  int step = 0;
  for (;; ++step) {
    const auto fault = [&](bool kills) {
      return attempt([&] {
        steps_to_fault = step;
        fault_kills = kills;
      });
    };
    const std::string outcome = fault(/*kills=*/true);
    if (outcome == "OK") break;
    ASSERT_EQ(outcome, absl::StrCat("killed by signal ", SIGKILL));
    EXPECT_TRUE(is_each_old_or_new()) << step;
    // What it left is not in the way.
    EXPECT_EQ(in_child(save().make_new), "OK") << step;
    EXPECT_TRUE(is_new()) << step;

    if (const std::string failure = fault(/*kills=*/false); failure == "OK") {
      EXPECT_TRUE(is_new()) << step;
    } else {
      EXPECT_THAT(failure, HasSubstr("No space left"));
      // No call renames several files at once.
      EXPECT_TRUE(save().read().size() > 1 ? is_each_old_or_new() : is_untouched()) << step;
    }
  }
  EXPECT_GE(step, 3);
}

TEST_P(Saving, ChangesNothingInAFolderThatIsReadOnly) {
  const std::string outcome = attempt([] {
    fs::permissions(".", fs::perms::owner_read | fs::perms::owner_exec);
    // Without its capabilities, root too is bound by that.
    __user_cap_header_struct header = {_LINUX_CAPABILITY_VERSION_3, 0};
    __user_cap_data_struct none[2] = {};
    syscall(SYS_capset, &header, none);
  });
  fs::permissions(".", fs::perms::owner_all);
  EXPECT_THAT(outcome, HasSubstr("Permission denied"));
  EXPECT_TRUE(is_untouched());
}

INSTANTIATE_TEST_SUITE_P(Formats, Saving, testing::Range(size_t{0}, std::size(kSaves)),
                         [](const auto& info) { return kSaves[info.param].name; });

}  // namespace
}  // namespace coco::test
