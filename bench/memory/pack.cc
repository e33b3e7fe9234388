// Packs the buffers of each file, greedily and then with the search.
//
//   pack [--fit BYTES] FILE.csv...
//
// A file has the columns id, lower, upper and size, in any order, under a line that names them. A
// buffer is live from lower up to upper. With --fit the search stops once it has fitted that many
// bytes, and the program exits with 1 if it cannot.
#include <algorithm>
#include <chrono>
#include <cstdio>
#include <fstream>
#include <string>
#include <utility>
#include <vector>

#include "absl/strings/ascii.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_format.h"
#include "absl/strings/str_replace.h"
#include "absl/strings/str_split.h"
#include "coco/core/status.h"
#include "coco/ir/memory/packing.h"

namespace {

std::vector<std::string> cells_of(absl::string_view line) {
  const std::string bare = absl::StrReplaceAll(line, {{"\xEF\xBB\xBF", ""}, {"\"", ""}});
  std::vector<std::string> cells =
      absl::StrSplit(absl::AsciiStrToLower(bare), absl::ByAnyChar(",;\t"));
  for (std::string& cell : cells) absl::StripAsciiWhitespace(&cell);
  return cells;
}

absl::StatusOr<std::vector<coco::BufferRequest>> read_buffers(const std::string& path) {
  std::ifstream file(path);
  std::string line;
  if (!std::getline(file, line)) return coco::error("it is empty, or cannot be read");
  const std::vector<std::string> names = cells_of(line);
  std::vector<coco::BufferRequest> buffers;
  for (int number = 2; std::getline(file, line); ++number) {
    if (line.find_first_not_of(" \r,;\t") == std::string::npos) continue;
    const std::vector<std::string> cells = cells_of(line);
    coco::BufferRequest& buffer = buffers.emplace_back();
    for (const auto& [name, field] :
         {std::pair("lower", &buffer.start), {"upper", &buffer.end}, {"size", &buffer.size}}) {
      const size_t column = std::find(names.begin(), names.end(), name) - names.begin();
      if (column == names.size()) return coco::error("line 1 has no column ", name);
      if (cells.size() != names.size() || !absl::SimpleAtoi(cells[column], field))
        return coco::error("line ", number, " has no whole number under ", name);
    }
  }
  if (buffers.empty()) return coco::error("it has no line of a buffer");
  return buffers;
}

absl::Status pack_file(const std::string& path, int64_t fit) {
  COCO_ASSIGN_OR_RETURN(const std::vector<coco::BufferRequest> buffers, read_buffers(path));
  COCO_ASSIGN_OR_RETURN(const coco::Packing greedy, coco::pack_buffers(buffers, {0, 0}));
  const auto start = std::chrono::steady_clock::now();
  COCO_ASSIGN_OR_RETURN(const coco::Packing best, coco::pack_buffers(buffers, {fit}));
  const std::chrono::duration<double> took = std::chrono::steady_clock::now() - start;
  absl::PrintF("%8d %10d %10d %10d %8.3f  %s\n", buffers.size(), best.lower_bound,
               greedy.arena_bytes, best.arena_bytes, took.count(), path);
  return fit > 0 && best.arena_bytes > fit ? coco::error("it does not fit") : absl::OkStatus();
}

}  // namespace

int main(int argc, char** argv) {
  int64_t fit = 0;
  const int first = argc > 1 && absl::string_view(argv[1]) == "--fit" ? 3 : 1;
  if (argc <= first || argv[first][0] == '-' || (first > 1 && !absl::SimpleAtoi(argv[2], &fit))) {
    absl::FPrintF(stderr, "usage: pack [--fit BYTES] FILE.csv...\n");
    return 2;
  }
  absl::PrintF(" buffers      bound     greedy   searched  seconds\n");
  int failures = 0;
  for (int i = first; i < argc; ++i) {
    const absl::Status status = pack_file(argv[i], fit);
    if (!status.ok()) absl::FPrintF(stderr, "%s: %s\n", argv[i], status.message());
    failures += status.ok() ? 0 : 1;
  }
  return failures > 0 ? 1 : 0;
}
