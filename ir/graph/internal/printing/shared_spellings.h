// Pieces of the text form that the printer of modules shares with that of graphs.
#ifndef COCO_IR_GRAPH_INTERNAL_PRINTING_SHARED_SPELLINGS_H_
#define COCO_IR_GRAPH_INTERNAL_PRINTING_SHARED_SPELLINGS_H_

#include <string>

#include "coco/core/location.h"

namespace coco::internal {

// "0.1", "-0.0" or "nan(0x7ff0000000000001)", which read back to the same bits.
std::string double_text(double value);

// " at \"net.py\":3:7, stem", or "" if it is unknown.
std::string location_text(const Location& location);

}  // namespace coco::internal

#endif  // COCO_IR_GRAPH_INTERNAL_PRINTING_SHARED_SPELLINGS_H_
