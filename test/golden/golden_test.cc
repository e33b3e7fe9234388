// Replays the transcripts in cases/ through the command, each in an empty folder:
//
//   ## A comment.
//   --- NAME            the lines that follow are that file
//   --- NAME escaped    the same with C escapes, and without the line breaks
//   $ coco ARGUMENTS [< FILE]
//   $ cat FILE
//
// A command is followed by its standard output, its standard error after "! ", and its exit status
// unless that is 0. To write those anew:
//
//   tools/bazelw run //test:golden_test -- --update
#include "coco/test/support/golden.h"

#include <algorithm>
#include <filesystem>
#include <sstream>
#include <string>
#include <utility>
#include <vector>

#include "absl/strings/escaping.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_split.h"
#include "absl/strings/strip.h"
#include "coco/core/internal/file.h"
#include "coco/ir/command/command.h"
#include "coco/test/support/folder.h"
#include "coco/test/support/status.h"
#include "gtest/gtest.h"

namespace coco {
namespace {

namespace fs = std::filesystem;

constexpr char kCases[] = "test/golden/cases";

// A line that starts with a marker, and those up to the next one.
struct Section {
  std::string heading;
  std::string body;
  std::string blank_lines;  // At its end.
};

std::vector<Section> split_sections(absl::string_view text) {
  std::vector<Section> sections;
  for (const absl::string_view line : absl::StrSplit(absl::StripSuffix(text, "\n"), '\n')) {
    if (sections.empty() || absl::StartsWith(line, "##") || absl::StartsWith(line, "--- ") ||
        absl::StartsWith(line, "$ ")) {
      sections.push_back({std::string(line), "", ""});
    } else if (Section& last = sections.back(); line.empty()) {
      last.blank_lines += '\n';
    } else {
      absl::StrAppend(&last.body, std::exchange(last.blank_lines, ""), line, "\n");
    }
  }
  return sections;
}

std::string contents_of(const std::string& path) {
  const absl::StatusOr<std::string> contents = internal::read_file(path);
  EXPECT_OK(contents);
  return contents.value_or("");
}

void make_file(absl::string_view name, std::string contents) {
  if (absl::ConsumeSuffix(&name, " escaped")) {
    contents.erase(std::remove(contents.begin(), contents.end(), '\n'), contents.end());
    ASSERT_TRUE(absl::CUnescape(std::string(contents), &contents)) << name;
  }
  ASSERT_OK(internal::write_file(std::string(name), contents));
}

std::string run(absl::string_view line) {
  if (absl::ConsumePrefix(&line, "cat ")) return contents_of(std::string(line));
  EXPECT_TRUE(absl::ConsumePrefix(&line, "coco")) << line;
  const std::pair<std::string, std::string> parts = absl::StrSplit(line, " < ");
  const std::vector<std::string> arguments = absl::StrSplit(parts.first, ' ', absl::SkipEmpty());
  std::istringstream in(parts.second.empty() ? "" : contents_of(parts.second));
  std::ostringstream out;
  std::ostringstream err;
  const int status = run_command(arguments, {in, out, err});

  std::string transcript = out.str();
  std::istringstream errors(err.str());
  for (std::string text; std::getline(errors, text);) {
    absl::StrAppend(&transcript, text.empty() ? "!" : "! ", text, "\n");
  }
  if (status != 0) absl::StrAppend(&transcript, "[exit ", status, "]\n");
  return transcript;
}

class Golden : public testing::TestWithParam<std::string> {};

TEST_P(Golden, Matches) {
  const fs::path start = fs::current_path();
  const std::string path = test::source_path(absl::StrCat(kCases, "/", GetParam(), ".txt"));
  const std::vector<Section> sections = split_sections(contents_of(path));

  const test::Folder folder;
  fs::current_path(folder / ".");
  std::string updated;
  for (const auto& [heading, body, blank_lines] : sections) {
    if (absl::StartsWith(heading, "--- ")) make_file(heading.substr(4), body);
    const std::string actual = absl::StartsWith(heading, "$ ") ? run(heading.substr(2)) : body;
    EXPECT_TRUE(test::is_updating() || actual == body)
        << path << ", after line " << std::count(updated.begin(), updated.end(), '\n') << ":\n"
        << heading << "\nexpected:\n"
        << body << "found:\n"
        << actual;
    absl::StrAppend(&updated, heading, "\n", actual, blank_lines);
  }
  fs::current_path(start);
  if (test::is_updating()) {
    EXPECT_OK(internal::write_file(path, updated));
  }
}

std::vector<std::string> case_names() {
  std::vector<std::string> names;
  for (const auto& entry : fs::directory_iterator(kCases)) names.push_back(entry.path().stem());
  std::sort(names.begin(), names.end());
  return names;
}

INSTANTIATE_TEST_SUITE_P(Cases, Golden, testing::ValuesIn(case_names()),
                         [](const auto& info) { return info.param; });

}  // namespace
}  // namespace coco
