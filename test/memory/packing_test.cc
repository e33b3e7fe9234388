// Packing plain buffers.
#include "coco/ir/memory/packing.h"

#include <algorithm>
#include <cstdint>
#include <limits>
#include <random>
#include <vector>

#include "coco/test/support/status.h"
#include "gmock/gmock.h"

namespace coco::test {
namespace {

constexpr PackOptions kOnlyGreedy{0, 0};

bool collide(const BufferRequest& a, int64_t at_a, const BufferRequest& b, int64_t at_b) {
  return std::max(a.start, b.start) < std::min(a.end, b.end) &&
         std::max(at_a, at_b) < std::min(at_a + a.size, at_b + b.size);
}

bool has_collision(const std::vector<BufferRequest>& buffers, const std::vector<int64_t>& offsets) {
  for (size_t a = 0; a < offsets.size(); ++a) {
    for (size_t b = 0; b < a; ++b) {
      if (collide(buffers[a], offsets[a], buffers[b], offsets[b])) return true;
    }
  }
  return false;
}

// Tries every offset for every buffer.
bool can_fit(const std::vector<BufferRequest>& buffers, int64_t capacity,
             std::vector<int64_t>& offsets) {
  if (offsets.size() == buffers.size()) return true;
  const BufferRequest& next = buffers[offsets.size()];
  for (int64_t offset = 0; offset + next.size <= capacity; offset += next.alignment) {
    if (offset != next.fixed_offset.value_or(offset)) continue;
    offsets.push_back(offset);
    if (!has_collision(buffers, offsets) && can_fit(buffers, capacity, offsets)) return true;
    offsets.pop_back();
  }
  return false;
}

// Cuts a rectangle into pieces, which therefore fit its height exactly.
std::vector<BufferRequest> jigsaw(std::mt19937& engine, size_t pieces, int64_t height) {
  std::vector<BufferRequest> buffers = {{height, 0, 1000}};
  while (buffers.size() < pieces) {
    BufferRequest& whole = buffers[engine() % buffers.size()];
    BufferRequest piece = whole;
    if (engine() % 2 == 0 && whole.size > 1) {
      whole.size -= piece.size = 1 + static_cast<int64_t>(engine()) % (whole.size - 1);
    } else if (whole.end - whole.start > 1) {
      whole.end = piece.start += 1 + static_cast<int64_t>(engine()) % (whole.end - whole.start - 1);
    } else {
      continue;
    }
    buffers.push_back(piece);
  }
  return buffers;
}

TEST(Packing, ReusesTheBytesOfWhatHasEnded) {
  ASSERT_OK_AND_ASSIGN(const Packing packing, pack_buffers({{8, 0, 2}, {4, 1, 3}, {8, 2, 4}}));
  EXPECT_THAT(packing.offsets, testing::ElementsAre(0, 8, 0));
  EXPECT_EQ(packing.arena_bytes, 12);
  EXPECT_EQ(packing.lower_bound, 12);
}

TEST(Packing, TakesNothingAndWhatIsEmpty) {
  EXPECT_EQ(pack_buffers({})->arena_bytes, 0);
  constexpr int64_t kLast = std::numeric_limits<int64_t>::max();
  EXPECT_EQ(pack_buffers({{0, 0, 5}, {3, 2, 2}, {2, -kLast, kLast}})->arena_bytes, 3);
}

TEST(Packing, IsAsSmallAsTryingEveryOffset) {
  std::mt19937 engine(1);  // NOLINT(*-random-generator-seed)
  const auto below = [&](int limit) { return static_cast<int64_t>(engine() % limit); };
  int improved = 0;
  for (int trial = 0; trial < 400; ++trial) {
    std::vector<BufferRequest> buffers(7);
    for (BufferRequest& buffer : buffers) {
      buffer = {1 + below(4), below(6), 0, trial % 2 == 0 ? 1 : 1 << below(3)};
      buffer.end = buffer.start + 1 + below(3);
    }
    if (trial % 3 == 0) buffers[0].fixed_offset = buffers[0].alignment * below(3);
    ASSERT_OK_AND_ASSIGN(const Packing packing, pack_buffers(buffers));
    ASSERT_FALSE(has_collision(buffers, packing.offsets)) << trial;
    ASSERT_LE(packing.lower_bound, packing.arena_bytes) << trial;
    std::vector<int64_t> smaller;
    ASSERT_FALSE(can_fit(buffers, packing.arena_bytes - 1, smaller)) << trial;
    improved += pack_buffers(buffers, kOnlyGreedy)->arena_bytes > packing.arena_bytes ? 1 : 0;
  }
  EXPECT_GT(improved, 50);
}

TEST(Packing, PutsJigsawsTogetherThatGreedDoesNot) {
  std::mt19937 engine(2);  // NOLINT(*-random-generator-seed)
  int beyond_greed = 0;
  for (int trial = 0; trial < 10; ++trial) {
    const std::vector<BufferRequest> buffers = jigsaw(engine, 80, 4096);
    ASSERT_OK_AND_ASSIGN(const Packing packing, pack_buffers(buffers));
    EXPECT_FALSE(has_collision(buffers, packing.offsets));
    EXPECT_EQ(packing.lower_bound, 4096);
    EXPECT_EQ(packing.arena_bytes, 4096);
    EXPECT_EQ(pack_buffers(buffers)->offsets, packing.offsets);
    const int64_t greedy = pack_buffers(buffers, kOnlyGreedy)->arena_bytes;
    beyond_greed += greedy > 4096 ? 1 : 0;
    EXPECT_EQ(pack_buffers(buffers, {/*enough_bytes=*/greedy})->arena_bytes, greedy);
  }
  EXPECT_GE(beyond_greed, 5);
}

TEST(Packing, GreedStaysNearTheBoundWithThousandsLiveAtOnce) {
  std::mt19937 engine(4);  // NOLINT(*-random-generator-seed)
  std::vector<BufferRequest> buffers(5000, {64, 0, 0, 16});
  for (BufferRequest& buffer : buffers) {
    buffer.start = static_cast<int64_t>(engine() % 5000);
    buffer.end = buffer.start + static_cast<int64_t>(engine() % 5000);
  }
  ASSERT_OK_AND_ASSIGN(const Packing packing, pack_buffers(buffers, kOnlyGreedy));
  EXPECT_EQ(packing.arena_bytes, packing.lower_bound);
  for (BufferRequest& buffer : buffers) buffer.size = static_cast<int64_t>(1 + engine() % 200);
  buffers[0].fixed_offset = 32;
  ASSERT_OK_AND_ASSIGN(const Packing mixed, pack_buffers(buffers, kOnlyGreedy));
  EXPECT_LT(mixed.arena_bytes, mixed.lower_bound * 5 / 4);
}

TEST(Packing, RefusesWhatIsMalformed) {
  constexpr int64_t kHuge = int64_t{1} << 61;
  EXPECT_THAT(pack_buffers({{1, 0, 1}, {-1, 0, 1}}), FailsWith("buffer 1: its size is -1"));
  EXPECT_THAT(pack_buffers({{1, 2, 1}}), FailsWith("ends at 1, before its start at 2"));
  EXPECT_THAT(pack_buffers({{1, 0, 1, 3}}), FailsWith("expected a power of two"));
  EXPECT_THAT(pack_buffers({{1, 0, 1, 4, 2}}), FailsWith("its fixed offset is 2"));
  EXPECT_THAT(pack_buffers({{4, 0, 2, 1, 0}, {4, 1, 3, 1, 3}}), FailsWith("0 and 1 overlap"));
  EXPECT_THAT(pack_buffers({{kHuge, 0, 1}, {kHuge, 0, 1}}), FailsWith("2^62"));
  EXPECT_THAT(pack_buffers({{kHuge, 0, 1, 1, 3 * kHuge}}), FailsWith("2^62"));
}

TEST(CheckPacking, AgreesWithComparingEveryPair) {
  std::mt19937 engine(3);  // NOLINT(*-random-generator-seed)
  const std::vector<BufferRequest> buffers = jigsaw(engine, 30, 64);
  Packing good = *pack_buffers(buffers);
  good.arena_bytes = 400;
  int caught = 0;
  for (int trial = 0; trial < 1000; ++trial) {
    Packing moved = good;
    moved.offsets[engine() % buffers.size()] = static_cast<int64_t>(engine() % 100);
    const bool is_bad = has_collision(buffers, moved.offsets);
    ASSERT_EQ(check_packing(buffers, moved).ok(), !is_bad);
    caught += is_bad ? 1 : 0;
  }
  EXPECT_THAT(caught, testing::AllOf(testing::Gt(100), testing::Lt(900)));
}

TEST(CheckPacking, HoldsEachBufferToWhatItAsks) {
  EXPECT_THAT(check_packing({{4, 0, 1}}, {{}, 8}), FailsWith("0 offsets, expected 1"));
  EXPECT_THAT(check_packing({{4, 0, 1}}, {{5}, 8}), FailsWith("within the arena"));
  EXPECT_THAT(check_packing({{4, 0, 1}}, {{-4}, 8}), FailsWith("within the arena"));
  EXPECT_THAT(check_packing({{4, 0, 1, 4}}, {{2}, 8}), FailsWith("a multiple of 4"));
  EXPECT_THAT(check_packing({{4, 0, 1, 1, 4}}, {{0}, 8}), FailsWith("is at 0, expected 4"));
}

}  // namespace
}  // namespace coco::test
