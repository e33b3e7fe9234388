// The coco command, with the chip as a target:
//
//   accelerator lower resnet50.onnx --target chip,cpu -o lowered.onnx
#include "chip.h"
#include "coco/ir/command/command.h"

int main(int argc, char** argv) {
  coco::CommandOptions options;
  options.name = "accelerator";
  options.ops.add<acme::ConvClamp>();
  options.targets.push_back(acme::chip());
  return coco::command_main(argc, argv, options);
}
