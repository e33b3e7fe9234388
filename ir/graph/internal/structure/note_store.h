#ifndef COCO_IR_GRAPH_INTERNAL_STRUCTURE_NOTE_STORE_H_
#define COCO_IR_GRAPH_INTERNAL_STRUCTURE_NOTE_STORE_H_

#include <cstddef>
#include <cstdint>
#include <memory>
#include <mutex>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "absl/container/inlined_vector.h"
#include "absl/strings/string_view.h"
#include "coco/core/location.h"
#include "coco/ir/graph/tensor.h"
#include "coco/ir/graph/value.h"

namespace coco::internal {

// The rarely read parts of an op or a value.
struct Notes {
  Location location;
  std::string name;
  Metadata metadata;
  Tensor default_value;  // Of a graph's input.
};

// The notes of one manager. A holder keeps a ticket, which is 0 until it has any.
//
// A name and one place are packed as bytes into chunks, where making, copying and freeing them
// allocates nothing. They are unpacked into Notes once somebody needs a reference to them, or adds
// what does not pack, and those Notes then stay where they are until the ticket is dropped.
// Const methods are safe from many threads.
class NoteStore {
 public:
  using Ticket = uint32_t;

  NoteStore() {}  // NOLINT(modernize-use-equals-default): the default would zero inline storage.

  // Unpacks them, so that a reference sees every later change.
  const Notes& read(Ticket ticket) const;

  // These never unpack. A view lasts until the holder's notes change.
  absl::string_view name_view(Ticket ticket) const;
  Location location_copy(Ticket ticket) const;
  const Metadata& metadata_view(Ticket ticket) const;

  void set_name(Ticket& ticket, std::string name);
  void set_location(Ticket& ticket, const Location& location);
  // The same, unless it has one.
  void suggest_location(Ticket& ticket, const Location& location);
  Notes& edit(Ticket& ticket);
  // A ticket for the same notes as one of `other`'s.
  Ticket copy(const NoteStore& other, Ticket ticket);
  void drop(Ticket& ticket) {
    if (ticket != 0) free_record(std::exchange(ticket, 0));
  }

 private:
  struct Record;

  Record& record(Ticket ticket) const;
  Notes* unpacked(Ticket ticket) const;
  bool has_location(Ticket ticket) const;
  Notes& unpack(Record& packed) const;
  Ticket pack(absl::string_view name, const std::optional<PlaceView>& place);
  void repack(Ticket& ticket, absl::string_view name, const std::optional<PlaceView>& place);
  Ticket allocate(size_t words);
  void free_record(Ticket ticket);
  void add_chunk();

  // A ticket is the number of a chunk, and then that of a word in it.
  absl::InlinedVector<std::unique_ptr<uint64_t[]>, 2> chunks_;
  Ticket next_ = 0;
  Ticket limit_ = 0;
  std::vector<Ticket> free_;  // The first free record of each size, in words.

  mutable std::mutex unpacking_;
  mutable absl::InlinedVector<std::unique_ptr<Notes>, 4> notes_;
  mutable std::vector<Notes*> spare_notes_;
};

}  // namespace coco::internal

#endif  // COCO_IR_GRAPH_INTERNAL_STRUCTURE_NOTE_STORE_H_
