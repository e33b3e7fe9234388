// The preamble of a .coco file, and its weights file.
#include "coco/ir/text/module_text.h"

#include <filesystem>
#include <string_view>
#include <system_error>
#include <utility>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "coco/core/internal/file.h"
#include "coco/core/internal/memory/hash.h"
#include "coco/core/internal/text/quoting.h"
#include "coco/ir/ops/builtin_ops.h"
#include "coco/ir/text/internal/parsing/module_parser.h"
#include "coco/ir/text/internal/printing/module_printer.h"

namespace coco {
namespace {

namespace fs = std::filesystem;
using internal::Lexer;
using internal::quote;
using internal::SharedBytes;
using internal::Source;
using internal::Token;

// The line `weights "NAME" size BYTES`.
struct WeightsLine {
  std::string name;
  uint64_t size = 0;
  size_t offset = 0;
};

std::string print_preamble(const std::optional<WeightsLine>& weights) {
  std::string text = absl::StrCat("coco ", kFormatVersion, "\n");
  if (weights)
    absl::StrAppend(&text, "weights ", quote(weights->name), " size ", weights->size, "\n");
  return text + '\n';
}

absl::StatusOr<std::optional<WeightsLine>> parse_preamble(Lexer& lexer) {
  lexer.take();
  if (lexer.accept("coco")) {
    const size_t offset = lexer.token().offset;
    COCO_ASSIGN_OR_RETURN(const uint64_t version, lexer.take_unsigned());
    if (version == 0) return lexer.source().error(offset, "there is no format version 0");
    if (version > kFormatVersion) {
      return lexer.source().error(offset, "the file has format version ", version,
                                  ", which needs a newer coco: this one reads up to version ",
                                  kFormatVersion);
    }
    lexer.accept(Token::kNewline);
  }
  if (!lexer.accept("weights")) return std::nullopt;
  WeightsLine weights;
  weights.offset = lexer.token().offset;
  COCO_ASSIGN_OR_RETURN(weights.name, lexer.take_string());
  if (absl::StrContains(weights.name, '/') || absl::StrContains(weights.name, '\0')) {
    return lexer.source().error(weights.offset,
                                "found a path, expected the name of a file that "
                                "is in the same folder as the text");
  }
  COCO_RETURN_IF_ERROR(lexer.expect("size"));
  COCO_ASSIGN_OR_RETURN(weights.size, lexer.take_unsigned());
  lexer.accept(Token::kNewline);
  return weights;
}

absl::StatusOr<SharedBytes> map_weights(const WeightsLine& line, const LoadOptions& options) {
  if (!options.weights_folder) return error("the text has a weights file, but no folder is given");
  const std::string path = fs::path(*options.weights_folder) / line.name;
  absl::StatusOr<SharedBytes> weights = internal::map_file(path);
  if (absl::IsNotFound(weights.status()))
    return error("the weights file ", quote(path), " is missing");
  if (!weights.ok() || weights->bytes.size() == line.size) return weights;
  return error("the weights file ", quote(path),
               weights->bytes.size() < line.size ? " is truncated" : " is too long", ": it has ",
               internal::count_of(weights->bytes.size(), "byte"), ", expected ", line.size);
}

absl::StatusOr<Module> parse(std::string text, LoadOptions options) {
  const OpSet builtins = options.text.ops ? OpSet() : builtin_ops();
  if (!options.text.ops) options.text.ops = &builtins;
  COCO_ASSIGN_OR_RETURN(const Source source,
                        Source::create(options.text.file_name, std::move(text)));
  Lexer lexer(source, Lexer::Dialect::kText);
  COCO_ASSIGN_OR_RETURN(const std::optional<WeightsLine> line, parse_preamble(lexer));
  const absl::StatusOr<SharedBytes> weights = line ? map_weights(*line, options) : SharedBytes();
  if (!weights.ok()) return source.error(line->offset, weights.status().message());
  COCO_ASSIGN_OR_RETURN(Module module,
                        internal::parse_module_body(lexer, options, line ? &*weights : nullptr));
  lexer.accept(Token::kNewline);
  if (!lexer.at(Token::kEnd)) return lexer.expected("the end of the file");
  return module;
}

// The weights file that the text at `path` names, or "" if there is no such text.
std::string weights_named_by(const std::string& path) {
  constexpr size_t kLongestPreamble = 4096;
  const absl::StatusOr<SharedBytes> text = internal::map_file(path);
  if (!text.ok()) return "";
  const auto source = Source::create(path, std::string(text->bytes.substr(0, kLongestPreamble)));
  if (!source.ok()) return "";
  Lexer lexer(*source, Lexer::Dialect::kText);
  const absl::StatusOr<std::optional<WeightsLine>> line = parse_preamble(lexer);
  return line.ok() && *line ? (*line)->name : "";
}

// Lays tensors out in a weights file, each buffer once.
class WeightsLayout {
 public:
  // Returns "@OFFSET+SIZE".
  std::string add(const Tensor& tensor) {
    const absl::string_view bytes = tensor.bytes();
    const auto [entry, is_new] = offsets_.try_emplace({bytes.data(), bytes.size()});
    if (is_new) {
      entry->second = size_ + padding(size_);
      size_ = entry->second + bytes.size();
      tensors_.push_back(tensor);
    }
    return absl::StrCat("@", entry->second, "+", bytes.size());
  }

