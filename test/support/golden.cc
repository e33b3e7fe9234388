#include "coco/test/support/golden.h"

#include <algorithm>
#include <cstdlib>
#include <filesystem>
#include <vector>

#include "coco/core/internal/file.h"
#include "coco/test/support/status.h"

namespace coco::test {

bool is_updating() {
  const std::vector<std::string> arguments = testing::internal::GetArgvs();
  return std::find(arguments.begin(), arguments.end(), "--update") != arguments.end();
}

std::string source_path(const std::string& path) {
  const char* workspace = std::getenv("BUILD_WORKSPACE_DIRECTORY");
  return (workspace ? workspace : std::filesystem::current_path()) / path;
}

void expect_golden(const std::string& path, const std::string& actual) {
  if (is_updating()) {
    ASSERT_OK(internal::write_file(source_path(path), actual));
  }
  EXPECT_EQ(internal::read_file(source_path(path)).value_or(""), actual)
      << "To write " << path << " anew: tools/bazelw run THIS_TEST -- --update";
}

}  // namespace coco::test
