// docs/tflite-operators.md is written from the table of operators, and test/runtimes reads it.
#include <string>
#include <vector>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "coco/ir/tflite/internal/operators/operator_table.h"
#include "coco/test/support/golden.h"
#include "support.h"

namespace coco::test {
namespace {

constexpr char kPageHead[] = R"(# TFLite's operators

coco imports the operators below as ordinary ops, which it can run, rewrite and export, in the element types that are
listed. It still reads a file with any other operator or type, and [writes that operator back unchanged](tflite.md#what-is-carried).
The column for TFLite Micro gives the types that the target `tflite-micro` allows. In an operator that does arithmetic,
`i8`, `u8` and `i16` mean [quantised numbers](integers.md).

`tools/update_goldens` generates this table from the code, and `test/runtimes/run` tests each entry against both
runtimes.

| operator | in LiteRT | in TFLite Micro | highest rank |
| --- | --- | --- | --- |
)";

std::string listed_types(const char* letters) {
  std::vector<std::string> names;
  for (const DType dtype : {DType::kF32, DType::kF16, DType::kI32, DType::kI64, DType::kI8,
                            DType::kU8, DType::kI16, DType::kBool}) {
    if (tflite::lists_dtype(letters, dtype)) names.emplace_back(to_string(dtype));
  }
  return absl::StrJoin(names, ", ");
}

TEST(TfliteDocs, TheTableOfOperatorsIsCurrent) {
  std::string page = kPageHead;
  for (const tflite::OperatorRow& row : tflite::operator_rows()) {
    absl::StrAppend(&page, "| `", name_of(row.code), "` | ", listed_types(row.in_litert), " | ",
                    listed_types(row.in_micro), " | ", row.max_rank, " |\n");
  }
  expect_golden("docs/tflite-operators.md", page);
}

}  // namespace
}  // namespace coco::test
