#include "runtime/engines/cpu/perf_map.h"

#include <fmt/format.h>
#include <llvm/Object/ObjectFile.h>

#include <cstdlib>

#include "core/system/system.h"

namespace brcc::cpu {
namespace {

std::uint64_t codeBytesOf(std::string_view object) {
  const auto file = llvm::cantFail(llvm::object::ObjectFile::createObjectFile({object, "kernel"}));
  std::uint64_t bytes = 0;
  for (const llvm::object::SectionRef& section : file->sections()) bytes += section.isText() ? section.getSize() : 0;
  return bytes;
}

}  // namespace

void nameForPerf(std::string_view object, EntryPoint entry, const device::Label& label) {
  if (!(label.observer && label.observer->isProfiling()) && std::getenv("PERF_BUILDID_DIR") == nullptr) return;
  system::appendToPrivateFile(
      fmt::format("/tmp/perf-{}.map", system::processId()),
      fmt::format("{:x} {:x} {}\n", reinterpret_cast<std::uintptr_t>(entry), codeBytesOf(object), label.name));
}

}  // namespace brcc::cpu
