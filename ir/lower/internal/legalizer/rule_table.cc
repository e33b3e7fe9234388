#include "coco/ir/lower/internal/legalizer/rule_table.h"

#include <algorithm>
#include <iterator>

#include "coco/ir/ops/integer.h"
#include "coco/ir/passes/passes.h"
#include "coco/ir/rewrite/internal/applying/transaction.h"

namespace coco::lowering {
namespace {

// Each name is that of a built-in pass, or of one of their rules.
std::vector<Rule> builtin_rules(std::initializer_list<absl::string_view> names) {
  const PassManager manager = builtin_passes();
  std::vector<Rule> rules;
  for (const absl::string_view name : names) {
    const size_t before = rules.size();
    for (const Pass& pass : manager.passes()) {
      std::copy_if(pass.rules.begin(), pass.rules.end(), std::back_inserter(rules),
                   [&](const Rule& rule) { return pass.name == name || rule.name == name; });
    }
    COCO_CHECK(rules.size() > before, "lower", "a built-in rule is missing");
  }
  return rules;
}

void append(std::vector<Rule>& rules, const std::vector<Rule>& more) {
  rules.insert(rules.end(), more.begin(), more.end());
}

// definition:
//        HardSwish(x)
//     => x * HardSigmoid(x, alpha=1/6)
bool by_definition(const Op* op, Rewriter& rewriter) {
  return rewriter.replace_with(rewriter.copy_definition(op));
}

}  // namespace

std::vector<Rule> reducing_rules() { return builtin_rules({"no-ops", "fold"}); }

std::vector<Rule> tidying_rules() {
  return builtin_rules({"no-ops", "fold", "merge-reshapes", "merge-transposes", "merge-casts",
                        "pad-into-conv", "pad-into-pool"});
}

RuleTable::RuleTable(const Target& target, UnrollBudget& budget)
    : target_(target), rules_(reducing_rules()), reducing_(rules_.size()) {
  append(rules_, target.lowerings());
  const auto is_defined = [](const OpKind& kind) {
    return kind.is_composite() && !IntegerForm::is_declared_by(kind);
  };
  rules_.push_back(Rule::of_kinds("definition", Contract::kRounding, is_defined, by_definition));
  // Of two routes that are equally short, the one with the earlier rule is taken. So those that
  // keep an op's kind and add little come first.
  append(rules_, window_rules());
  first_of_ranks_ = rules_.size();
  append(rules_, rank_rules());
  end_of_ranks_ = rules_.size();
  for (const std::vector<Rule>& family :
       {pool_rules(), product_rules(budget), convolution_rules(budget), movement_rules(),
        activation_rules(), arithmetic_rules(), normalization_rules(budget), attention_rules(),
        unrolling_rules(budget), dequantizing_rules()})
    append(rules_, family);
  for (const DType narrow : {DType::kF16, DType::kBF16})
    rules_.push_back(conversion_rule(narrow, DType::kF32));
}

absl::Span<const RuleTable::Entry> RuleTable::rules_for(const OpKind& kind,
                                                        const PassContext& context) {
  const auto [found, is_new] = by_kind_.try_emplace(kind.identity());
  for (size_t i = 0; is_new && i < rules_.size(); ++i) {
    const Rule& rule = rules_[i];
    if (!internal::is_for(rule, kind) || context.leaves_out(rule.name, rule.contract)) continue;
    // A lower rank was no hope for a kind that the target lacks.
    const bool is_idle = i >= first_of_ranks_ && i < end_of_ranks_ && !target_.may_accept(kind);
    found->second.push_back({&rule, i >= reducing_ && !is_idle});
  }
  return found->second;
}

}  // namespace coco::lowering
