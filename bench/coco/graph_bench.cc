#include "bench/coco/adapter.h"
#include "bench/named_workloads.h"
#include "bench/text_workloads.h"

int main(int argc, char** argv) {
  coco::bench::register_basic<coco::bench::Coco>("coco");
  coco::bench::register_clone<coco::bench::Coco>("coco");
  coco::bench::register_typed<coco::bench::Coco>("coco");
  coco::bench::register_named<coco::bench::Coco>("coco");
  coco::bench::register_text<coco::bench::Coco>("coco");
  coco::bench::register_modules();
  coco::bench::register_passes();
  coco::bench::register_formats();
  coco::bench::register_growth();
  return coco::bench::run(argc, argv);
}
