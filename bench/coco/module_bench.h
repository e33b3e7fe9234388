#ifndef COCO_BENCH_COCO_MODULE_BENCH_H_
#define COCO_BENCH_COCO_MODULE_BENCH_H_

namespace coco::bench {

void register_modules();

}  // namespace coco::bench

#endif  // COCO_BENCH_COCO_MODULE_BENCH_H_
