// What the fuzzer does with one input. The replay test does the same.
#ifndef COCO_TEST_FUZZ_TARGETS_H_
#define COCO_TEST_FUZZ_TARGETS_H_

#include <cstdint>
#include <memory>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "absl/strings/string_view.h"
#include "coco/ir/graph/literal_printer.h"
#include "coco/ir/module/module.h"

namespace coco::test {

enum class Format : uint8_t { kText, kScript, kOnnx, kTflite, kNpy };
inline constexpr Format kFormats[] = {Format::kText, Format::kScript, Format::kOnnx,
                                      Format::kTflite, Format::kNpy};

constexpr absl::string_view extension_of(Format format) {
  constexpr absl::string_view kExtensions[] = {".coco", ".py", ".onnx", ".tflite", ".npy"};
  return kExtensions[static_cast<int>(format)];
}

// kUsed is for a model that was run, or an array that was written and read back.
enum class Reach : uint8_t { kRefused, kRead, kUsed };

// Reads `bytes`, and then verifies, prints, exports, optimises and runs what they hold. Bad input
// is no error here: an error says that coco broke a promise, such as that what it prints reads
// back.
absl::StatusOr<Reach> try_input(Format format, absl::string_view bytes);

// The first of those steps, for any format but kNpy.
absl::StatusOr<Module> read_model(Format format, absl::string_view bytes);

// The graphs of the module's first few methods and functions, each with its calls inlined.
std::vector<std::unique_ptr<Graph>> flat_graphs(const Module& module);

absl::StatusOr<std::string> npy_file(const Tensor& tensor);

// With every element of every tensor.
PrintOptions in_full();

}  // namespace coco::test

#endif  // COCO_TEST_FUZZ_TARGETS_H_
