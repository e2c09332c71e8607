#include <cstdio>
#include <cstring>

#include "runtime/stanford/elements.h"

namespace brcc::stanford {
namespace {

void printField(const runtime::Field& field, const std::byte* element) {
  const unsigned width = field.width();
  if (width > 1) std::fputs("{", stdout);
  // Stanford's expected outputs show -0 without its sign.
  for (unsigned i = 0; i < width; ++i) std::printf("%s%3.2f", i == 0 ? "" : ", ", field.componentOf(element, i) + 0.0);
  std::fputs(width > 1 ? "}" : " ", stdout);
}

}  // namespace
}  // namespace brcc::stanford

// Stanford's expected outputs end each row whether or not they are flattened.
void streamPrint(brook::StreamInterface* stream, bool) {
  using namespace brcc;
  stanford::Elements elements(stanford::dataOf(stream));
  const auto* element = static_cast<const std::byte*>(elements.getData(brook::StreamInterface::READ));
  const runtime::Region& region = elements.data().impl()->elements;
  for (std::size_t i = 1; i <= elements.getTotalSize(); ++i, element += elements.getElementSize()) {
    for (const runtime::Field& field : region.type().fields) stanford::printField(field, element);
    if (i % region.shape[0] == 0) std::fputs("\n", stdout);
  }
}
