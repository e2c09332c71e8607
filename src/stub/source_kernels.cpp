#include "stub/parts.h"
namespace brcc::stub {
std::string sourceKernels(std::span<const Kernel>, const sema::Module&, const Options&, const SourceManager&) {
  return "#define BROOK_SOURCE_ENTRY(entry) NULL\n";
}
}  // namespace brcc::stub