  // Named after its contents, so that it never takes the place of different weights.
  std::optional<WeightsLine> line(const std::string& text_name) const {
    if (tensors_.empty()) return std::nullopt;
    uint64_t hash = 0;
    for (const Tensor& tensor : tensors_) {
      const std::string_view bytes(tensor.bytes().data(), tensor.bytes().size());
      hash = internal::hash_in(hash, std::hash<std::string_view>()(bytes));
    }
    return WeightsLine{absl::StrCat(text_name, ".", absl::Hex(hash, absl::kZeroPad16), ".weights"),
                       size_};
  }

  absl::Status write(const std::string& path) const {
    COCO_ASSIGN_OR_RETURN(const auto file, internal::FileWriter::open(path));
    size_t size = 0;
    for (const Tensor& tensor : tensors_) {
      COCO_RETURN_IF_ERROR(file->write(std::string(padding(size), '\0')));
      COCO_RETURN_IF_ERROR(file->write(tensor.bytes()));
      size += padding(size) + tensor.bytes().size();
    }
    return file->commit();
  }

 private:
  static constexpr size_t kAlignment = 64;
  static size_t padding(size_t size) { return (kAlignment - size % kAlignment) % kAlignment; }

  std::vector<Tensor> tensors_;
  absl::flat_hash_map<std::pair<const void*, size_t>, size_t> offsets_;
  size_t size_ = 0;
};

}  // namespace

absl::StatusOr<Module> module_of(std::shared_ptr<const Graph> graph, UnitOptions options) {
  COCO_CHECK(graph, "module_of", "the graph is null");
  Module module(graph->name(), std::move(options));
  COCO_RETURN_IF_ERROR(module.define({{"forward", nullptr, std::move(graph)}}));
  return module;
}

absl::StatusOr<std::string> print_module(const Module& module, const PrintOptions& options) {
  COCO_ASSIGN_OR_RETURN(const std::string body, internal::print_module_body(module, options));
  return print_preamble(std::nullopt) + body;
}

absl::StatusOr<Module> parse_module(absl::string_view text, const LoadOptions& options) {
  return parse(std::string(text), options);
}

absl::StatusOr<Module> load_module(const std::string& path, LoadOptions options) {
  COCO_ASSIGN_OR_RETURN(std::string text, internal::read_file(path));
  options.text.file_name = path;
  if (!options.weights_folder) {
    options.weights_folder = fs::path(internal::follow_links(path)).parent_path();
  }
  return parse(std::move(text), std::move(options));
}

// Replacing the text is the one step that switches from the old model to the new.
absl::Status save_module(const Module& module, const std::string& path,
                         const SaveOptions& options) {
  WeightsLayout layout;
  PrintOptions print_options;
  print_options.max_elements = options.max_inline_elements;
  print_options.large_tensor = [&](const Tensor& tensor) { return layout.add(tensor); };
  COCO_ASSIGN_OR_RETURN(const std::string body, internal::print_module_body(module, print_options));

  const fs::path target = internal::follow_links(path);
  const fs::path folder = target.parent_path();
  const std::string text_name = target.filename();
  const std::optional<WeightsLine> weights = layout.line(text_name);
  const std::string old_name = weights_named_by(path);

  COCO_ASSIGN_OR_RETURN(const auto text, internal::FileWriter::open(path));
  COCO_RETURN_IF_ERROR(text->write(print_preamble(weights)));
  COCO_RETURN_IF_ERROR(text->write(body));
  std::error_code ignored;
  const bool adds_weights = weights && !fs::exists(folder / weights->name, ignored);
  if (weights) COCO_RETURN_IF_ERROR(layout.write(folder / weights->name));
  if (absl::Status status = text->commit(); !status.ok()) {
    if (adds_weights) fs::remove(folder / weights->name, ignored);
    return status;
  }
  // A copied text still names the original's weights, which are not its to remove.
  const bool was_ours =
      absl::StartsWith(old_name, text_name + ".") && absl::EndsWith(old_name, ".weights") &&
      old_name.size() == text_name.size() + absl::string_view(".0123456789abcdef.weights").size();
  if (was_ours && (!weights || old_name != weights->name)) fs::remove(folder / old_name, ignored);
  return absl::OkStatus();
}

}  // namespace coco
