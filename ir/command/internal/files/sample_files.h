// The .npy files that hold the samples of one input.
#ifndef COCO_IR_COMMAND_INTERNAL_FILES_SAMPLE_FILES_H_
#define COCO_IR_COMMAND_INTERNAL_FILES_SAMPLE_FILES_H_

#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "coco/ir/graph/tensor.h"

namespace coco::internal {

class SampleFiles {
 public:
  // `path` is a folder or one file. Each error names the file.
  static absl::StatusOr<SampleFiles> open(const std::string& path, const std::string& input,
                                          const Type& type);

  const std::string& path() const { return path_; }
  size_t size() const { return static_cast<size_t>(parts_ / parts_of_a_sample_); }
  // The file in which that sample begins.
  const std::string& path_of(size_t index) const {
    return file_of(static_cast<int64_t>(index) * parts_of_a_sample_).path;
  }
  absl::StatusOr<Tensor> read(size_t index) const;

  // One file that fits an input with an open batch is one sample. It may be meant as many.
  size_t size_if_split() const;
  void split();

 private:
  // A file is cut into equal parts: whole samples, or else rows of their first axis.
  struct File {
    std::string path;
    Type type;
    std::vector<int64_t> part_shape;  // With the input's rank.
    int64_t parts;
    int64_t first_part = 0;  // Among those of all the files.
    // Held if it is the only one, since it may have many parts, and have had to be reordered.
    Tensor tensor{};
  };

  const File& file_of(int64_t part) const;
  absl::Status add(const std::string& path);
  absl::Status check_dtype(DType stored) const;
  absl::Status find_parts(File& file);
  bool fits(Sizes shape, size_t first_axis) const;
  absl::Status wrong_shape(const Type& found) const;

  std::string path_;
  std::string input_;  // As messages call it.
  Type type_;
  std::vector<File> files_;
  int64_t parts_ = 0;
  int64_t parts_of_a_sample_ = 1;
};

}  // namespace coco::internal

#endif  // COCO_IR_COMMAND_INTERNAL_FILES_SAMPLE_FILES_H_
