#include "statements.h"

#include <algorithm>
#include <optional>
#include <vector>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "absl/strings/strip.h"
#include "absl/strings/substitute.h"
#include "coco/ir/graph/interfaces.h"
#include "coco/ir/graph/known_values.h"
#include "coco/ir/ir.h"
#include "coco/ir/lower/lookup_table.h"
#include "formulas.h"
#include "kinds.h"
#include "spelling.h"

namespace emit_c {
namespace {

using absl::StrCat;
using absl::Substitute;
using coco::DType;
using coco::Integer;
using coco::isa;
using coco::LoopNest;
using coco::Op;
using coco::Value;

std::vector<int64_t> sizes_of(const Value* value) {
  return *coco::as_static(value->type().shape());
}
int64_t num_elements(const Value* value) { return value->type().num_elements().value(); }
const char* type_of(const Value* value) { return c_type(value->type().dtype()); }
bool has_floats(const Op* op) { return op->result()->type().dtype() == DType::kF32; }

// An op on bytes that is no integer op has the default one.
coco::IntegerScaling scaling_of(const Op* op) {
  const auto form = coco::IntegerForm::of(op->any_attributes());
  return form ? form->scaling : coco::IntegerScaling();
}

// Loops around `body`. Their indices are i0, i1 and so on, if `letter` is 'i'.
std::string loops(const LoopNest& nest, char letter, std::string body) {
  if (nest.sizes.empty()) return "{\n" + indented(body) + "}\n";
  for (size_t loop = nest.sizes.size(); loop-- > 0;) {
    body = Substitute("for (int32_t $0$1 = 0; $0$1 < $2; ++$0$1) {\n$3}\n", letter, loop,
                      nest.sizes[loop], indented(body));
  }
  return body;
}

// " + i0 * 12 + i1".
std::string index_of(const LoopNest::Access& access, char letter) {
  std::string index;
  for (size_t loop = 0; loop < access.strides.size(); ++loop) {
    const int64_t stride = access.strides[loop];
    if (stride != 0)
      index += Substitute(stride == 1 ? " + $0$1" : " + $0$1 * $2", letter, loop, stride);
  }
  return index;
}

// Each declares what a kernel is told, under a fixed name.
std::string declare_scaling(const Op* op) {
  const coco::IntegerScaling scaling = scaling_of(op);
  const auto [least, most] = scaling.range(DType::kI8);
  return Substitute("static const struct scaling scaling = {$0, $1, $2, $3};\n",
                    scaling.input.zero_point, scaling.output.zero_point, least, most);
}

std::string declare_window(const Op* op) {
  const std::vector<int64_t> x = sizes_of(op->operand(0));
  const std::vector<int64_t> y = sizes_of(op->result());
  const std::optional<coco::SlidingWindow> window = coco::SlidingWindow::of(op);
  // A dense layer is a convolution over images of one pixel.
  std::string fields = Substitute("$0, 1, 1, $1, 1, 1, $2, 1, 1, 1, 1, 1, 1, 1, 0, 0",
                                  num_elements(op->result()) / y.back(), x.back(), y.back());
  if (window) {
    const coco::Attribute groups = op->any_attributes().find("group").value_or(1);
    fields = Substitute("$0, $1, $2, $3, $4", absl::StrJoin(x, ", "), y[1], y[2], y[3],
                        *groups.get<int64_t>());
    for (const std::vector<int64_t>& axes :
         {*coco::as_static(window->size), window->stride, window->dilation, window->padding})
      absl::StrAppend(&fields, ", ", axes[0], ", ", axes[1]);
  }
  return "static const struct window window = {" + fields + "};\n";
}

std::string block(const std::string& body) { return loops({}, 'i', body); }

}  // namespace

absl::StatusOr<std::string> Statements::code_for(const Op* op) {
  const auto is_empty = [](const Value* result) { return num_elements(result) == 0; };
  if (isa<coco::Constant>(op) || std::all_of(op->results().begin(), op->results().end(), is_empty))
    return "";
  if (op->kind().has(coco::kView)) {
    const coco::Placement* source = plan_.find(op->operand(0));
    return source && source->offset == plan_.at(op->result()).offset ? "" : copy(op);
  }
  if (isa<Conv, coco::Linear, Integer<Conv>, Integer<coco::Linear>>(op)) return convolve(op);
  if (coco::SlidingWindow::is_declared_by(op->kind())) return pool(op);
  if (isa<coco::Softmax, Integer<coco::Softmax>>(op)) return softmax(op);
  if (coco::reduction_loops(op).ok()) return reduce(op);
  if (coco::table_operand(op)) return look_up(op);
  return coco::copy_loops(op).ok() ? copy(op) : map(op);
}

std::string Statements::add_array(const coco::Tensor& elements, const char* purpose) {
  std::string name = StrCat(purpose, "_", arrays_++);
  const int64_t count = elements.num_elements();
  const int64_t per_line =
      elements.dtype() == DType::kF32 || elements.dtype() == DType::kI32 ? 6 : 24;
  absl::StrAppend(&constants_, "\nstatic const ", c_type(elements.dtype()), " ", name, "[] = {",
                  count == 0 ? "0" : "");  // C has no empty arrays.
  for (int64_t i = 0; i < count; ++i)
    absl::StrAppend(&constants_, i % per_line == 0 ? "\n" : "", c_element(elements, i), ",");
  constants_ += "\n};\n";
  return name;
}

std::string Statements::pointer_to(const Value* value) {
  if (!value) return "NULL";
  const coco::Tensor* constant = coco::constant_of(value);
  if (!constant) return Substitute("AT($0, $1)", type_of(value), plan_.at(value).offset);
  if (!weights_.contains(value)) weights_[value] = add_array(*constant, "weights");
  return weights_.at(value);
}

std::string Statements::element(const LoopNest::Access& access, const std::string& index) {
  if (!access.value) return "0";
  const coco::Tensor* constant = coco::constant_of(access.value);
  if (constant && constant->num_elements() == 1) return c_element(*constant, 0);
  const std::string sum = StrCat(access.offset, index);
  return StrCat(pointer_to(access.value), "[", absl::StripPrefix(sum, "0 + "), "]");
}

absl::StatusOr<std::string> Statements::copy(const Op* op) {
  COCO_ASSIGN_OR_RETURN(const std::vector<LoopNest> nests, coco::copy_loops(op));
  std::string code;
  for (const LoopNest& nest : nests) {
    const std::string from = element(nest.operands[0], index_of(nest.operands[0], 'i'));
    code += loops(nest, 'i',
                  StrCat(element(nest.result, index_of(nest.result, 'i')), " = ", from, ";\n"));
  }
  return code;
}

// Any function of one byte becomes a table, which the reference kernel fills in.
absl::StatusOr<std::string> Statements::look_up(const Op* op) {
  COCO_ASSIGN_OR_RETURN(const coco::Tensor table, coco::tabulate(op, backend_));
  const std::string name = add_array(table, "table");
  const std::string body = Substitute("$0[i0] = $1[(uint8_t)$2[i0]];\n", pointer_to(op->result()),
                                      name, pointer_to(coco::table_operand(op)));
  return loops({{num_elements(op->result())}, {}, {}}, 'i', body);
}

absl::StatusOr<std::string> Statements::map(const Op* op) {
  COCO_ASSIGN_OR_RETURN(const LoopNest nest, coco::elementwise_loops(op));
  std::string body;
  for (size_t i = 0; i < nest.operands.size(); ++i) {
    const LoopNest::Access& x = nest.operands[i];
    if (x.value)
      body += Substitute("const $0 $1 = $2;\n", type_of(x.value), "abc"[i],
                         element(x, index_of(x, 'i')));
  }
  const std::string cast = has_floats(op) ? "" : StrCat("(", type_of(op->result()), ")");
  body += Substitute("$0 = $1$2;\n", element(nest.result, index_of(nest.result, 'i')), cast,
                     *formula_of(op));
  return loops(nest, 'i', body);
}

absl::StatusOr<std::string> Statements::reduce(const Op* op) {
  COCO_ASSIGN_OR_RETURN(const coco::ReductionLoops nests, coco::reduction_loops(op));
  const auto& [outer, inner] = nests;
  const bool is_mean = isa<coco::ReduceMean, Integer<coco::ReduceMean>>(op);
  const int64_t count = is_mean ? num_elements(op->operand(0)) / num_elements(op->result()) : 1;
  const std::string x = element(
      outer.operands[0], index_of(outer.operands[0], 'i') + index_of(inner.operands[0], 'j'));
  std::string start = "float total = 0;\n";
  std::string step = "total += " + x + ";\n";
  std::string result = is_mean ? "total / " + c_float(static_cast<float>(count)) : "total";
  if (isa<coco::ReduceMax, coco::ReduceMin>(op)) {
    const bool is_max = isa<coco::ReduceMax>(op);
    start = is_max ? "float total = -INFINITY;\n" : "float total = INFINITY;\n";
    step = Substitute("total = $0(total, $1);\n", is_max ? "greater" : "lesser", x);
    if (!has_floats(op))
      result = StrCat("(", type_of(op->result()), ")", quantized(op, {}, "whole(total)"));
  } else if (!has_floats(op)) {
    const coco::IntegerScaling scaling = scaling_of(op);
    start = "int64_t total = 0;\n";
    step = Substitute("total += $0 - $1;\n", x, scaling.input.zero_point);
    result = "(int8_t)" +
             quantized(op, scaling, rescaled("total", coco::ratio_multiplier(scaling, count)));
  }
  const std::string y = element(outer.result, index_of(outer.result, 'i'));
  return loops(outer, 'i', StrCat(start, loops(inner, 'j', step), y, " = ", result, ";\n"));
}

std::string Statements::convolve(const Op* op) {
  std::string tensors;
  for (const Value* operand : op->operands()) tensors += pointer_to(operand) + ", ";
  tensors += pointer_to(op->result());
  if (has_floats(op)) return block(declare_window(op) + "conv_f32(&window, " + tensors + ");\n");

  std::vector<int32_t> fields;
  for (const coco::FixedPointMultiplier& multiplier : coco::product_multipliers(scaling_of(op)))
    fields.insert(fields.end(), {multiplier.mantissa, multiplier.exponent});
  const auto count = static_cast<int64_t>(fields.size());
  const std::string multipliers =
      add_array(coco::Tensor::of<int32_t>({count}, fields), "multipliers");
  return block(Substitute("$0$1conv_i8(&window, &scaling, $2, $3, $4);\n", declare_window(op),
                          declare_scaling(op), multipliers, count > 2 ? 1 : 0, tensors));
}

std::string Statements::pool(const Op* op) {
  const std::optional<coco::Attribute> divisor = op->any_attributes().find("divisor");
  const char* how = !divisor                        ? "MAXIMUM"
                    : divisor == "padding_included" ? "PADDED_AVERAGE"
                                                    : "AVERAGE";
  const std::string rest =
      Substitute("$0, $1, $2);\n", how, pointer_to(op->operand(0)), pointer_to(op->result()));
  if (has_floats(op)) return block(declare_window(op) + "pool_f32(&window, " + rest);
  return block(declare_window(op) + declare_scaling(op) + "pool_i8(&window, &scaling, " + rest);
}

std::string Statements::softmax(const Op* op) {
  const int64_t length = sizes_of(op->result()).back();
  const std::string sizes = StrCat(num_elements(op->result()) / length, ", ", length);
  const std::string tensors = StrCat(pointer_to(op->operand(0)), ", ", pointer_to(op->result()));
  if (has_floats(op)) return Substitute("softmax_f32($0, $1);\n", sizes, tensors);
  const auto exponentials =
      coco::Tensor::of<int32_t>({256}, coco::softmax_exponentials(scaling_of(op)));
  return block(Substitute("$0softmax_i8($1, &scaling, $2, $3);\n", declare_scaling(op), sizes,
                          add_array(exponentials, "exponentials"), tensors));
}

}  // namespace emit_c
