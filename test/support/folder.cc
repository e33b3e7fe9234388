#include "coco/test/support/folder.h"

#include <algorithm>
#include <cstdlib>
#include <filesystem>

#include "coco/core/check.h"
#include "gtest/gtest.h"

namespace coco::test {

Folder::Folder() : path_(testing::TempDir() + "cocoXXXXXX") {
  COCO_CHECK(mkdtemp(path_.data()), "Folder", "cannot make " + path_);
}

Folder::~Folder() { std::filesystem::remove_all(path_); }

std::vector<std::string> Folder::names() const {
  std::vector<std::string> names;
  for (const auto& entry : std::filesystem::directory_iterator(path_)) {
    names.push_back(entry.path().filename());
  }
  std::sort(names.begin(), names.end());
  return names;
}

}  // namespace coco::test
