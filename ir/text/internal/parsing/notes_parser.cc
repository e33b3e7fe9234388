#include "coco/ir/text/internal/parsing/notes_parser.h"

#include <string>
#include <utility>

#include "absl/container/inlined_vector.h"

namespace coco::internal {
namespace {

// Reads ":NUMBER", if that comes next.
absl::Status parse_position(Lexer& lexer, int& position) {
  if (!lexer.accept(":")) return absl::OkStatus();
  const size_t offset = lexer.token().offset;
  COCO_ASSIGN_OR_RETURN(const int64_t number, lexer.take_integer(/*negative=*/lexer.accept("-")));
  position = static_cast<int>(number);
  if (position == number) return absl::OkStatus();
  return lexer.source().error(offset, "the integer does not fit in i32");
}

}  // namespace

absl::StatusOr<Location> parse_location(Lexer& lexer) {
  absl::InlinedVector<Location, 1> places;
  do {
    COCO_ASSIGN_OR_RETURN(const std::string name, lexer.take_name("the name of a file or a layer"));
    int line = 0;
    int column = 0;
    COCO_RETURN_IF_ERROR(parse_position(lexer, line));
    COCO_RETURN_IF_ERROR(parse_position(lexer, column));
    places.emplace_back(name, line, column);
  } while (lexer.accept(","));
  return places.size() == 1 ? places[0] : Location::fuse(places);
}

absl::Status parse_metadata(Lexer& lexer, Metadata& metadata) {
  if (!lexer.accept("meta")) return absl::OkStatus();
  COCO_RETURN_IF_ERROR(lexer.expect("{"));
  return parse_list(lexer, "}", [&]() -> absl::Status {
    auto& [key, value] = metadata.emplace_back();
    COCO_ASSIGN_OR_RETURN(key, lexer.take_string());
    COCO_RETURN_IF_ERROR(lexer.expect(":"));
    COCO_ASSIGN_OR_RETURN(value, lexer.take_string());
    return absl::OkStatus();
  });
}

absl::Status parse_notes(Lexer& lexer, Op* op) {
  if (lexer.accept("name")) {
    COCO_ASSIGN_OR_RETURN(std::string name, lexer.take_name("the op's name"));
    op->set_name(std::move(name));
  }
  if (lexer.accept("at")) {
    COCO_ASSIGN_OR_RETURN(Location location, parse_location(lexer));
    op->set_location(std::move(location));
  }
  Metadata metadata;
  COCO_RETURN_IF_ERROR(parse_metadata(lexer, metadata));
  op->set_metadata(std::move(metadata));
  return absl::OkStatus();
}

}  // namespace coco::internal
