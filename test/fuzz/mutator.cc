#include "coco/test/fuzz/mutator.h"

#include <algorithm>
#include <cstring>

#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_replace.h"
#include "absl/strings/str_split.h"
#include "coco/ir/onnx/internal/proto/wire.h"
#include "coco/ir/ops/builtin_ops.h"

namespace coco::test {
namespace {

constexpr absl::string_view kKeywords =
    "graph module method function parameter attribute schema reads builtin doc block return name "
    "at meta weights size hex none true false sequence optional opaque min max def self pass tuple "
    "tensor full random None True False Tensor int float bool str location offset length "
    "if elif else for while in is not and or break continue range len enumerate zip reversed list "
    "shape append extend";
// Pieces of script that take several tokens, with line breaks as a dictionary spells them.
constexpr absl::string_view kPhrases[] = {"for i in range(3):",
                                          "for i, y in enumerate(x):",
                                          " for y in x]",
                                          "while x:",
                                          "if x:",
                                          "elif x:",
                                          "else:",
                                          " if x else ",
                                          " is not None",
                                          " not in ",
                                          ".shape",
                                          ".shape[-1]",
                                          "len(x)",
                                          "[0]",
                                          "[1:]",
                                          "[::-1]",
                                          "[:, None]",
                                          "[..., -1]",
                                          " += ",
                                          " // ",
                                          "\\x0a    ",
                                          "\\x0a        "};
constexpr absl::string_view kOtherNumbers[] = {"?",   "N",   "N+1",  "(N-3)//2", "*",     "nan",
                                               "inf", "0.5", "-0.0", "1e30",     "1e-30", "-inf"};

bool is_in_word(char c) { return absl::ascii_isalnum(c) || c == '_' || c == '.' || c == '-'; }

std::vector<absl::string_view> words_in(absl::string_view text) {
  std::vector<absl::string_view> words;
  for (const char* next = text.begin(); next != text.end();) {
    const char* start = std::find_if(next, text.end(), is_in_word);
    next = std::find_if_not(start, text.end(), is_in_word);
    if (next != start) words.emplace_back(start, next - start);
  }
  return words;
}

}  // namespace

// NOLINTNEXTLINE(bugprone-random-generator-seed): seed() comes before each mutation.
Mutator::Mutator() : dtypes_(absl::StrSplit(enum_names(DType()), ", ")) {
  const OpSet ops = builtin_ops();
  for (const OpKind* kind : ops.kinds()) {
    ops_.emplace_back(kind->short_name());
    for (const absl::string_view name : words_in(kind->attributes)) attributes_.emplace_back(name);
  }
}

std::vector<std::string> Mutator::dictionary() const {
  std::vector<std::string> words = absl::StrSplit(kKeywords, ' ');
  for (const absl::string_view phrase : kPhrases) words.emplace_back(phrase);
  for (const auto* list : {&ops_, &attributes_, &dtypes_}) {
    words.insert(words.end(), list->begin(), list->end());
  }
  std::sort(words.begin(), words.end());
  words.erase(std::unique(words.begin(), words.end()), words.end());
  return words;
}

// A small one, or one that is near where some width or sum overflows.
int64_t Mutator::integer() {
  if (below(2) == 0) return static_cast<int64_t>(below(9)) - 2;
  constexpr int kPowers[] = {7, 8, 16, 20, 31, 32, 40, 61, 62, 62, 63, 63, 63};
  const uint64_t near = (uint64_t{1} << one_of(kPowers)) - below(2);
  return static_cast<int64_t>(below(4) == 0 ? 0 - near : near);
}

std::string Mutator::word_like(absl::string_view word) {
  if (absl::ascii_isdigit(word[0]) || word[0] == '-') {
    return below(6) == 0 ? std::string(one_of(kOtherNumbers)) : absl::StrCat(integer());
  }
  if (std::count(dtypes_.begin(), dtypes_.end(), word) > 0) return one_of(dtypes_);
  return one_of(absl::ascii_isupper(word[0]) ? ops_ : attributes_);
}

std::string Mutator::mutate_text(std::string text) {
  const std::vector<absl::string_view> words = words_in(text);
  if (words.empty()) return text;
  absl::string_view word = one_of(words);
  for (int i = 0; i < 2 && !absl::ascii_isdigit(word.back()); ++i) word = one_of(words);
  const size_t at = word.data() - text.data();
  const size_t line = text.rfind('\n', at) + 1;
  const size_t line_size = text.find('\n', at) - line + 1;
  switch (below(12)) {
    case 0:
    case 1:
      return absl::StrReplaceAll(text, {{word, word_like(word)}});
    case 2:
      return text.replace(at, word.size(), std::string(one_of(words)));
    case 3:
      return text.insert(at, word_like(word) + ",");
    case 4:
      return text.erase(at, word.size() + (text[at + word.size()] == ',' ? 1 : 0));
    case 5:
      return text.insert(line, text.substr(line, line_size));
    case 6: {  // Result types that are left out follow whatever else changes.
      const size_t type = text.find(") : ", line);
      return type == text.npos ? text : text.erase(type + 1, text.find('\n', type) - type - 1);
    }
    default:
      return text.replace(at, word.size(), word_like(word));
  }
}

std::string Mutator::mutate_message(absl::string_view bytes) {
  using internal::onnx::Field;
  using internal::onnx::Message;
  const absl::StatusOr<Message> message = Message::parse(bytes);
  const bool is_name = std::all_of(bytes.begin(), bytes.end(), absl::ascii_isgraph);
  if (is_name && !bytes.empty()) return below(4) == 0 ? "" : word_like(bytes);
  if (!message.ok() || bytes.empty()) {  // Perhaps the elements of a tensor.
    std::string elements(bytes);
    if (const int64_t value = integer(); elements.size() >= sizeof value) {
      std::memcpy(&elements[below(elements.size() / sizeof value) * sizeof value], &value,
                  sizeof value);
    }
    return elements;
  }

  // Larger fields are chosen more often.
  const char* chosen = &bytes[below(bytes.size())];
  const Field& field = *std::find_if(message->begin(), message->end(),
                                     [&](const Field& f) { return chosen < f.encoded.end(); });
  internal::onnx::Output out;
  out.append(bytes.substr(0, field.encoded.data() - bytes.data()));
  const size_t choice = below(32);
  if (choice < 3) out.append(field.encoded);
  if (choice == 0) {
    out.append(field.encoded);
  } else if (choice == 1) {
    out.add_integer(1 + below(25), integer());
  } else if (choice == 2) {
    out.add_bytes(1 + below(25), field.bytes);
  } else if (choice > 3 && field.has_bytes) {
    out.add_bytes(field.number, mutate_message(field.bytes));
  } else if (choice > 3) {
    out.add_integer(field.number, choice < 12 ? static_cast<int64_t>(below(28)) : integer());
  }
  out.append(bytes.substr(field.encoded.end() - bytes.data()));
  return out.to_string();
}

}  // namespace coco::test
