#include "coco/ir/graph/internal/structure/note_store.h"

#include <algorithm>
#include <atomic>
#include <cstring>
#include <new>
#include <utility>

namespace coco::internal {
namespace {

constexpr size_t kWord = sizeof(uint64_t);
constexpr size_t kChunkBits = 13;  // 64 KiB, as the largest slab of ops is.

// Longer text is shared, as a Location or a string, and not copied for each op.
constexpr size_t kLongestPacked = 255;

bool packs(absl::string_view name) { return name.size() <= kLongestPacked; }
bool packs(const Location& location) {
  const std::optional<PlaceView> place = lone_place(location);
  return place ? packs(place->name) : !location.is_known();
}

const Notes& no_notes() {
  static const Notes* const none = new Notes;
  return *none;
}

}  // namespace

struct NoteStore::Record {
  // All that follows it is never written again, so it may be copied while another thread unpacks.
  std::atomic<Notes*> unpacked;
  int line;  // Or the next free record.
  int column;
  uint8_t name_size;
  uint8_t place_size;
  bool has_place;
  uint8_t words;

  static constexpr size_t kTextOffset = 20;
  char* text() { return reinterpret_cast<char*>(this) + kTextOffset; }
  absl::string_view name() { return {text(), name_size}; }
  PlaceView place() { return {{text() + name_size, place_size}, line, column}; }
  Location location() { return has_place ? Location(place().name, line, column) : Location(); }
};

inline NoteStore::Record& NoteStore::record(Ticket ticket) const {
  uint64_t* chunk = chunks_.data()[ticket >> kChunkBits].get();
  return *reinterpret_cast<Record*>(chunk + ticket % (1U << kChunkBits));
}

inline Notes* NoteStore::unpacked(Ticket ticket) const {
  return ticket == 0 ? nullptr : record(ticket).unpacked.load(std::memory_order_acquire);
}

Notes& NoteStore::unpack(Record& packed) const {
  const std::scoped_lock lock(unpacking_);
  if (Notes* notes = packed.unpacked.load(std::memory_order_relaxed)) return *notes;
  Notes* notes = nullptr;
  if (spare_notes_.empty()) {
    notes = notes_.emplace_back(std::make_unique<Notes>()).get();
  } else {
    notes = spare_notes_.back();
    spare_notes_.pop_back();
  }
  notes->name.assign(packed.text(), packed.name_size);
  notes->location = packed.location();
  packed.unpacked.store(notes, std::memory_order_release);
  return *notes;
}

const Notes& NoteStore::read(Ticket ticket) const {
  if (const Notes* notes = unpacked(ticket)) return *notes;
  return ticket == 0 ? no_notes() : unpack(record(ticket));
}

const Metadata& NoteStore::metadata_view(Ticket ticket) const {
  const Notes* notes = unpacked(ticket);
  return (notes ? *notes : no_notes()).metadata;
}

absl::string_view NoteStore::name_view(Ticket ticket) const {
  if (const Notes* notes = unpacked(ticket)) return notes->name;
  return ticket == 0 ? "" : record(ticket).name();
}

Location NoteStore::location_copy(Ticket ticket) const {
  if (const Notes* notes = unpacked(ticket)) return notes->location;
  return ticket == 0 ? Location() : record(ticket).location();
}

bool NoteStore::has_location(Ticket ticket) const {
  if (const Notes* notes = unpacked(ticket)) return notes->location.is_known();
  return ticket != 0 && record(ticket).has_place;
}

[[gnu::cold]] void NoteStore::add_chunk() {
  // They double, so that a small graph stays small. The first holds the longest record.
  constexpr size_t kFirstChunkBits = 7;
  const size_t index = chunks_.size();
  COCO_CHECK(index + 1 < size_t{1} << (32 - kChunkBits), "OpManager",
             "a manager holds at most 32 GiB of names");
  const size_t words = size_t{1} << std::min(kFirstChunkBits + index, kChunkBits);
  chunks_.emplace_back(new uint64_t[words]);  // Not make_unique, which would zero it.
  limit_ = static_cast<Ticket>((index << kChunkBits) + words);
  next_ = std::max<Ticket>(limit_ - words, 1);
}

inline NoteStore::Ticket NoteStore::allocate(size_t words) {
  if (words < free_.size() && free_[words] != 0)
    return std::exchange(free_[words], record(free_[words]).line);
  if (ABSL_PREDICT_FALSE(limit_ - next_ < words)) add_chunk();
  return std::exchange(next_, next_ + words);
}

ABSL_ATTRIBUTE_ALWAYS_INLINE inline NoteStore::Ticket NoteStore::pack(
    absl::string_view name, const std::optional<PlaceView>& place) {
  static constexpr PlaceView kNowhere;
  const PlaceView& at = place ? *place : kNowhere;
  const size_t words = (Record::kTextOffset + name.size() + at.name.size() + kWord - 1) / kWord;
  const Ticket ticket = allocate(words);
  auto* packed = new (&record(ticket)) Record{{nullptr},
                                              at.line,
                                              at.column,
                                              static_cast<uint8_t>(name.size()),
                                              static_cast<uint8_t>(at.name.size()),
                                              place.has_value(),
                                              static_cast<uint8_t>(words)};
  std::copy(at.name.begin(), at.name.end(), std::copy(name.begin(), name.end(), packed->text()));
  return ticket;
}

// Either may be a view of the old record.
[[gnu::noinline]] void NoteStore::repack(Ticket& ticket, absl::string_view name,
                                         const std::optional<PlaceView>& place) {
  const Ticket fresh = pack(name, place);
  drop(ticket);
  ticket = fresh;
}

// Setting what is there already leaves views of it valid.
void NoteStore::set_name(Ticket& ticket, std::string name) {
  if (unpacked(ticket) || !packs(name)) {
    if (std::string& old = edit(ticket).name; old != name) old = std::move(name);
  } else {
    repack(ticket, name,
           has_location(ticket) ? std::optional(record(ticket).place()) : std::nullopt);
  }
}

void NoteStore::set_location(Ticket& ticket, const Location& location) {
  if (unpacked(ticket) || !packs(location)) {
    if (Location& old = edit(ticket).location; old != location) old = location;
  } else {
    repack(ticket, name_view(ticket), lone_place(location));
  }
}

void NoteStore::suggest_location(Ticket& ticket, const Location& location) {
  const std::optional<PlaceView> place = lone_place(location);
  if (ABSL_PREDICT_TRUE(ticket == 0 && place && packs(place->name))) {
    ticket = pack("", place);
  } else if (!has_location(ticket)) {
    set_location(ticket, location);
  }
}

Notes& NoteStore::edit(Ticket& ticket) {
  if (Notes* notes = unpacked(ticket)) return *notes;
  if (ticket == 0) repack(ticket, "", std::nullopt);
  return unpack(record(ticket));
}

NoteStore::Ticket NoteStore::copy(const NoteStore& other, Ticket ticket) {
  if (ticket == 0) return 0;
  if (const Notes* notes = other.unpacked(ticket)) {
    Ticket twin = 0;
    if (notes->metadata.empty() && !notes->default_value && packs(notes->name) &&
        packs(notes->location)) {
      repack(twin, notes->name, lone_place(notes->location));
    } else {
      edit(twin) = *notes;
    }
    return twin;
  }
  const Record& from = other.record(ticket);
  const Ticket twin = allocate(from.words);
  auto* to = new (&record(twin)) Record;
  to->unpacked.store(nullptr, std::memory_order_relaxed);
  std::memcpy(reinterpret_cast<char*>(to) + kWord, reinterpret_cast<const char*>(&from) + kWord,
              (from.words - 1) * kWord);
  return twin;
}

void NoteStore::free_record(Ticket ticket) {
  Record& freed = record(ticket);
  if (Notes* notes = freed.unpacked.load(std::memory_order_relaxed)) {
    *notes = Notes();
    spare_notes_.push_back(notes);
  }
  if (free_.size() <= freed.words) free_.resize(freed.words + 1);
  freed.line = static_cast<int>(std::exchange(free_[freed.words], ticket));
}

}  // namespace coco::internal
