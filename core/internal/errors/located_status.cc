#include "coco/core/located_status.h"

#include <algorithm>
#include <string>
#include <utility>

#include "absl/strings/cord.h"
#include "absl/strings/match.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "coco/core/internal/errors/call_trace.h"

namespace coco {
namespace {

constexpr char kLocationPayload[] = "coco.location";
constexpr char kCallersPayload[] = "coco.callers";

// A place is "LINE:COLUMN:LENGTH:NAME", and ';' ends a location.
[[gnu::cold]] std::string encode(const Location& location) {
  std::string text;
  for (const Location::Place& place : location.places()) {
    absl::StrAppend(&text, place.line, ":", place.column, ":", place.name.size(), ":", place.name);
  }
  return text + ';';
}

template <class Number>
bool take_number(absl::string_view& text, Number& number) {
  const size_t colon = text.find(':');
  if (colon == text.npos || !absl::SimpleAtoi(text.substr(0, colon), &number)) return false;
  text.remove_prefix(colon + 1);
  return true;
}

std::string payload_of(const absl::Status& status, const char* key) {
  return std::string(status.GetPayload(key).value_or(absl::Cord()));
}

std::vector<Location> decode(absl::string_view text) {
  std::vector<Location> locations;
  std::vector<Location> places;
  while (!text.empty()) {
    if (text[0] == ';') {
      text.remove_prefix(1);
      locations.push_back(Location::fuse(std::exchange(places, {})));
      continue;
    }
    int line = 0;
    int column = 0;
    size_t length = 0;
    if (!take_number(text, line) || !take_number(text, column) || !take_number(text, length)) break;
    places.emplace_back(text.substr(0, length), line, column);
    text.remove_prefix(std::min(length, text.size()));
  }
  return locations;
}

}  // namespace

Location location_of(const absl::Status& status) {
  return Location::fuse(decode(payload_of(status, kLocationPayload)));
}

std::vector<Location> internal::callers_of(const absl::Status& status) {
  return decode(payload_of(status, kCallersPayload));
}

[[gnu::cold]] absl::Status error_at(const Location& location, const absl::Status& problem) {
  if (!location.is_known()) return problem;
  return with_location(with_context(problem, location.to_string()), location);
}

[[gnu::cold]] absl::Status with_location(absl::Status status, const Location& location) {
  if (location.is_known()) status.SetPayload(kLocationPayload, absl::Cord(encode(location)));
  return status;
}

absl::Status with_context(const absl::Status& status, absl::string_view context) {
  return with_message(status, absl::StrCat(context, ": ", status.message()));
}

absl::Status with_message(const absl::Status& status, absl::string_view message) {
  absl::Status changed(status.code(), message);
  status.ForEachPayload(
      [&](absl::string_view key, const absl::Cord& payload) { changed.SetPayload(key, payload); });
  return changed;
}

absl::Status internal::called_from(const absl::Status& status, const Location& site,
                                   absl::string_view caller) {
  constexpr int kMostLines = 16;
  constexpr char kElision[] = "\n  ...";
  const absl::string_view message = status.message();
  if (absl::EndsWith(message, kElision) || (!site.is_known() && caller.empty())) return status;
  if (std::count(message.begin(), message.end(), '\n') >= kMostLines)
    return with_message(status, absl::StrCat(message, kElision));
  const std::string place = site.is_known() ? site.to_string() : std::string(caller);
  absl::Status traced = with_message(status, absl::StrCat(message, "\n  called from ", place));
  if (site.is_known())
    traced.SetPayload(kCallersPayload,
                      absl::Cord(payload_of(status, kCallersPayload) + encode(site)));
  return traced;
}

}  // namespace coco
