#include "coco/ir/command/internal/files/npy.h"

#include <algorithm>
#include <cstdint>
#include <cstring>
#include <memory>
#include <optional>
#include <utility>
#include <vector>

#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_replace.h"
#include "coco/core/internal/text/quoting.h"
#include "coco/core/status.h"
#include "coco/ir/text/internal/lexing/lexer.h"

namespace coco::internal {
namespace {

constexpr absl::string_view kMagic = "\x93NUMPY";

constexpr std::pair<absl::string_view, DType> kCodes[] = {
    {"b1", DType::kBool}, {"?", DType::kBool}, {"i1", DType::kI8},   {"i2", DType::kI16},
    {"i4", DType::kI32},  {"i8", DType::kI64}, {"u1", DType::kU8},   {"u2", DType::kU16},
    {"u4", DType::kU32},  {"u8", DType::kU64}, {"f2", DType::kF16},  {"f4", DType::kF32},
    {"f8", DType::kF64},  {"c8", DType::kC64}, {"c16", DType::kC128}};

struct Header {
  std::string descr;
  std::optional<bool> fortran_order;
  std::optional<std::vector<int64_t>> shape;
};

absl::Status parse_entry(Lexer& lexer, Header& header) {
  COCO_ASSIGN_OR_RETURN(const std::string key, lexer.take_string());
  COCO_RETURN_IF_ERROR(lexer.expect(":"));
  if (key == "descr") {
    COCO_ASSIGN_OR_RETURN(header.descr, lexer.take_string());
  } else if (key == "fortran_order" && (lexer.at("True") || lexer.at("False"))) {
    header.fortran_order = lexer.take().is("True");
  } else if (key == "shape" && lexer.accept("(")) {
    header.shape.emplace();
    return parse_list(lexer, ")", [&]() -> absl::Status {
      COCO_ASSIGN_OR_RETURN(header.shape->emplace_back(), lexer.take_integer());
      return absl::OkStatus();
    });
  }
  return absl::OkStatus();
}

// It is a Python dictionary, in which Python 2 wrote a size as 3L.
absl::StatusOr<Header> parse_header(absl::string_view written) {
  const std::string text = absl::StrReplaceAll(written, {{"L,", ","}, {"L)", ")"}});
  Header header;
  if (const absl::StatusOr<Source> source = Source::create("", text); source.ok()) {
    Lexer lexer(*source, Lexer::Dialect::kScript);
    lexer.take();
    const bool is_read = lexer.accept("{") &&
                         parse_list(lexer, "}", [&] { return parse_entry(lexer, header); }).ok();
    if (is_read && !header.descr.empty() && header.fortran_order && header.shape) return header;
  }
  return error("the .npy header is malformed, or is that of a structured array");
}

DType dtype_in(absl::string_view descr) {
  if (!descr.empty() && absl::StrContains("<>|=", descr[0])) descr.remove_prefix(1);
  for (const auto& [code, dtype] : kCodes) {
    if (code == descr) return dtype;
  }
  return DType::kUnknown;
}

void swap_bytes(DType dtype, absl::Span<char> data) {
  const bool is_complex = dtype == DType::kC64 || dtype == DType::kC128;
  const size_t width = bit_width(dtype) / (is_complex ? 16 : 8);
  for (size_t i = 0; i + width <= data.size(); i += width) std::reverse(&data[i], &data[i] + width);
}

// `stored` holds its elements with the first axis fastest.
absl::StatusOr<Tensor> to_row_major(const Tensor& stored) {
  void* data = nullptr;
  COCO_ASSIGN_OR_RETURN(Tensor tensor, Tensor::allocate(stored.dtype(), stored.shape(), &data));
  const size_t width = bit_width(stored.dtype()) / 8;
  for (int64_t from = 0; from < stored.num_elements(); ++from) {
    int64_t rest = from;
    int64_t to = 0;
    for (const int64_t size : stored.shape()) {
      to = to * size + rest % size;
      rest /= size;
    }
    std::memcpy(static_cast<char*>(data) + to * width, &stored.bytes()[from * width], width);
  }
  return tensor;
}

template <class From, class To>
absl::StatusOr<Tensor> convert(const Tensor& from) {
  void* data = nullptr;
  COCO_ASSIGN_OR_RETURN(Tensor to, Tensor::allocate(dtype_of<To>(), from.shape(), &data));
  const absl::Span<const From> values = from.values<From>();
  std::transform(values.begin(), values.end(), static_cast<To*>(data),
                 [](From value) { return static_cast<To>(value); });
  return to;
}

}  // namespace

absl::StatusOr<Tensor> parse_npy(std::string file, DType wanted) {
  const auto owner = std::make_shared<const std::string>(std::move(file));
  return parse_npy(SharedBytes{*owner, owner}, wanted);
}

absl::StatusOr<Tensor> parse_npy(SharedBytes shared, DType wanted) {
  const absl::string_view file = shared.bytes;
  if (absl::StartsWith(file, "PK"))
    return error("the file is a .npz or zip archive, expected .npy");
  if (!absl::StartsWith(file, kMagic)) return error("the file is not in the .npy format");
  constexpr size_t kLengthAt = 8;  // After the magic and the two bytes of the version.
  if (file.size() < kLengthAt + 4) return error("the .npy header is truncated");
  const int version = static_cast<uint8_t>(file[kMagic.size()]);
  if (version < 1 || version > 3)
    return error("the .npy version is ", version, ", expected 1 to 3");
  const size_t start = kLengthAt + (version == 1 ? 2 : 4);
  uint32_t length = 0;
  std::memcpy(&length, &file[kLengthAt], start - kLengthAt);
  if (length > file.size() - start) return error("the .npy header is truncated");

  COCO_ASSIGN_OR_RETURN(const Header header, parse_header(file.substr(start, length)));
  const DType dtype = dtype_in(header.descr);
  if (dtype == DType::kUnknown) {
    return error("the element type is ", quote(header.descr), ", expected numbers or bools");
  }
  shared.bytes.remove_prefix(start + length);
  if (absl::StartsWith(header.descr, ">")) {
    const auto swapped = std::make_shared<std::string>(shared.bytes);
    swap_bytes(dtype, absl::MakeSpan(*swapped));
    shared = {*swapped, swapped};
  }
  COCO_ASSIGN_OR_RETURN(Tensor tensor,
                        Tensor::borrow(dtype, *header.shape, shared.bytes, shared.owner));
  if (*header.fortran_order) {
    COCO_ASSIGN_OR_RETURN(tensor, to_row_major(tensor));
  }
  return wanted == DType::kBF16 && dtype == DType::kF32 ? convert<float, BFloat16>(tensor) : tensor;
}

absl::Status write_npy(const Tensor& tensor,
                       absl::FunctionRef<absl::Status(absl::string_view)> sink) {
  if (tensor.dtype() == DType::kBF16) {
    COCO_ASSIGN_OR_RETURN(const Tensor wide, convert<BFloat16, float>(tensor));
    return write_npy(wide, sink);
  }
  const auto* code = std::find_if(std::begin(kCodes), std::end(kCodes), [&](const auto& entry) {
    return entry.second == tensor.dtype();
  });
  if (code == std::end(kCodes)) return error("a .npy file cannot hold ", to_string(tensor.dtype()));

  std::string header =
      absl::StrCat("{'descr': '", bit_width(tensor.dtype()) == 8 ? "|" : "<", code->first,
                   "', 'fortran_order': False, 'shape': (", absl::StrJoin(tensor.shape(), ", "),
                   tensor.rank() == 1 ? ",), }" : "), }");
  constexpr size_t kBeforeHeader = 10;
  constexpr size_t kAlignment = 64;
  header.append(kAlignment - 1 - (kBeforeHeader + header.size()) % kAlignment, ' ') += '\n';
  const char version_and_length[] = {1, 0, static_cast<char>(header.size()),
                                     static_cast<char>(header.size() >> 8)};
  COCO_RETURN_IF_ERROR(
      sink(absl::StrCat(kMagic, absl::string_view(version_and_length, 4), header)));
  return sink(tensor.bytes());
}

}  // namespace coco::internal
