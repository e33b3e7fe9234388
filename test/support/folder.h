#ifndef COCO_TEST_SUPPORT_FOLDER_H_
#define COCO_TEST_SUPPORT_FOLDER_H_

#include <string>
#include <vector>

namespace coco::test {

// A new, empty folder, which is removed with all that it holds.
class Folder {
 public:
  Folder();
  Folder(const Folder&) = delete;
  Folder& operator=(const Folder&) = delete;
  ~Folder();

  // The path of `name` in it.
  std::string operator/(const std::string& name) const { return path_ + "/" + name; }
  // What it holds, sorted.
  std::vector<std::string> names() const;

 private:
  std::string path_;
};

}  // namespace coco::test

#endif  // COCO_TEST_SUPPORT_FOLDER_H_
