#ifndef COCO_CORE_MARKUP_H_
#define COCO_CORE_MARKUP_H_

#include <string>

#include "absl/strings/str_replace.h"
#include "absl/strings/string_view.h"

namespace coco {

// UTF-8 text as it must stand in HTML or SVG, between tags or between double quotes.
inline std::string escape_markup(absl::string_view text) {
  return absl::StrReplaceAll(text,
                             {{"&", "&amp;"}, {"<", "&lt;"}, {">", "&gt;"}, {"\"", "&quot;"}});
}

}  // namespace coco

#endif  // COCO_CORE_MARKUP_H_
