#ifndef COCO_TEST_SUPPORT_GOLDEN_H_
#define COCO_TEST_SUPPORT_GOLDEN_H_

#include <string>

namespace coco::test {

// Whether the test was run with --update, to write its golden files anew.
bool is_updating();
// Where a file of the project is: in the checkout itself under `bazel run`.
std::string source_path(const std::string& path);

// Expects the file to hold `actual` or, with --update, makes it so.
void expect_golden(const std::string& path, const std::string& actual);

}  // namespace coco::test

#endif  // COCO_TEST_SUPPORT_GOLDEN_H_
