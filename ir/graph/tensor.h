#ifndef COCO_IR_GRAPH_TENSOR_H_
#define COCO_IR_GRAPH_TENSOR_H_

#include <cstddef>
#include <cstdint>
#include <memory>
#include <string>
#include <vector>

#include "absl/base/attributes.h"
#include "absl/status/statusor.h"
#include "absl/strings/string_view.h"
#include "absl/types/span.h"
#include "coco/core/internal/memory/ref.h"
#include "coco/ir/graph/type.h"

namespace coco {

using Sizes = absl::Span<const int64_t>;

// An immutable array in row-major order. Copies share the buffer, which is freed with the last of
// them. Elements narrower than a byte are packed from the low bits up, as in ONNX.
class Tensor {
 public:
  Tensor() = default;  // Null. It can only be tested, compared, hashed and assigned.

  // Copies `values`, which must fill `shape`: Tensor::of<float>({2, 2}, {1, 2, 3, 4}).
  template <class T>
  static Tensor of(Sizes shape, absl::Span<const T> values) {
    static_assert(dtype_of<T>() != DType::kUnknown, "not an element type");
    return copy_of(dtype_of<T>(), shape, values.data(), values.size() * sizeof(T));
  }
  template <class T>
  static Tensor scalar(T value) {
    return of<T>({}, {value});
  }
  static absl::StatusOr<Tensor> of_strings(Sizes shape, absl::Span<const std::string> values);
  static absl::StatusOr<Tensor> zeros(DType dtype, Sizes shape);

  // Points `*data` at uninitialised storage, which the caller fills before anything reads it.
  static absl::StatusOr<Tensor> allocate(DType dtype, Sizes shape, void** data);

  // Uses `bytes` in place, at any alignment: the caller's memory, or a mapped file. It holds
  // `owner` for as long as it needs them. With no owner, the caller keeps them alive.
  static absl::StatusOr<Tensor> borrow(DType dtype, Sizes shape, absl::string_view bytes,
                                       std::shared_ptr<const void> owner = nullptr);

  explicit operator bool() const { return static_cast<bool>(storage_); }

  const Type& type() const { return storage().type; }
  DType dtype() const { return type().dtype(); }
  Sizes shape() const ABSL_ATTRIBUTE_LIFETIME_BOUND { return storage().shape; }
  size_t rank() const { return shape().size(); }
  int64_t num_elements() const { return storage().num_elements; }

  // The buffer as it is stored. A string is an 8-byte little-endian length and then its bytes.
  absl::string_view bytes() const ABSL_ATTRIBUTE_LIFETIME_BOUND { return storage().bytes; }
  // The elements, where T matches dtype(). Borrowed bytes that are misaligned are copied, once.
  // Like every view of a tensor, they last only while some copy of it does.
  template <class T>
  absl::Span<const T> values() const ABSL_ATTRIBUTE_LIFETIME_BOUND {
    return absl::Span<const T>(static_cast<const T*>(aligned_data(dtype_of<T>())), num_elements());
  }
  std::vector<absl::string_view> strings() const ABSL_ATTRIBUTE_LIFETIME_BOUND;

  // The same buffer under another shape with as many elements. O(1).
  absl::StatusOr<Tensor> reshape(Sizes shape) const;

  // Whether both are copies of one Tensor. O(1).
  bool is(const Tensor& other) const { return storage_.get() == other.storage_.get(); }
  // Reads the buffer the first time only.
  uint64_t hash() const;
  // Compares types and bits, so 0.0 differs from -0.0 and a NaN equals itself.
  friend bool operator==(const Tensor& a, const Tensor& b) {
    return a.is(b) || (a && b && a.type() == b.type() && a.bytes() == b.bytes());
  }
  friend bool operator!=(const Tensor& a, const Tensor& b) { return !(a == b); }

 private:
  struct Storage : internal::RefCounted {
    ~Storage() override;

    Type type;
    absl::InlinedVector<int64_t, 4> shape;
    int64_t num_elements = 1;
    absl::string_view bytes;
    std::shared_ptr<const void> owner;
    mutable std::atomic<void*> owned{nullptr};  // Its own buffer, or the aligned copy.
    mutable std::atomic<uint64_t> hash{0};      // 0 until it is computed.
  };

  explicit Tensor(std::unique_ptr<Storage> storage) : storage_(storage.release()) {}
  static absl::StatusOr<std::unique_ptr<Storage>> describe(DType dtype, Sizes shape);
  static Tensor copy_of(DType dtype, Sizes shape, const void* data, size_t size);

  const Storage& storage() const {
    COCO_CHECK(storage_, "Tensor", "the tensor is null");
    return *storage_;
  }
  const void* aligned_data(DType expected) const;

  internal::Ref<Storage> storage_;
};

}  // namespace coco

#endif  // COCO_IR_GRAPH_TENSOR_H_
