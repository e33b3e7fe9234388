// Every client links this algebra, and most of its time is allocation. So its functions are marked
// cold, which compiles them for size.
#include "coco/ir/graph/dim.h"

#include <algorithm>
#include <functional>
#include <limits>
#include <memory>
#include <numeric>
#include <vector>

#include "absl/container/fixed_array.h"
#include "absl/strings/str_cat.h"
#include "coco/core/internal/text/quoting.h"

namespace coco {
namespace internal::algebra {

// What a polynomial cannot see into. Its text is its identity.
struct Atom {
  enum Kind { kSymbol, kFloorDiv, kMin, kMax };

  Kind kind;
  std::string text;
  std::string symbol;
  Dim left;
  Dim right;
  bool is_nonnegative;
};
using Factors = std::vector<std::shared_ptr<const Atom>>;  // Sorted by text.

struct Term {
  int64_t coefficient;
  Factors factors;
};
using Terms = std::vector<Term>;

}  // namespace internal::algebra

namespace {

using internal::algebra::Atom;
using internal::algebra::Factors;
using internal::algebra::Term;
using internal::algebra::Terms;

constexpr int64_t kLargest = std::numeric_limits<int64_t>::max();

bool atom_before(const Factors::value_type& a, const Factors::value_type& b) {
  return a->text < b->text;
}

// Higher degrees first, so the constant is last.
[[gnu::noinline]] bool term_before(const Term& a, const Term& b) {
  if (a.factors.size() != b.factors.size()) return a.factors.size() > b.factors.size();
  return std::lexicographical_compare(a.factors.begin(), a.factors.end(), b.factors.begin(),
                                      b.factors.end(), atom_before);
}

[[gnu::cold, gnu::noinline]] std::string text_of(const Terms& terms) {
  std::string out;
  for (const Term& term : terms) {
    if (term.coefficient > 0 && !out.empty()) out += '+';
    if (term.factors.empty()) return absl::StrCat(out, term.coefficient);
    if (term.coefficient == -1) out += '-';
    if (std::abs(term.coefficient) != 1) absl::StrAppend(&out, term.coefficient, "*");
    const bool stands_alone = term.coefficient == 1 && term.factors.size() == 1;
    for (const auto& atom : term.factors) {
      const bool wrap = atom->kind == Atom::kFloorDiv && !stands_alone;
      absl::StrAppend(&out, wrap ? "(" : "", atom->text, wrap ? ")*" : "*");
    }
    out.pop_back();
  }
  return out;
}

}  // namespace

// A sum of distinct terms, at least one of which has a factor.
struct internal::Polynomial : RefCounted {
  static Dim overflow() {
    Dim dim;
    dim.state_ = Dim::kOverflow;
    return dim;
  }

  static const Polynomial& of(const Dim& dim) {
    return static_cast<const Polynomial&>(*dim.expression());
  }

  [[gnu::cold, gnu::noinline]] static Dim sum(Terms unsorted) {
    absl::FixedArray<Term*> sorted(unsorted.size());  // Pointers are much cheaper to swap.
    std::iota(sorted.begin(), sorted.end(), unsorted.data());
    std::sort(sorted.begin(), sorted.end(), [](Term* a, Term* b) { return term_before(*a, *b); });
    Terms terms;
    for (Term* next : sorted) {
      Term& term = *next;
      if (terms.empty() || term_before(terms.back(), term)) {
        terms.push_back(std::move(term));
      } else if (int64_t& total = terms.back().coefficient;
                 __builtin_add_overflow(total, term.coefficient, &total)) {
        return {};
      }
      if (terms.back().coefficient == 0) terms.pop_back();
    }
    if (terms.empty()) return 0;
    if (terms.front().factors.empty()) return terms.front().coefficient;
    const auto cannot_negate = [](const Term& term) { return term.coefficient < -kLargest; };
    if (std::any_of(terms.begin(), terms.end(), cannot_negate)) return {};

    std::string text = text_of(terms);
    if (text.size() > Dim::kMaxText) return {};
    return make(std::move(terms), std::move(text));
  }

