#include "coco/ir/cpu/internal/loops/fourier.h"

namespace coco::internal {

absl::StatusOr<Fourier> Fourier::make(int64_t length, bool is_inverse, Workspace& arrays) {
  Fourier fourier;
  fourier.length_ = length;
  for (Complex** array : {&fourier.input_, &fourier.output_, &fourier.roots_, &fourier.spare_}) {
    COCO_ASSIGN_OR_RETURN(double* parts, arrays.zeros<double>({length, 2}));
    *array = reinterpret_cast<Complex*>(parts);
  }
  const double angle = (is_inverse ? kFullTurn : -kFullTurn) / static_cast<double>(length);
  for (int64_t i = 0; i < length; ++i)
    fourier.roots_[i] = std::polar(1.0, angle * static_cast<double>(i));
  return fourier;
}

const Fourier::Complex* Fourier::transform() const {
  transform(input_, 1, output_);
  return output_;
}

// Of every `step`th element, by Cooley and Tukey: it joins the transforms of interleaved parts.
void Fourier::transform(const Complex* from, int64_t step, Complex* to) const {
  const int64_t count = length_ / step;
  if (count == 1) {
    *to = *from;
    return;
  }
  int64_t parts = 2;
  while (count % parts != 0) ++parts;
  const int64_t each = count / parts;
  for (int64_t part = 0; part < parts; ++part)
    transform(from + part * step, step * parts, to + part * each);
  for (int64_t first = 0; first < each; ++first) {
    for (int64_t part = 0; part < parts; ++part) spare_[part] = to[first + part * each];
    for (int64_t frequency = first; frequency < count; frequency += each) {
      Complex sum = spare_[0];
      for (int64_t part = 1, root = 0; part < parts; ++part) {
        root += frequency * step;
        if (root >= length_) root -= length_;
        sum += spare_[part] * roots_[root];
      }
      to[frequency] = sum;
    }
  }
}

}  // namespace coco::internal
