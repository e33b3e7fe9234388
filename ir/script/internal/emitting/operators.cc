#include "coco/ir/script/internal/emitting/operators.h"

#include <algorithm>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "coco/ir/graph/cast.h"
#include "coco/ir/graph/constant.h"
#include "coco/ir/graph/known_values.h"
#include "coco/ir/ops/conversion.h"
#include "coco/ir/ops/elementwise.h"
#include "coco/ir/ops/indexing.h"
#include "coco/ir/ops/logic.h"
#include "coco/ir/ops/movement.h"
#include "coco/ir/ops/reshape.h"
#include "coco/ir/script/internal/emitting/formula.h"

namespace coco::internal::script {
namespace {

constexpr std::pair<absl::string_view, absl::string_view> kBinaryOps[] = {
    {"+", "Add"},    {"-", "Sub"},          {"*", "Mul"},     {"/", "Div"},
    {"@", "MatMul"}, {"**", "Pow"},         {"%", "Mod"},     {"&", "And"},
    {"|", "Or"},     {"^", "Xor"},          {"==", "Equal"},  {"!=", "Equal"},
    {"<", "Less"},   {"<=", "LessOrEqual"}, {">", "Greater"}, {">=", "GreaterOrEqual"}};

bool is_any_number(const Item& x) { return x.is_number() || x.get<Number>(); }
bool is_int(const Item& x) { return is_any_number(x) && adaptable_dtype(x) == DType::kI64; }
bool may_be_int(const Item& x) {
  return x.is_tensor() && !kFloatTypes.contains(x.type().dtype()) &&
         (!x.type().has_rank() || x.type().rank() == 0);
}
bool is_constant(const Item& x, int64_t value) { return identical(x, integer(value)); }

// Whether the integer is certainly at least 0, as sizes are.
bool is_natural(const Item& x) {
  if (x.get<int64_t>()) return *x.get<int64_t>() >= 0;
  const Op* producer = x.run_time_value() ? x.run_time_value()->producer() : nullptr;
  if (!producer) return false;
  // A remainder has the sign of its divisor.
  const auto* mod = dyn_cast<Mod>(producer);
  const std::optional<Shape> known =
      mod && !mod->attributes().fmod ? operand_integers(mod, 1) : result_integers(producer);
  return known && known->size() == 1 && always_at_most(0, known->front());
}

// Whether the integer is written with a minus sign in front, as -n and -2 * n - 1 are.
bool starts_with_minus(const Item& x) {
  constexpr int kMostSteps = 8;
  if (x.is_number()) return x.number() < 0;
  const Value* front = x.run_time_value();
  for (int i = 0; i < kMostSteps && front->producer(); ++i) {
    const Op* op = front->producer();
    if (!isa<Add>(op) && !isa<Sub>(op) && !isa<Mul>(op)) {
      const Tensor* constant = constant_of(front);
      return isa<Neg>(op) || (constant && constant->values<int64_t>()[0] < 0);
    }
    front = op->operand(0);
  }
  return false;
}

// An i64[], such as an `int` argument, acts as Python's int where no op could take it as it is.
bool acts_as_number(const Item& x, absl::string_view op, const Item& other) {
  if (!is_i64_scalar(x.graph_value())) return false;
  if (other.get<Number>() || other.get<double>()) return true;
  if (op == "/" && (other.get<int64_t>() || is_i64_scalar(other.graph_value()))) return true;
  return op != "**" && other.is_tensor() && kFloatTypes.contains(other.type().dtype());
}

// One use of a binary operator.
class Operation {
 public:
  Operation(Emitter& emitter, const Item& a, absl::string_view op, const Item& b, size_t offset)
      : emitter_(emitter), a_(a), op_(op), b_(b), offset_(offset) {}

  absl::StatusOr<Item> result() const {
    if (a_.is_number() && b_.is_number()) return emitter_.at(offset_, fold(a_, op_, b_));
    if (op_[0] == 'i') {  // `is` or `is not`.
      if (!a_.is_none() && !b_.is_none()) return refuse("; it is only for None");
      return Item{(a_.is_none() && b_.is_none()) == (op_ == "is")};
    }
    const bool tests_equality = op_ == "==" || op_ == "!=";
    if (tests_equality && (a_.is_none() || b_.is_none()))
      return Item{(a_.is_none() && b_.is_none()) == (op_ == "==")};
    if (const bool is_left = acts_as_number(a_, op_, b_); is_left || acts_as_number(b_, op_, a_)) {
      COCO_ASSIGN_OR_RETURN(const Item number, python_number((is_left ? a_ : b_).graph_value()));
      return binary(emitter_, is_left ? number : a_, op_, is_left ? b_ : number, offset_);
    }
    if (a_.is_tensor() || b_.is_tensor()) return on_tensors();
    if (is_any_number(a_) && is_any_number(b_)) return on_numbers();
    if (tests_equality) {
      COCO_ASSIGN_OR_RETURN(const Item same, equality());
      return op_ == "==" ? same : unary(emitter_, "not", same, offset_);
    }
    if (a_.get<bool>() && b_.get<bool>()) return on_bools(*a_.get<bool>(), *b_.get<bool>());
    if (op_ == "+") return joined();
    if (op_ == "*") return a_.group() ? repeated(a_, b_) : repeated(b_, a_);
    return refuse();
  }

