#include <cstdint>
#include <string>
#include <utility>

#include "coco/ir/cpu/internal/loops/strided_copy.h"
#include "gtest/gtest.h"

namespace coco::internal {
namespace {

TEST(CopyStrided, TransposesAcrossTheEdgesOfTiles) {
  constexpr int64_t kPlanes = 2;
  for (const int64_t size : {1, 2, 4, 8, 16}) {
    for (const auto& [rows, columns] : {std::pair<int64_t, int64_t>(8, 8), {300, 13}, {9, 7}}) {
      // From [columns, planes, rows] to [rows, planes, columns].
      std::string from(columns * kPlanes * rows * size, '\0');
      for (size_t i = 0; i < from.size(); ++i) from[i] = static_cast<char>(i % 251);
      std::string expected;
      for_each_index({rows, kPlanes, columns}, [&, rows = rows](Sizes index) {
        expected.append(from, ((index[2] * kPlanes + index[1]) * rows + index[0]) * size, size);
      });
      std::string to(from.size(), '\0');
      copy_strided(size, {rows, kPlanes, columns}, from.data(), {1, rows, kPlanes * rows},
                   to.data(), {kPlanes * columns, columns, 1});
      EXPECT_TRUE(to == expected) << rows << " by " << columns << " of " << size << " bytes";
    }
  }
}

}  // namespace
}  // namespace coco::internal
