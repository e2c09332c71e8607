// Any bytes, as a .br file, give diagnostics or valid IL.
#include <cstdio>
#include <cstdlib>

#include "harness/compiler.h"

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  using namespace brcc::harness;
  constexpr std::array flags{"", "-O0 -k", "-p cpu -e", "-a -c -r --fast-math -MD", "-b -f -s", "--emit=ir"};
  const std::string_view source(reinterpret_cast<const char*>(data), size);
  const std::string_view chosen = flags[size % flags.size()];
  const auto compilation =
      compile(source, chosen, {{"a.h", "#pragma once\ntypedef struct { float x; } A;\n#include \"a.h\"\n"}});
  messagesOf(*compilation);
  if (!compilation->succeeded() || chosen == "--emit=ir") return 0;
  if (const std::string faults = faultsInIl(*compilation); !faults.empty()) {
    std::fputs(faults.c_str(), stderr);
    std::abort();
  }
  return 0;
}
