// The coco command, with one more op.
#include "coco/ir/command/command.h"
#include "twice.h"

int main(int argc, char** argv) {
  coco::CommandOptions options;
  options.name = "acme";
  options.ops.add<Twice>();
  options.backend.add<Twice>(twice_kernel);
  return coco::command_main(argc, argv, options);
}
