// Changes that keep an input well-formed, so that most of them get past its reader.
#ifndef COCO_TEST_FUZZ_MUTATOR_H_
#define COCO_TEST_FUZZ_MUTATOR_H_

#include <cstddef>
#include <cstdint>
#include <random>
#include <string>
#include <vector>

#include "absl/strings/string_view.h"
#include "coco/ir/tflite/internal/file/model.h"

namespace coco::test {

class Mutator {
 public:
  Mutator();
  void seed(unsigned value) { random_.seed(value); }

  // Puts another number, element type, op or word in the place of one, or edits a list or a line.
  std::string mutate_text(std::string text);
  // Changes, repeats or drops one field of a protocol buffer, at any depth.
  std::string mutate_message(absl::string_view bytes);
  // Changes one tensor or operator of a .tflite file. Empty if it is no such file.
  std::string mutate_tflite(absl::string_view bytes);

  // The names of ops, attributes and element types, and keywords.
  std::vector<std::string> dictionary() const;

 private:
  size_t below(size_t bound) { return random_() % bound; }
  template <class List>
  const auto& one_of(const List& list) {
    return list[below(std::size(list))];
  }
  int64_t integer();
  void mutate_tensor(internal::tflite::TensorEntry& tensor, internal::tflite::Model& model);
  void mutate_operator(internal::tflite::OperatorEntry& op, size_t tensors);
  std::string word_like(absl::string_view word);

  std::minstd_rand random_;
  std::vector<std::string> ops_;
  std::vector<std::string> attributes_;
  std::vector<std::string> dtypes_;
};

}  // namespace coco::test

#endif  // COCO_TEST_FUZZ_MUTATOR_H_
