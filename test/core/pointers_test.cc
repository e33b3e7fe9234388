// PtrManager, Handle and PtrLink, on objects that know nothing of networks.
#include <array>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "coco/core/ptr_link.h"
#include "coco/core/ptr_manager.h"
#include "coco/test/support/death.h"
#include "gtest/gtest.h"

namespace coco::test {
namespace {

struct Item {
  explicit Item(int number = 0) : number(number) {}
  int number;
  std::shared_ptr<int> token;
};
struct LargeItem : Item {
  using Item::Item;
  std::array<int64_t, 40> payload{};
};
struct Items : PtrManager<Item> {
  using PtrManager::handle;
  using PtrManager::release;
  using PtrManager::slots;
  using PtrManager::take;
};

TEST(PtrManager, EnumeratesMixedSizesAcrossSlabsWhileReleasing) {
  Items items;
  EXPECT_TRUE(items.begin() == items.end());
  for (int i = 0; i < 3000; ++i) i % 3 == 0 ? items.take<LargeItem>(i) : items.take(i);
  int expected = 0;
  for (Item* item : items) {
    ASSERT_EQ(item->number, expected++);
    if (item->number % 2 == 0) items.release(item);
  }
  EXPECT_EQ(items.size(), 1500U);
  expected = -1;
  for (const Item* item : items) ASSERT_EQ(item->number, expected += 2);
  EXPECT_EQ(expected, 2999);
}

TEST(PtrManager, SteadyChurnTakesNoNewSlots) {
  Items items;
  for (int i = 0; i < 1000; ++i) {
    Item* small = items.take();
    items.release(items.take<LargeItem>());
    items.release(small);
  }
  EXPECT_EQ(items.slots(), 2U);
}

TEST(PtrManager, RunsDestructorsOnReleaseAndWhenItDies) {
  const auto token = std::make_shared<int>();
  {
    Items items;
    items.take()->token = token;
    Item* item = items.take();
    item->token = token;
    items.release(item);
    EXPECT_EQ(token.use_count(), 2);
    expect_death([&] { items.release(item); },
                 "PtrManager::release: the object is already released");
  }
  EXPECT_EQ(token.use_count(), 1);
}

TEST(Handle, IsNullOnceTheSlotIsReused) {
  Items items;
  auto* item = items.take<LargeItem>();
  const Handle<Item> handle = items.handle(item);
  EXPECT_EQ(items.get(handle), item);
  items.release(item);
  EXPECT_EQ(items.get(handle), nullptr);
  ASSERT_EQ(items.take<LargeItem>(), item);
  EXPECT_EQ(items.get(handle), nullptr);
  EXPECT_TRUE(handle != items.handle<Item>(item));
  EXPECT_EQ(items.get(Handle<Item>()), nullptr);
}

TEST(Handle, IsNullInAnotherManagerEvenAtTheSameAddress) {
  std::optional<Items> items(std::in_place);
  const Handle<Item> handle = items->handle(items->take());
  Items other;
  other.take();
  EXPECT_EQ(other.get(handle), nullptr);

  items.emplace();
  items->take();
  EXPECT_EQ(items->get(handle), nullptr);
}

TEST(Handle, NeverMatchesAgainAfterTheGenerationWraps) {
  Items items;
  Item* item = items.take();
  const Handle<Item> first = items.handle(item);
  internal::Slot::of(item).generation = UINT32_MAX;
  const Handle<Item> last = items.handle(item);
  items.release(item);

  Item* next = items.take();
  EXPECT_NE(next, item);
  EXPECT_EQ(items.get(first), nullptr);
  EXPECT_EQ(items.get(last), nullptr);
  EXPECT_EQ(*items.begin(), next);
}

struct Letter;
struct Word;
using Link = PtrLink<Letter, Word>;
struct Letter : Link::Source {
  explicit Letter(char letter, unsigned tag = 0) : Source(tag), letter(letter) {}
  char letter;
};
struct Word : Link::Target {
  std::string text() const {
    EXPECT_TRUE(Link::is_consistent(this));
    std::string text;
    for (const Letter* source : Link::sources(this)) text += source->letter;
    return text;
  }
};

TEST(PtrLink, AnswersBothWaysInOrder) {
  Word word;
  Word other;
  Letter a('a', Link::kMaxTag), b('b'), c('c'), d('d'), e('e');
  Link::link_last(&c, &word);
  Link::link_first(&a, &word);
  Link::link_before(&b, &c);
  Link::link_after(&d, &c);
  EXPECT_EQ(word.text(), "abcd");
  EXPECT_EQ(Link::find(&a), &word);
  EXPECT_EQ(Link::next(&a), &b);
  EXPECT_EQ(Link::next(&d, &word), nullptr);
  EXPECT_EQ(Link::prev(&a), nullptr);
  EXPECT_EQ(Link::last(&word), &d);

  Link::unlink(&b);
  Link::unlink(&b);
  EXPECT_EQ(Link::find(&b), nullptr);
  Link::link_last(&e, &other);
  Link::redirect(&word, &other);
  Link::redirect(&other, &other);
  EXPECT_EQ(word.text(), "");
  EXPECT_EQ(other.text(), "eacd");
  EXPECT_EQ(Link::find(&a), &other);
  EXPECT_EQ(Link::tag(&a), Link::kMaxTag);
}

TEST(PtrLink, SourcesKeepTheirPlacesWhenAVectorGrows) {
  Word word;
  std::vector<Letter> letters;
  for (const char letter : std::string("abcdefghi")) {
    Link::link_first(&letters.emplace_back(letter), &word);
  }
  EXPECT_EQ(word.text(), "ihgfedcba");
}

}  // namespace
}  // namespace coco::test
