// libFuzzer's entry points. It passes over flags that start with two dashes, and these are ours:
//
//   --format=EXTENSION   chooses the target
//   --prepare=FOLDER     only writes FOLDER/dictionary and FOLDER/seeds/*, also of the files given
//   --findings=FOLDER    goes on past a broken promise, and keeps the smallest input of each kind
#include <algorithm>
#include <cstdlib>
#include <filesystem>
#include <functional>
#include <string>
#include <system_error>
#include <vector>

#include "absl/strings/ascii.h"
#include "absl/strings/str_split.h"
#include "absl/strings/strip.h"
#include "coco/core/internal/file.h"
#include "coco/test/fuzz/mutator.h"
#include "coco/test/fuzz/seeds.h"
#include "coco/test/fuzz/targets.h"

namespace coco::test {
namespace {

Format format;
std::string findings;

Mutator& mutator() {
  static Mutator made;
  return made;
}

absl::Status prepare(absl::string_view folder, absl::Span<const std::string> files) {
  COCO_ASSIGN_OR_RETURN(const std::set<std::string> seeds, make_seeds(format, files));
  int count = 0;
  for (const std::string& seed : seeds) {
    COCO_RETURN_IF_ERROR(internal::write_file(absl::StrCat(folder, "/seeds/", count++), seed));
  }
  std::string words;
  for (const std::string& word : mutator().dictionary())
    absl::StrAppend(&words, "\"", word, "\"\n");
  return internal::write_file(absl::StrCat(folder, "/dictionary"), words);
}

void start(absl::Span<const char* const> arguments) {
  absl::string_view extension;
  absl::string_view folder;
  std::vector<std::string> files;
  for (absl::string_view argument : arguments) {
    if (absl::ConsumePrefix(&argument, "--format=")) {
      extension = argument;
    } else if (absl::ConsumePrefix(&argument, "--prepare=")) {
      folder = argument;
    } else if (absl::ConsumePrefix(&argument, "--findings=")) {
      findings = std::string(argument);
    } else {
      files.emplace_back(argument);
    }
  }
  const auto* found = std::find_if(std::begin(kFormats), std::end(kFormats),
                                   [&](Format f) { return extension_of(f) == extension; });
  COCO_CHECK(found != std::end(kFormats), "fuzzer", "expected --format=EXTENSION");
  format = *found;
  if (folder.empty()) return;
  const absl::Status status = prepare(folder, files);
  COCO_CHECK(status.ok(), "fuzzer", status.message());
  std::exit(0);
}

// A kind is the plain words in the first line of the message.
void keep_finding(absl::string_view message, absl::string_view input) {
  std::string kind;
  for (const absl::string_view word : absl::StrSplit(message.substr(0, message.find('\n')), ' ')) {
    if (std::all_of(word.begin(), word.end(), absl::ascii_islower)) absl::StrAppend(&kind, word);
  }
  const std::string path = absl::StrCat(findings, "/promise-", std::hash<std::string>()(kind));
  std::error_code missing;  // Its size is then the largest.
  if (input.size() >= std::filesystem::file_size(path, missing)) return;
  const absl::Status status = internal::write_file(path, input);
  COCO_CHECK(status.ok(), "fuzzer", status.message());
}

}  // namespace

// NOLINTBEGIN(readability-identifier-naming): the names are libFuzzer's.
extern "C" size_t LLVMFuzzerMutate(char* data, size_t size, size_t room);

extern "C" int LLVMFuzzerInitialize(const int* argc, char*** argv) {
  start(absl::MakeConstSpan(*argv + 1, *argv + *argc));
  return 0;
}

extern "C" int LLVMFuzzerTestOneInput(const char* data, size_t size) {
  const absl::Status status = try_input(format, {data, size}).status();
  COCO_CHECK(status.ok() || !findings.empty(), "a broken promise", status.message());
  if (!status.ok()) keep_finding(status.message(), {data, size});
  return 0;
}

extern "C" size_t LLVMFuzzerCustomMutator(char* data, size_t size, size_t room, unsigned seed) {
  if (seed % 4 == 0 || (format == Format::kNpy && seed % 4 != 1)) {
    return LLVMFuzzerMutate(data, size, room);
  }
  mutator().seed(seed);
  const std::string mutant = format == Format::kOnnx     ? mutator().mutate_message({data, size})
                             : format == Format::kTflite ? mutator().mutate_tflite({data, size})

                                                         : mutator().mutate_text({data, size});
  return mutant.empty() ? LLVMFuzzerMutate(data, size, room) : mutant.copy(data, room);
}
// NOLINTEND(readability-identifier-naming)

}  // namespace coco::test
