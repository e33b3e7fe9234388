#include "coco/ir/graph/tensor.h"

#include <sys/mman.h>

#include <algorithm>
#include <cstdlib>
#include <cstring>
#include <optional>
#include <utility>

#include "absl/hash/hash.h"
#include "coco/core/internal/memory/hash.h"
#include "coco/core/status.h"

namespace coco {
namespace {

static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "tensors are stored little-endian");

using StringLength = uint64_t;

absl::StatusOr<size_t> size_in_bytes(const Type& type, int64_t elements) {
  const int width = bit_width(type.dtype());
  if (width == 0) return error("the elements of ", type.to_string(), " have no fixed size");
  int64_t bits = 0;
  if (__builtin_mul_overflow(elements, width, &bits)) {
    return error("the size of ", type.to_string(), " overflows, expected fewer than 2^60 bytes");
  }
  return (static_cast<size_t>(bits) + 7) / 8;
}

std::optional<std::vector<absl::string_view>> split_strings(absl::string_view bytes) {
  std::vector<absl::string_view> strings;
  while (!bytes.empty()) {
    StringLength length = 0;
    if (bytes.size() < sizeof length) return std::nullopt;
    std::memcpy(&length, bytes.data(), sizeof length);
    bytes.remove_prefix(sizeof length);
    if (bytes.size() < length) return std::nullopt;
    strings.push_back(bytes.substr(0, length));
    bytes.remove_prefix(length);
  }
  return strings;
}

absl::Status check_contents(const Type& type, int64_t elements, absl::string_view bytes) {
  if (type.dtype() == DType::kString) {
    const auto strings = split_strings(bytes);
    if (strings && strings->size() == static_cast<size_t>(elements)) return absl::OkStatus();
    return error("the data of ", type.to_string(), " is not ",
                 internal::count_of(elements, "string"));
  }
  COCO_ASSIGN_OR_RETURN(const size_t size, size_in_bytes(type, elements));
  if (bytes.size() != size) {
    return error("the data of ", type.to_string(), " has ",
                 internal::count_of(bytes.size(), "byte"), ", expected ", size);
  }
  // Reading any other byte as a bool is undefined behaviour.
  if (type.dtype() == DType::kBool && bytes.find_first_not_of("\0\1", 0, 2) != bytes.npos) {
    return error("the data of ", type.to_string(), " has a byte other than 0 or 1");
  }
  return absl::OkStatus();
}

// Filling a large tensor otherwise spends more time in page faults than in computing. It is a hint.
void ask_for_huge_pages([[maybe_unused]] char* data, [[maybe_unused]] size_t size) {
#ifdef MADV_HUGEPAGE
  constexpr size_t kHugePage = size_t{2} << 20;
  if (size < 16 * kHugePage) return;  // malloc uses smaller blocks again, with their pages.
  const size_t skipped = -reinterpret_cast<uintptr_t>(data) % kHugePage;
  madvise(data + skipped, (size - skipped) / kHugePage * kHugePage, MADV_HUGEPAGE);
#endif
}

}  // namespace

Tensor::Storage::~Storage() { std::free(owned.load(std::memory_order_relaxed)); }

absl::StatusOr<std::unique_ptr<Tensor::Storage>> Tensor::describe(DType dtype, Sizes shape) {
  auto storage = std::make_unique<Storage>();
  storage->type = Type(dtype, Shape(shape.begin(), shape.end()));
  COCO_RETURN_IF_ERROR(storage->type.validate());
  storage->shape.assign(shape.begin(), shape.end());
  for (const int64_t size : shape) storage->num_elements *= size;
  return storage;
}

absl::StatusOr<Tensor> Tensor::allocate(DType dtype, Sizes shape, void** data) {
  COCO_ASSIGN_OR_RETURN(auto storage, describe(dtype, shape));
  COCO_ASSIGN_OR_RETURN(const size_t size, size_in_bytes(storage->type, storage->num_elements));
  *data = std::malloc(std::max<size_t>(size, 1));
  if (!*data) {
    return absl::ResourceExhaustedError(
        absl::StrCat("out of memory for ", storage->type.to_string(), " (", size, " bytes)"));
  }
  ask_for_huge_pages(static_cast<char*>(*data), size);
  storage->owned.store(*data, std::memory_order_relaxed);
  storage->bytes = {static_cast<const char*>(*data), size};
  return Tensor(std::move(storage));
}