 private:
  bool compares() const { return op_[0] == '<' || op_[0] == '>' || op_.back() == '='; }

  absl::Status refuse(absl::string_view hint = "") const {
    return emitter_.source().error(offset_, "script has no '", op_, "' for ", a_.describe(),
                                   " and ", b_.describe(), hint);
  }

  // What Python has for an i64[]. A power is computed again, and any other rounding is refused.
  absl::StatusOr<Item> python_number(Value* value) const {
    Batch& batch = emitter_.batch();
    const Roundings& roundings = batch.roundings();
    Op* power = value->producer();
    const bool is_power =
        power && isa<Pow>(power) && roundings.has(power) && is_i64_scalar(power->operand(1));
    const Op* rounding =
        is_power ? roundings.behind({power->operand(0), power->operand(1)}, batch.unit())
                 : roundings.behind({value}, batch.unit());
    if (rounding) {
      return emitter_.source().add_note(
          emitter_.source().error(offset_, "an operand of '", op_,
                                  "' is an integer that may have been rounded"),
          batch.offset_of(rounding->location()).value_or(offset_),
          "this rounds on integer tensors; give it a float, as in 2.0 ** k or f(1.0 * k)");
    }
    if (!is_power) return as_number({value});
    emitter_.note_spare_ops();
    return binary(emitter_, as_number({power->operand(0)}), "**", as_number({power->operand(1)}),
                  offset_);
  }

  absl::StatusOr<Item> on_tensors() const {
    const Item* sides[] = {&a_, &b_};
    const char* names[] = {"the left operand", "the right operand"};
    const size_t first =
        adaptable_dtype(a_) != DType::kUnknown || (a_.group() && op_ == "*") ? 1 : 0;
    const size_t second = 1 - first;
    const Item& other = *sides[second];
    // [n] * k repeats the list or multiplies its elements, by whether k is an int or a tensor.
    if (op_ == "*" && other.group() && natural_dtype(other) == DType::kUnknown &&
        may_be_int(*sides[first])) {
      return refuse("; a list is repeated only by a constant");
    }
    Value* values[2] = {};
    COCO_ASSIGN_OR_RETURN(values[first],
                          emitter_.to_value(*sides[first], DType::kUnknown, names[first], offset_));
    const DType dtype = values[first]->type().dtype();
    const bool meets_run_time_int = other.get<Number>() && is_int(other);
    // The tensor's own type may not hold the number.
    if (meets_run_time_int && compares() && !kFloatTypes.contains(dtype) && dtype != DType::kU64) {
      const DType wide = dtype == DType::kUnknown ? DType::kF64 : DType::kI64;
      COCO_ASSIGN_OR_RETURN(values[first], emitter_.cast(values[first], wide, offset_));
    }
    COCO_ASSIGN_OR_RETURN(values[second],
                          emitter_.to_value_like(other, values[first], names[second], offset_));
    // Floor takes only floats, so x / len(x) fails if x turns out to be integers, and never rounds.
    if (meets_run_time_int && op_ == "/" && dtype == DType::kUnknown) {
      COCO_ASSIGN_OR_RETURN(const Item whole, emitter_.create("Floor", {values[second]}, offset_));
      values[second] = whole.graph_value();
      values[second]->set_name("dividing_by_a_size_needs_floats");  // For the run's message.
    }
    if (op_ == "/" && kIntegerTypes.contains(values[0]->type().dtype()))
      return emitter_.source().error(offset_, kIntegerDivision);
    COCO_ASSIGN_OR_RETURN(Item result, on_values(values[0], values[1]));
    if ((op_ == "/" || op_ == "**") && !kFloatTypes.contains(result.type().dtype()) &&
        (op_ == "/" || !is_natural(b_))) {
      emitter_.batch().roundings().add(result.graph_value()->producer());
    }
    return result;
  }

