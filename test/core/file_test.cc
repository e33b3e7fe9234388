#include "coco/core/internal/file.h"

#include <filesystem>
#include <iterator>
#include <memory>
#include <string>
#include <vector>

#include "coco/core/status.h"
#include "coco/test/support/folder.h"
#include "coco/test/support/status.h"
#include "gtest/gtest.h"

namespace coco::internal {
namespace {

namespace fs = std::filesystem;
using test::FailsWith;

TEST(File, IsReplacedOnlyByACommit) {
  const test::Folder folder;
  const std::string path = folder / "a";
  ASSERT_OK(write_file(path, "old"));
  ASSERT_OK_AND_ASSIGN(const SharedBytes mapped, map_file(path));
  for (const bool commits : {false, true}) {
    ASSERT_OK_AND_ASSIGN(std::unique_ptr<FileWriter> writer, FileWriter::open(path));
    ASSERT_OK(writer->write("newer"));
    EXPECT_EQ(*read_file(path), "old");
    if (commits) {
      ASSERT_OK(writer->commit());
    }
    writer.reset();
    EXPECT_EQ(*read_file(path), commits ? "newer" : "old");
    EXPECT_THAT(folder.names(), testing::ElementsAre("a"));
  }
  EXPECT_EQ(mapped.bytes, "old");
}

TEST(File, ManyAreReplacedTogetherWithFewDescriptors) {
  const test::Folder folder;
  std::vector<std::string> names(100);
  for (size_t i = 0; i < names.size(); ++i) names[i] = absl::StrCat(i);
  const auto descriptors = [] { return std::distance(fs::directory_iterator("/dev/fd"), {}); };
  const auto before = descriptors();
  ASSERT_OK(write_files(folder / "new", names, [&](size_t /*index*/, FileWriter& file) {
    EXPECT_EQ(descriptors(), before + 1);
    return file.write("old");
  }));
  EXPECT_THAT(write_files(folder / "new", names,
                          [](size_t index, FileWriter& file) {
                            return index < 99 ? file.write("newer") : error("the disk is full");
                          }),
              FailsWith("the disk is full"));
  for (const std::string& name : names) EXPECT_EQ(*read_file(folder / ("new/" + name)), "old");
  EXPECT_EQ(std::distance(fs::directory_iterator(folder / "new"), {}), 100);
}

TEST(File, KeepsLinksAndPermissions) {
  const test::Folder folder;
  fs::create_symlink("a", folder / "link");
  ASSERT_OK(write_file(folder / "link", "1"));
  fs::permissions(folder / "a", fs::perms::owner_all);
  ASSERT_OK(write_file(folder / "link", "2"));
  EXPECT_TRUE(fs::is_symlink(folder / "link"));
  EXPECT_EQ(*read_file(folder / "a"), "2");
  EXPECT_EQ(fs::status(folder / "a").permissions(), fs::perms::owner_all);
}

TEST(File, SaysWhyItFails) {
  const test::Folder folder;
  EXPECT_THAT(read_file(folder / "a"), FailsWith("/a\": No such file or directory"));
  EXPECT_THAT(read_file(folder / "."), FailsWith("Is a directory"));
  EXPECT_THAT(map_file(folder / "."), FailsWith("not a regular file"));
  EXPECT_THAT(write_file(folder / "a/b", ""), FailsWith("cannot write"));
}

}  // namespace
}  // namespace coco::internal