absl::StatusOr<Tensor> Tensor::borrow(DType dtype, Sizes shape, absl::string_view bytes,
                                      std::shared_ptr<const void> owner) {
  COCO_ASSIGN_OR_RETURN(auto storage, describe(dtype, shape));
  COCO_RETURN_IF_ERROR(check_contents(storage->type, storage->num_elements, bytes));
  storage->bytes = bytes;
  storage->owner = std::move(owner);
  return Tensor(std::move(storage));
}

absl::StatusOr<Tensor> Tensor::zeros(DType dtype, Sizes shape) {
  void* data = nullptr;
  COCO_ASSIGN_OR_RETURN(Tensor tensor, allocate(dtype, shape, &data));
  std::memset(data, 0, tensor.bytes().size());
  return tensor;
}

absl::StatusOr<Tensor> Tensor::of_strings(Sizes shape, absl::Span<const std::string> values) {
  auto bytes = std::make_shared<std::string>();
  for (const std::string& value : values) {
    const StringLength length = value.size();
    bytes->append(reinterpret_cast<const char*>(&length), sizeof length).append(value);
  }
  return borrow(DType::kString, shape, *bytes, bytes);
}

Tensor Tensor::copy_of(DType dtype, Sizes shape, const void* data, size_t size) {
  void* copy = nullptr;
  absl::StatusOr<Tensor> tensor = allocate(dtype, shape, &copy);
  COCO_CHECK(tensor.ok(), "Tensor::of", tensor.status().message());
  COCO_CHECK(
      tensor->bytes().size() == size, "Tensor::of",
      absl::StrCat("found ", internal::count_of(size * 8 / bit_width(dtype), "value"),
                   ", expected ", tensor->num_elements(), " for ", tensor->type().to_string()));
  std::copy_n(static_cast<const char*>(data), size, static_cast<char*>(copy));
  return *std::move(tensor);
}

const void* Tensor::aligned_data(DType expected) const {
  COCO_CHECK(dtype() == expected, "Tensor::values",
             absl::StrCat("the tensor is ", type().to_string(), ", not ", to_string(expected)));
  const absl::string_view data = bytes();
  if (reinterpret_cast<uintptr_t>(data.data()) % (bit_width(expected) / 8) == 0) return data.data();

  void* copy = storage_->owned.load(std::memory_order_acquire);
  if (copy) return copy;
  void* fresh = std::malloc(data.size() + 1);
  COCO_CHECK(fresh, "Tensor::values", "out of memory");
  std::memcpy(fresh, data.data(), data.size());
  if (storage_->owned.compare_exchange_strong(copy, fresh)) return fresh;
  std::free(fresh);  // Another thread was first.
  return copy;
}

std::vector<absl::string_view> Tensor::strings() const {
  COCO_CHECK(dtype() == DType::kString, "Tensor::strings",
             absl::StrCat("the tensor is ", type().to_string(), ", not string"));
  return *split_strings(bytes());
}

absl::StatusOr<Tensor> Tensor::reshape(Sizes shape) const {
  COCO_ASSIGN_OR_RETURN(auto storage, describe(dtype(), shape));
  if (storage->num_elements != num_elements()) {
    return error("cannot reshape ", type().to_string(), " to ", storage->type.to_string());
  }
  storage->bytes = bytes();
  // Holds the buffer's owner and not a view of it, so that views never form a chain.
  const void* owned = storage_->owned.load();
  const bool owns_buffer = owned && owned == bytes().data();
  storage->owner = owns_buffer ? std::make_shared<Tensor>(*this) : storage_->owner;
  return Tensor(std::move(storage));
}

uint64_t Tensor::hash() const {
  if (!storage_) return 0;
  uint64_t hash = storage_->hash.load(std::memory_order_relaxed);
  if (hash == 0) {
    hash = internal::hash_in(type().hash(), absl::Hash<absl::string_view>()(bytes())) | 1;
    storage_->hash.store(hash, std::memory_order_relaxed);
  }
  return hash;
}

}  // namespace coco
