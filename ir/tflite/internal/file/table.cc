#include "coco/ir/tflite/internal/file/table.h"

#include <limits>
#include <utility>

#include "coco/core/located_status.h"

namespace coco::internal::tflite {
namespace {

// Weights may lie beyond this, but nothing that an offset leads to.
constexpr size_t kLargestFlatBuffer = (size_t{1} << 31) - 2;
constexpr size_t kMostRereadings = 16;

const uint8_t* address(absl::string_view file, size_t place) {
  return reinterpret_cast<const uint8_t*>(file.data()) + place;
}

flatbuffers::Verifier::Options without_limits() {
  flatbuffers::Verifier::Options options;
  options.max_tables = std::numeric_limits<uint32_t>::max();
  return options;
}

}  // namespace

TableSource::TableSource(absl::string_view bytes)
    : bytes_(bytes),
      verifier_(address(bytes, 0), std::min(bytes.size(), kLargestFlatBuffer), without_limits()),
      budget_(kMostRereadings * bytes.size()) {}

Table TableSource::root() {
  const size_t start = verifier_.VerifyOffset(0);
  if (start == 0)
    fail("byte 0: the offset of the model leads outside the file, so it is cut short or corrupt");
  return {this, start, {0, "model"}};
}

void TableSource::add_context(const char* what, size_t index) {
  if (!ok()) status_ = with_context(status_, absl::StrCat(what, " ", index));
}

bool TableSource::spend(size_t bytes) {
  if (bytes > budget_)
    fail("its tables share so much that they take more than ", kMostRereadings, " times its size");
  budget_ -= std::min(bytes, budget_);
  return ok();
}

Table::Table(TableSource* source, size_t start, Field parent) : source_(source), start_(start) {
  constexpr size_t kCostOfTable = 64;
  if (!*this || !source->spend(kCostOfTable)) return;
  if (!source->verifier_.VerifyTableStart(address(source->bytes_, start))) fail_at(start, parent);
  source->verifier_.EndTable();
}

const flatbuffers::Table& Table::raw() const {
  return *reinterpret_cast<const flatbuffers::Table*>(address(source_->bytes_, start_));
}

void Table::fail_at(size_t place, Field field) const {
  source_->fail("byte ", place, ": ", field.name, " is misaligned, or leads outside the file's ",
                source_->bytes_.size(), " bytes, so the file is cut short or corrupt");
}

size_t Table::place_of(Field field) const {
  const size_t offset =
      *this ? raw().GetOptionalFieldOffset(flatbuffers::FieldIndexToOffset(field.id)) : 0;
  return offset == 0 ? 0 : start_ + offset;
}

size_t Table::follow(size_t place, Field field) const {
  if (place == 0) return 0;
  const size_t offset = source_->verifier_.VerifyOffset(place);
  if (offset == 0) fail_at(place, field);
  return offset == 0 ? 0 : place + offset;
}

absl::string_view Table::inline_bytes(Field field, size_t size) const {
  const size_t place = place_of(field);
  if (place == 0) return {};
  if (source_->verifier_.Verify(place, size)) return source_->bytes_.substr(place, size);
  fail_at(place, field);
  return {};
}

absl::string_view Table::elements(Field field, size_t width) const {
  const size_t start = follow(place_of(field), field);
  if (start == 0) return {};
  const uint8_t* vector = address(source_->bytes_, start);
  if (!source_->verifier_.VerifyVectorOrString(vector, width)) {
    fail_at(start, field);
    return {};
  }
  return source_->bytes_.substr(start + sizeof(uint32_t),
                                width * flatbuffers::ReadScalar<uint32_t>(vector));
}

std::string Table::copy(Field field, size_t width) const {
  const absl::string_view bytes = elements(field, width);
  return source_->spend(bytes.size()) ? std::string(bytes) : "";
}

// A vtable gives no sizes, but a field ends where the next one starts, and is aligned to its size.
std::vector<Table::Slot> Table::slots() const {
  const auto entry = [&](size_t index) {
    return flatbuffers::ReadScalar<uint16_t>(raw().GetVTable() + index * sizeof(uint16_t));
  };
  if (!*this || entry(0) < 2 * sizeof(uint16_t) || !source_->spend(entry(0))) return {};
  std::vector<std::pair<size_t, uint16_t>> places;
  for (size_t i = 2; i < entry(0) / sizeof(uint16_t); ++i) {
    if (entry(i) != 0) places.emplace_back(start_ + entry(i), i - 2);
  }
  std::sort(places.begin(), places.end());
  std::vector<Slot> found;
  found.reserve(places.size());
  for (size_t i = 0; i < places.size(); ++i) {
    const auto [place, id] = places[i];
    const size_t end = std::min(i + 1 < places.size() ? places[i + 1].first : start_ + entry(1),
                                source_->bytes_.size());
    uint8_t width = sizeof(uint64_t);
    while (width > 1 && (place % width != 0 || place + width > end)) width /= 2;
    const size_t offset = width >= sizeof(uint32_t) ? source_->verifier_.VerifyOffset(place) : 0;
    found.push_back({id, width, offset != 0 && offset % sizeof(uint32_t) == 0});
  }
  std::sort(found.begin(), found.end(), [](const Slot& a, const Slot& b) { return a.id < b.id; });
  return found;
}

}  // namespace coco::internal::tflite