  [[gnu::cold, gnu::noinline]] static Dim make(Terms terms, std::string text) {
    auto* polynomial = new Polynomial;
    polynomial->retain();
    polynomial->terms = std::move(terms);
    polynomial->text = std::move(text);
    Dim dim = static_cast<int64_t>(std::hash<std::string>()(polynomial->text));
    dim.state_ = reinterpret_cast<uintptr_t>(static_cast<RefCounted*>(polynomial));
    return dim;
  }

  Terms terms;
  std::string text;
};

namespace {

using internal::Polynomial;

[[gnu::cold, gnu::noinline]] Terms terms_of(const Dim& dim) {
  return dim.is_static() ? Terms{{dim.value(), {}}} : Polynomial::of(dim).terms;
}

// The result of arithmetic in which `a` or `b` is not known.
Dim not_known(const Dim& a, const Dim& b) {
  return a.is_overflow() || b.is_overflow() ? Polynomial::overflow() : Dim();
}

// The atom that `dim` is, or null.
const Atom* as_atom(const Dim& dim) {
  if (!dim.is_symbolic()) return nullptr;
  const Terms& terms = Polynomial::of(dim).terms;
  const bool is_atom =
      terms.size() == 1 && terms[0].coefficient == 1 && terms[0].factors.size() == 1;
  return is_atom ? terms[0].factors[0].get() : nullptr;
}

bool is_nonnegative(const Dim& dim) {
  if (!dim.is_symbolic()) return dim.is_static() && dim.value() >= 0;
  for (const Term& term : Polynomial::of(dim).terms) {
    if (term.coefficient < 0) return false;
    for (const auto& atom : term.factors) {
      if (!atom->is_nonnegative) return false;
    }
  }
  return true;
}

[[gnu::cold, gnu::noinline]] Dim make_atom(Atom::Kind kind, const Dim& left, const Dim& right) {
  std::string text;
  if (kind == Atom::kFloorDiv) {
    const auto wrapped = [](const Dim& dim) {
      const bool is_bare =
          dim.is_static() || (as_atom(dim) && as_atom(dim)->kind != Atom::kFloorDiv);
      return is_bare ? dim.to_string() : absl::StrCat("(", dim.to_string(), ")");
    };
    text = absl::StrCat(wrapped(left), "//", wrapped(right));
  } else {
    if (left.to_string() < right.to_string()) return make_atom(kind, right, left);
    text = absl::StrCat(kind == Atom::kMin ? "min(" : "max(", left.to_string(), ",",
                        right.to_string(), ")");
  }
  const bool nonnegative = kind == Atom::kMax ? is_nonnegative(left) || is_nonnegative(right)
                                              : is_nonnegative(left) && is_nonnegative(right);
  auto atom = std::make_shared<Atom>(Atom{kind, std::move(text), "", left, right, nonnegative});
  return Polynomial::sum({{1, {std::move(atom)}}});
}

int64_t floor_div_positive(int64_t a, int64_t b) { return a / b - (a % b < 0 ? 1 : 0); }

// Moves out of the division all that `divisor`, which is above 1, divides exactly.
[[gnu::cold, gnu::noinline]] Dim divide_by_constant(const Dim& dividend, int64_t divisor) {
  Terms whole;
  Terms rest;
  int64_t constant = 0;
  int64_t common = divisor;
  for (Term& term : terms_of(dividend)) {
    if (term.factors.empty()) {
      whole.push_back({floor_div_positive(term.coefficient, divisor), {}});
      constant = term.coefficient % divisor;
      if (constant < 0) constant += divisor;
    } else if (term.coefficient % divisor == 0) {
      whole.push_back({term.coefficient / divisor, std::move(term.factors)});
    } else {
      common = std::gcd(common, term.coefficient);
      rest.push_back(std::move(term));
    }
  }
  Dim quotient = Polynomial::sum(std::move(whole));
  if (rest.empty()) return quotient;

  for (Term& term : rest) term.coefficient /= common;
  constant /= common;
  divisor /= common;
  const Dim remainder = Polynomial::sum(std::move(rest));
  // (x//e + c)//d is (x + c*e)//(e*d).
  if (const Atom* inner = as_atom(remainder);
      inner && inner->kind == Atom::kFloorDiv && inner->right.is_static()) {
    const Dim merged = floor_div(inner->left + constant * inner->right, inner->right * divisor);
    return merged.is_known() ? quotient + merged : Dim();
  }
  const Dim numerator = remainder + constant;
  return numerator.is_known() ? quotient + make_atom(Atom::kFloorDiv, numerator, divisor) : Dim();
}

// `dividend` without `factors`, if every term has them.
[[gnu::cold, gnu::noinline]] std::optional<Dim> cancel(const Dim& dividend,
                                                       const Factors& factors) {
  Terms terms = terms_of(dividend);
  for (Term& term : terms) {
    Factors left;
    std::set_difference(term.factors.begin(), term.factors.end(), factors.begin(), factors.end(),
                        std::back_inserter(left), atom_before);
    if (left.size() + factors.size() != term.factors.size()) return std::nullopt;
    term.factors = std::move(left);
  }
  return Polynomial::sum(std::move(terms));
}

// is_nonnegative, which also tries each side of up to `depth` terms that are a min or a max. The
// search is exponential in that.
[[gnu::cold, gnu::noinline]] bool is_nonnegative_by_cases(const Dim& dim, int depth) {
  if (is_nonnegative(dim)) return true;
  if (depth == 0 || !dim.is_symbolic()) return false;
  // A term that adds the lesser side needs both sides to pass. It loses nothing, so it goes first.
  const Term* chosen = nullptr;
  bool needs_both = false;
  for (const Term& term : Polynomial::of(dim).terms) {
    if (needs_both || term.factors.size() != 1 || term.factors[0]->kind < Atom::kMin) continue;
    chosen = &term;
    needs_both = (term.coefficient > 0) == (term.factors[0]->kind == Atom::kMin);
  }
  if (!chosen) return false;
  const Dim rest = dim - Polynomial::sum({*chosen});
  const auto passes = [&](const Dim& side) {
    return is_nonnegative_by_cases(rest + chosen->coefficient * side, depth - 1);
  };
  const Atom& atom = *chosen->factors[0];
  return needs_both ? passes(atom.left) && passes(atom.right)
                    : passes(atom.left) || passes(atom.right);
}

}  // namespace

[[gnu::cold, gnu::noinline]] Dim Dim::symbol(absl::string_view name) {
  std::string text = internal::quote_if_needed(name);
  auto atom = std::make_shared<Atom>(Atom{Atom::kSymbol, text, std::string(name), {}, {}, true});
  return Polynomial::make({{1, {std::move(atom)}}}, std::move(text));
}

std::optional<absl::string_view> Dim::symbol_name() const {
  const Atom* atom = as_atom(*this);
  if (!atom || atom->kind != Atom::kSymbol) return std::nullopt;
  return absl::string_view(atom->symbol);
}

Dim Dim::substitute(absl::FunctionRef<Dim(absl::string_view)> replacement) const {
  if (!is_symbolic()) return *this;
  if (const auto name = symbol_name()) return replacement(*name);
  Dim total = 0;
  for (const Term& term : Polynomial::of(*this).terms) {
    Dim product = term.coefficient;
    for (const auto& atom : term.factors) {
      if (atom->kind == Atom::kSymbol) {
        product = product * replacement(atom->symbol);
        continue;
      }
      const auto combine = atom->kind == Atom::kFloorDiv ? floor_div
                           : atom->kind == Atom::kMin    ? min_of
                                                         : max_of;
      const Dim left = atom->left.substitute(replacement);
      product = product * combine(left, atom->right.substitute(replacement));
    }
    total = total + product;
  }
  return total;
}

std::string Dim::to_string() const {
  if (is_symbolic()) return Polynomial::of(*this).text;
  return is_static() ? absl::StrCat(value_) : is_overflow() ? "overflow" : "?";
}

bool Dim::same_expression(const Dim& a, const Dim& b) {
  return Polynomial::of(a).text == Polynomial::of(b).text;
}

[[gnu::cold, gnu::noinline]] Dim Dim::add(const Dim& a, const Dim& b, int64_t sign_of_b) {
  if (!a.is_known() || !b.is_known()) return not_known(a, b);
  if (a.is_static() && b.is_static()) return Polynomial::overflow();
  if (b == 0) return a;
  Terms terms = terms_of(a);
  for (Term& term : terms_of(b)) {
    if (__builtin_mul_overflow(term.coefficient, sign_of_b, &term.coefficient)) return {};
    terms.push_back(std::move(term));
  }
  return Polynomial::sum(std::move(terms));
}

[[gnu::cold, gnu::noinline]] Dim Dim::multiply(const Dim& a, const Dim& b) {
  if (a == 0 || b == 0) return 0;
  if (!a.is_known() || !b.is_known()) return not_known(a, b);
  if (a == 1 || b == 1) return a == 1 ? b : a;
  Terms terms;
  const Terms right_terms = terms_of(b);
  for (const Term& left : terms_of(a)) {
    for (const Term& right : right_terms) {
      Term& product = terms.emplace_back();
      if (__builtin_mul_overflow(left.coefficient, right.coefficient, &product.coefficient)) {
        return Polynomial::overflow();
      }
      std::merge(left.factors.begin(), left.factors.end(), right.factors.begin(),
                 right.factors.end(), std::back_inserter(product.factors), atom_before);
    }
  }
  return Polynomial::sum(std::move(terms));
}

Dim floor_div(const Dim& a, const Dim& b) {
  if (b == 0) return Polynomial::overflow();
  if (!a.is_known() || !b.is_known()) return not_known(a, b);
  if (a == 0 || b == 1) return a;
  if (b.is_static()) {
    if (b.value() < 0) return floor_div(0 - a, 0 - b);
    if (a.is_static()) return floor_div_positive(a.value(), b.value());
    return divide_by_constant(a, b.value());
  }
  if (a == b) return 1;
  if (const Terms& divisor = Polynomial::of(b).terms; divisor.size() == 1) {
    const std::optional<Dim> rest = cancel(a, divisor[0].factors);
    if (rest) return floor_div(*rest, divisor[0].coefficient);
  }
  return make_atom(Atom::kFloorDiv, a, b);
}

Dim ceil_div(const Dim& a, const Dim& b) {
  const bool is_size_by_step = a.is_symbolic() && b.is_static() && b.value() > 0;
  return is_size_by_step ? floor_div(a + (b - 1), b) : 0 - floor_div(0 - a, b);
}

Dim min_of(const Dim& a, const Dim& b) {
  if (!a.is_known() || !b.is_known()) return not_known(a, b);
  return always_at_most(a, b) ? a : always_at_most(b, a) ? b : make_atom(Atom::kMin, a, b);
}

Dim max_of(const Dim& a, const Dim& b) {
  if (!a.is_known() || !b.is_known()) return not_known(a, b);
  return always_at_most(a, b) ? b : always_at_most(b, a) ? a : make_atom(Atom::kMax, a, b);
}

bool always_at_most(const Dim& a, const Dim& b) {
  if (!a.is_known() || !b.is_known()) return false;
  if (a.is_static() && b.is_static()) return a.value() <= b.value();
  return b == kLargest || is_nonnegative_by_cases(b - a, /*depth=*/4);
}

bool never_equal(const Dim& a, const Dim& b) {
  if (a.is_static() && b.is_static()) return a != b;
  return a != b && (is_nonnegative(a - b - 1) || is_nonnegative(b - a - 1));
}

}  // namespace coco
