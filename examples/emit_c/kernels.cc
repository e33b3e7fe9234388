#include "kernels.h"

#include <iterator>

#include "absl/strings/match.h"

namespace emit_c {
namespace {

struct Kernel {
  const char* use;  // What code that needs it has in its text.
  const char* source;
};

// Each needs only earlier ones. The fixed-point arithmetic is that of TFLite Micro, but it
// saturates where that would overflow.
constexpr Kernel kKernels[] = {
    {"greater(", R"(
static float greater(float a, float b) { return a < b || isnan(b) ? b : a; }
)"},
    {"lesser(", R"(
static float lesser(float a, float b) { return b < a || isnan(b) ? b : a; }
)"},
    {"square(", R"(
static int64_t square(int64_t x) { return x * x; }
)"},
    {"whole(", R"(
static int32_t whole(float x) { return isnan(x) ? 0 : (int32_t)fminf(fmaxf(x, -1e6f), 1e6f); }
)"},
    {"clamp(", R"(
static int32_t clamp(int64_t x, int32_t least, int32_t most) {
  return x < least ? least : x > most ? most : (int32_t)x;
}
)"},
    {"shift_rounding(", R"(
static int32_t saturate(int64_t x) { return clamp(x, INT32_MIN, INT32_MAX); }

/* a * b / 2^31, with halves going up. */
static int32_t times(int32_t a, int32_t b) {
  return saturate(((int64_t)a * b + INT32_C(0x40000000)) >> 31);
}

/* x / 2^bits, with halves going away from zero. */
static int64_t shift_rounding(int64_t x, int bits) {
  const int64_t half = (INT64_C(1) << bits) / 2;
  return x < 0 ? -((half - x) >> bits) : (half + x) >> bits;
}
)"},
    {"rescale(", R"(
/* x * mantissa * 2^(exponent - 31), rounded twice. */
static int64_t rescale(int64_t x, int32_t mantissa, int exponent) {
  if (exponent <= 0) return shift_rounding(times(saturate(x), mantissa), -exponent);
  return times(saturate(saturate(x) * (INT64_C(1) << (exponent < 31 ? exponent : 31))), mantissa);
}
)"},
    {"struct scaling", R"(
/* The zero points of an integer op's input and output, and the range of its output. */
struct scaling {
  int32_t input, output, least, most;
};
)"},
    {"struct window", R"(
/* A window of rows by columns that slides over images, which have their channels last. */
struct window {
  int32_t batch, height, width, channels;
  int32_t out_height, out_width, out_channels, groups;
  int32_t rows, columns, stride_y, stride_x, dilation_y, dilation_x, top, left;
};

/* Where the window is for one pixel of the output. */
struct corner {
  int32_t image, y, x;
};

static int32_t pixels_of(const struct window* w) { return w->batch * w->out_height * w->out_width; }

static struct corner corner_of(const struct window* w, int32_t pixel) {
  const int32_t line = pixel / w->out_width;
  const struct corner at = {line / w->out_height, line % w->out_height * w->stride_y - w->top,
                            pixel % w->out_width * w->stride_x - w->left};
  return at;
}

/* The index of the first channel under one tap of the window, or -1 in the padding. */
static int32_t tap(const struct window* w, struct corner at, int32_t row, int32_t column) {
  const int32_t y = at.y + row * w->dilation_y, x = at.x + column * w->dilation_x;
  if (y < 0 || y >= w->height || x < 0 || x >= w->width) return -1;
  return ((at.image * w->height + y) * w->width + x) * w->channels;
}
)"},
    {"conv_f32(", R"(
static void conv_f32(const struct window* w, const float* x, const float* weights,
                     const float* bias, float* y) {
  const int32_t depth = w->channels / w->groups, group_size = w->out_channels / w->groups;
  for (int32_t pixel = 0; pixel < pixels_of(w); ++pixel) {
    const struct corner at = corner_of(w, pixel);
    const float* filter = weights;
    for (int32_t channel = 0; channel < w->out_channels; ++channel) {
      const int32_t first = channel / group_size * depth;
      float sum = 0;
      for (int32_t row = 0; row < w->rows; ++row) {
        for (int32_t column = 0; column < w->columns; ++column, filter += depth) {
          const int32_t from = tap(w, at, row, column);
          if (from < 0) continue;
          for (int32_t i = 0; i < depth; ++i) sum += x[from + first + i] * filter[i];
        }
      }
      *y++ = bias ? sum + bias[channel] : sum;
    }
  }
}
)"},
    {"conv_i8(", R"(
/* Each multiplier is a mantissa and an exponent. There is one for each channel, or one for all. */
static void conv_i8(const struct window* w, const struct scaling* s, const int32_t* multipliers,
                    int is_per_channel, const int8_t* x, const int8_t* weights,
                    const int32_t* bias, int8_t* y) {
  const int32_t depth = w->channels / w->groups, group_size = w->out_channels / w->groups;
  const int16_t zero = (int16_t)s->input;
  for (int32_t pixel = 0; pixel < pixels_of(w); ++pixel) {
    const struct corner at = corner_of(w, pixel);
    const int8_t* filter = weights;
    for (int32_t channel = 0; channel < w->out_channels; ++channel) {
      const int32_t first = channel / group_size * depth;
      const int32_t* by = is_per_channel ? multipliers + 2 * channel : multipliers;
      int32_t sum = 0;
      for (int32_t row = 0; row < w->rows; ++row) {
        for (int32_t column = 0; column < w->columns; ++column, filter += depth) {
          const int32_t from = tap(w, at, row, column);
          if (from < 0) continue;
          for (int32_t i = 0; i < depth; ++i)
            sum += (int32_t)(int16_t)(x[from + first + i] - zero) * filter[i];
        }
      }
      const int64_t steps = rescale((int64_t)sum + (bias ? bias[channel] : 0), by[0], by[1]);
      *y++ = (int8_t)clamp(steps + s->output, s->least, s->most);
    }
  }
}
)"},
    {"enum pooling", R"(
/* An average may leave the padding out, or count it as zeros. */
enum pooling { MAXIMUM, AVERAGE, PADDED_AVERAGE };
)"},
    {"pool_f32(", R"(
static void pool_f32(const struct window* w, enum pooling how, const float* x, float* y) {
  for (int32_t pixel = 0; pixel < pixels_of(w); ++pixel) {
    const struct corner at = corner_of(w, pixel);
    for (int32_t channel = 0; channel < w->channels; ++channel) {
      float sum = 0, most = -INFINITY;
      int32_t count = 0;
      for (int32_t row = 0; row < w->rows; ++row) {
        for (int32_t column = 0; column < w->columns; ++column) {
          const int32_t from = tap(w, at, row, column);
          if (from < 0 && how != PADDED_AVERAGE) continue;
          const float value = from < 0 ? 0 : x[from + channel];
          most = greater(most, value);
          sum += value;
          ++count;
        }
      }
      *y++ = how == MAXIMUM ? most : sum / (float)count;
    }
  }
}
)"},
    {"pool_i8(", R"(
static void pool_i8(const struct window* w, const struct scaling* s, enum pooling how,
                    const int8_t* x, int8_t* y) {
  for (int32_t pixel = 0; pixel < pixels_of(w); ++pixel) {
    const struct corner at = corner_of(w, pixel);
    for (int32_t channel = 0; channel < w->channels; ++channel) {
      int32_t sum = 0, most = INT8_MIN, count = 0;
      for (int32_t row = 0; row < w->rows; ++row) {
        for (int32_t column = 0; column < w->columns; ++column) {
          const int32_t from = tap(w, at, row, column);
          if (from < 0 && how != PADDED_AVERAGE) continue;
          const int32_t value = from < 0 ? s->input : x[from + channel];
          most = value > most ? value : most;
          sum += value;
          ++count;
        }
      }
      const int32_t mean = count > 0 ? (sum + (sum < 0 ? -count : count) / 2) / count : s->input;
      *y++ = (int8_t)clamp(how == MAXIMUM ? most : mean, s->least, s->most);
    }
  }
}
)"},
    {"softmax_f32(", R"(
static void softmax_f32(int32_t rows, int32_t length, const float* x, float* y) {
  for (; rows > 0; --rows, x += length, y += length) {
    float most = -INFINITY, sum = 0;
    for (int32_t i = 0; i < length; ++i) most = greater(most, x[i]);
    for (int32_t i = 0; i < length; ++i) sum += y[i] = expf(x[i] - most);
    for (int32_t i = 0; i < length; ++i) y[i] /= sum;
  }
}
)"},
    {"softmax_i8(", R"(
/* 1 / (1 + x), both in units of 2^-31, by three of Newton's steps from 48/17 - 16/17 * (1 + x). */
static int32_t one_over_one_plus(int32_t x) {
  const int32_t half = saturate(((int64_t)x + INT32_MAX + 1) / 2);
  int32_t guess = INT32_C(1515870810) + times(half, -INT32_C(1010580540));
  for (int step = 0; step < 3; ++step)
    guess += saturate(4 * (int64_t)times(guess, INT32_C(0x20000000) - times(half, guess)));
  return saturate(2 * (int64_t)guess);
}

static void softmax_i8(int32_t rows, int32_t length, const struct scaling* s,
                       const int32_t* exponentials, const int8_t* x, int8_t* y) {
  for (; rows > 0; --rows, x += length, y += length) {
    int32_t most = INT8_MIN;
    for (int32_t i = 0; i < length; ++i) most = x[i] > most ? x[i] : most;
    int64_t sum = 0;
    for (int32_t i = 0; i < length; ++i) sum += shift_rounding(exponentials[most - x[i]], 12);
    int bits = 0; /* The sum is 2^bits * (1 + fraction). */
    while (sum >> bits > 1) ++bits;
    const int64_t scaled = bits <= 31 ? sum << (31 - bits) : sum >> (bits - 31);
    const int32_t factor = one_over_one_plus((int32_t)(scaled - INT64_C(0x80000000)));
    for (int32_t i = 0; i < length; ++i) {
      const int64_t steps = shift_rounding(times(factor, exponentials[most - x[i]]), bits + 4);
      y[i] = (int8_t)clamp(steps + s->output, s->least, s->most);
    }
  }
}
)"},
};

}  // namespace

std::string kernels_for(absl::string_view code) {
  std::string needed;
  for (auto kernel = std::rbegin(kKernels); kernel != std::rend(kKernels); ++kernel) {
    if (absl::StrContains(code, kernel->use) || absl::StrContains(needed, kernel->use))
      needed.insert(0, kernel->source);
  }
  return needed;
}

}  // namespace emit_c