  absl::StatusOr<Item> on_numbers() const {
    const bool are_ints = is_int(a_) && is_int(b_);
    if (are_ints && is_constant(b_, op_ == "+" || op_ == "-" ? 0 : 1) &&
        (op_ == "+" || op_ == "-" || op_ == "*" || op_ == "//")) {
      return a_;
    }
    if (are_ints && op_ == "+" && is_constant(a_, 0)) return b_;
    if ((op_ == "/" || op_ == "//" || op_ == "%") && b_.is_number() && b_.number() == 0)
      return emitter_.source().error(offset_, "division by zero");

    const bool gives_float = !are_ints || op_ == "/" || (op_ == "**" && starts_with_minus(b_));
    const DType dtype = gives_float ? DType::kF64 : DType::kI64;
    const bool may_be_fraction = op_ == "**" && !gives_float && !is_natural(b_);
    COCO_ASSIGN_OR_RETURN(const Item right, may_be_fraction ? checked_exponent() : b_);
    COCO_ASSIGN_OR_RETURN(Value * a, emitter_.to_value(a_, dtype, "the left operand", offset_));
    COCO_ASSIGN_OR_RETURN(Value * b, emitter_.to_value(right, dtype, "the right operand", offset_));
    COCO_ASSIGN_OR_RETURN(const Item result, on_values(a, b));
    return compares() ? result : as_number(result);
  }

  // Python's 2 ** -1 is a float, and the type is fixed by now. So a negative exponent fails the
  // run, with a message that can say why only through the name of a value.
  absl::StatusOr<Item> checked_exponent() const {
    Formula f(emitter_, offset_);
    const Item position = f.select(f(b_, "<", integer(0)), integer(1), integer(0));
    COCO_ASSIGN_OR_RETURN(const Item checked, f.finish(f.op<Gather>({f.list({b_}), position})));
    checked.graph_value()->set_name("a_negative_exponent_needs_a_float_base");
    return as_number(checked);
  }

  absl::StatusOr<Item> on_values(Value* a, Value* b) const {
    if (op_ == "//") return floor_quotient({a}, {b});
    const auto* row = std::find_if(std::begin(kBinaryOps), std::end(kBinaryOps),
                                   [&](auto r) { return r.first == op_; });
    if (row == std::end(kBinaryOps)) return refuse();
    COCO_ASSIGN_OR_RETURN(Item result, emitter_.create(row->second, {a, b}, offset_));
    return op_ == "!=" ? emitter_.create("Not", {result.graph_value()}, offset_) : result;
  }

  // Div rounds towards zero, which is one too high where its remainder is not Python's.
  absl::StatusOr<Item> floor_quotient(const Item& a, const Item& b) const {
    if (kFloatTypes.contains(a.type().dtype())) return refuse("; write Floor(a / b)");
    Formula f(emitter_, offset_);
    const Item quotient = f.op<Div>({a, b});
    if (is_natural(a_) && is_natural(b_)) return f.finish(quotient);
    const Item remainder = f.op<Sub>({a, f.op<Mul>({quotient, b})});
    const Item is_high = f.op<Not>({f.op<Equal>({remainder, f.op<Mod>({a, b})})});
    return f.finish(f.op<Sub>({quotient, f.op<CastLike>({is_high, quotient})}));
  }

  absl::StatusOr<Item> on_bools(bool a, bool b) const {
    if (op_ != "&" && op_ != "|" && op_ != "^") return refuse();
    return Item{op_ == "&" ? a && b : op_ == "|" ? a || b : a != b};
  }

  // Where neither is a tensor or None, and one is no number.
  absl::StatusOr<Item> equality() const {
    const auto widen = [](const Item& x) {
      return x.get<bool>() ? integer(*x.get<bool>() ? 1 : 0) : x;
    };
    if (a_.get<bool>() || b_.get<bool>())
      return binary(emitter_, widen(a_), "==", widen(b_), offset_);
    const auto is_data = [](const Item& x) {
      return is_any_number(x) || x.get<std::string>() || x.group();
    };
    if (!is_data(a_) || !is_data(b_)) return refuse();
    const Group* a = a_.group();
    const Group* b = b_.group();
    if (!a || !b) return Item{identical(a_, b_)};
    if (a->is_list != b->is_list || a->items.size() != b->items.size()) return Item{false};
    Formula f(emitter_, offset_);
    Item all{true};
    for (size_t i = 0; i < a->items.size() && !identical(all, {false}); ++i) {
      const Item same = f.truth(f(a->items[i], "==", b->items[i]));
      if (!identical(same, {true}))
        all = all.get<bool>() || same.get<bool>() ? same : f(all, "&", same);
    }
    return f.finish(all);
  }

  absl::StatusOr<Item> joined() const {
    const auto is_sizes = [](const Item& x) {
      return x.get<SizeList>() || (x.group() && adaptable_dtype(x) == DType::kI64);
    };
    if ((a_.get<SizeList>() || b_.get<SizeList>()) && is_sizes(a_) && is_sizes(b_)) {
      COCO_ASSIGN_OR_RETURN(const Item sizes,
                            emitter_.apply(AnyAttributes::of<Concat>({}), {a_, b_}, offset_));
      return Item{SizeList{sizes.graph_value()}};
    }
    if (!a_.group() || !b_.group() || a_.group()->is_list != b_.group()->is_list) return refuse();
    std::vector<Item> items = a_.group()->items;
    items.insert(items.end(), b_.group()->items.begin(), b_.group()->items.end());
    return new_group(std::move(items), a_);
  }

