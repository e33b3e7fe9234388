// Builds ResNet-50, verifies it, edits it, verifies it again and prints its layers.
#include <cstdint>
#include <iomanip>
#include <iostream>
#include <memory>
#include <string>

#include "coco/ir/ir.h"
#include "resnet50.h"

namespace {

std::string with_commas(int64_t number) {
  std::string text = std::to_string(number);
  for (size_t end = text.size(); end > 3; end -= 3) text.insert(end - 3, ",");
  return text;
}

void print_row(absl::string_view layer, absl::string_view op, absl::string_view output,
               absl::string_view parameters) {
  std::cout << std::left << std::setw(24) << layer << std::setw(12) << op << std::setw(20) << output
            << std::right << std::setw(10) << parameters << '\n';
}

void print_layers(const coco::Graph& graph) {
  print_row("layer", "op", "output", "parameters");
  for (const coco::Op* op : graph.body()->ops()) {
    if (coco::isa<coco::Constant>(op)) continue;
    print_row(op->location().to_string(), op->kind().short_name(), op->result()->type().to_string(),
              with_commas(resnet50::count_parameters(op)));
  }
}

absl::Status run() {
  COCO_ASSIGN_OR_RETURN(const std::unique_ptr<coco::Graph> graph, resnet50::build());
  COCO_RETURN_IF_ERROR(coco::verify(*graph));
  COCO_RETURN_IF_ERROR(resnet50::lower(*graph));
  COCO_RETURN_IF_ERROR(coco::verify(*graph));

  print_layers(*graph);
  std::cout << "\nVerified before and after GlobalAvgPool became AvgPool2D and Flatten Reshape.\n"
            << resnet50::count_ops<coco::Conv2D>(*graph) << " convolutions, "
            << resnet50::count_ops<coco::ReLU>(*graph) << " ReLUs, "
            << with_commas(resnet50::count_parameters(*graph)) << " trainable parameters, output "
            << graph->output(0)->type().to_string() << '\n';
  return absl::OkStatus();
}

}  // namespace

int main() {
  const absl::Status status = run();
  if (!status.ok()) std::cerr << status.message() << '\n';
  return status.ok() ? 0 : 1;
}
