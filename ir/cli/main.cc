#include "coco/ir/command/command.h"

int main(int argc, char** argv) { return coco::command_main(argc, argv); }