  absl::StatusOr<Item> repeated(const Item& whole, const Item& times) const {
    if (!whole.group() || !times.get<int64_t>()) return refuse();
    const std::vector<Item>& once = whole.group()->items;
    std::vector<Item> items;
    // Stops just past the limit, which Group::make() then reports.
    for (int64_t i = 0;
         i < *times.get<int64_t>() && !once.empty() && items.size() <= Group::kMaxSize; ++i)
      items.insert(items.end(), once.begin(), once.end());
    return new_group(std::move(items), whole);
  }

  // A long chain of operators is one expression, so each step of it is charged here.
  absl::StatusOr<Item> new_group(std::vector<Item> items, const Item& like) const {
    emitter_.batch().budget().charge(items.size());
    COCO_RETURN_IF_ERROR(emitter_.check_limits(offset_));
    return emitter_.group(std::move(items), like.group()->is_list, offset_);
  }

  Emitter& emitter_;
  const Item& a_;
  absl::string_view op_;
  const Item& b_;
  size_t offset_;
};

// A tensor of one element, as a scalar of `dtype`. If its size is not known, the run checks it.
absl::StatusOr<Item> to_scalar(Emitter& emitter, const Item& x, DType dtype, absl::string_view what,
                               size_t offset) {
  const Type& type = x.type();
  const auto is_not_one = [](const Dim& size) { return never_equal(size, 1); };
  if (type.has_rank() && std::any_of(type.shape().begin(), type.shape().end(), is_not_one)) {
    return emitter.source().error(
        offset, what, " is ", x.describe(), ", expected one element",
        dtype == DType::kBool ? "; reduce it first, or use Where, & and | on each element" : "");
  }
  Formula f(emitter, offset);
  const Item scalar = type.has_rank() && type.rank() == 0 ? x : f.op<Reshape>({x, f.list({})});
  const bool is_ready = type.dtype() == dtype && scalar.graph_value();
  return f.finish(is_ready ? scalar : f.op<Cast>({scalar}, {dtype}));
}

}  // namespace

absl::StatusOr<Item> unary(Emitter& emitter, absl::string_view op, const Item& x, size_t offset) {
  if (op == "not") {
    COCO_ASSIGN_OR_RETURN(const Item truth, truth_of(emitter, x, offset));
    if (truth.get<bool>()) return Item{!*truth.get<bool>()};
    return emitter.create("Not", {truth.graph_value()}, offset);
  }
  if (op == "+" && is_any_number(x)) return x;
  if (op == "-" && x.is_number()) return binary(emitter, x, "*", integer(-1), offset);
  if (op == "-" && x.get<Number>()) {
    COCO_ASSIGN_OR_RETURN(const Item negated, emitter.create("Neg", {x.run_time_value()}, offset));
    return as_number(negated);
  }
  COCO_ASSIGN_OR_RETURN(Value * value, emitter.to_value(x, DType::kUnknown, "the operand", offset));
  return op == "+" ? Item{value} : emitter.create(op == "-" ? "Neg" : "Not", {value}, offset);
}

absl::StatusOr<Item> binary(Emitter& emitter, const Item& a, absl::string_view op, const Item& b,
                            size_t offset) {
  return Operation(emitter, a, op, b, offset).result();
}

absl::StatusOr<Item> truth_of(Emitter& emitter, const Item& x, size_t offset) {
  if (x.get<bool>()) return x;
  if (x.is_tensor()) return to_scalar(emitter, x, DType::kBool, "the condition", offset);
  if (is_any_number(x)) return binary(emitter, x, "!=", integer(0), offset);
  if (x.is_none()) return Item{false};
  if (x.group()) return Item{!x.group()->items.empty()};
  if (x.get<std::string>()) return Item{!x.get<std::string>()->empty()};
  if (!x.get<Iterable>() && !x.get<SizeList>() && !x.get<ModulePath>()) return Item{true};
  return emitter.source().error(offset, "the condition is ", x.describe(),
                                "; compare its len() with 0, or it with None");
}

absl::StatusOr<Item> to_integer(Emitter& emitter, const Item& x, absl::string_view what,
                                size_t offset) {
  if (is_int(x)) return x;
  if (!x.is_tensor() ||
      (x.type().dtype() != DType::kUnknown && !kIntegerTypes.contains(x.type().dtype())))
    return emitter.source().error(offset, what, " is ", x.describe(), ", expected an integer");
  COCO_ASSIGN_OR_RETURN(const Item scalar, to_scalar(emitter, x, DType::kI64, what, offset));
  return as_number(scalar);
}

}  // namespace coco::internal::script
