// What rewriting has done to a model, in numbers.
#ifndef COCO_IR_COMMAND_INTERNAL_SUBCOMMANDS_OP_COUNTS_H_
#define COCO_IR_COMMAND_INTERNAL_SUBCOMMANDS_OP_COUNTS_H_

#include <array>
#include <map>
#include <string>

#include "absl/strings/str_format.h"
#include "coco/ir/graph/cast.h"
#include "coco/ir/graph/constant.h"
#include "coco/ir/graph/graph.h"
#include "coco/ir/graph/opaque.h"

namespace coco::internal {

// The ops of each kind before and after, without constants.
class OpCounts {
 public:
  enum Column { kBefore, kAfter };

  void count(const Graph& graph, Column column) {
    walk(graph.body(), [&](const Op* op) {
      if (!isa<Constant>(op)) ++rows_[printed_kind(op)][column];
    });
  }

  void recount(const Graph& after) {
    for (auto row = rows_.begin(); row != rows_.end();) {
      row->second[kAfter] = 0;
      row = row->second[kBefore] == 0 ? rows_.erase(row) : std::next(row);
    }
    count(after, kAfter);
  }

  std::string to_string() const {
    std::string text = "  before    after\n";
    Row total{};
    for (const auto& [kind, row] : rows_) {
      absl::StrAppendFormat(&text, "%8d %8d  %s\n", row[kBefore], row[kAfter], kind);
      for (const Column column : {kBefore, kAfter}) total[column] += row[column];
    }
    return text + absl::StrFormat("%8d %8d  in all, not counting constants\n", total[kBefore],
                                  total[kAfter]);
  }

 private:
  using Row = std::array<size_t, 2>;
  std::map<std::string, Row> rows_;
};

}  // namespace coco::internal

#endif  // COCO_IR_COMMAND_INTERNAL_SUBCOMMANDS_OP_COUNTS_H_
