#include "core/il/unsupported.h"

#include <fmt/format.h>

#include <vector>

namespace brcc::il {

void refuseWord(const Scanner& scanner, std::string_view what) {
  struct Part {
    std::string_view name;
    std::vector<std::string_view> words;
  };
  const Part parts[] = {
      {"the global data share (GDS)", {"gds", "dcl_gds", "dcl_struct_gds"}},
      {"shared registers", {"dcl_shared_temp", "init_shared_registers"}},
      {"virtual functions", {"fcall", "dcl_function", "dcl_interface_ptr"}},
      {"graphics stages",
       {"emit", "cut", "hs", "endphase", "eval", "dcl_ts", "dcl_stream", "dcl_inputprimitive", "dcl_odepth", "dsx",
        "dsy", "fwidth", "lod", "sampleinfo", "samplepos"}},
      {"Direct3D 9's registers and state",
       {"def", "defb", "loop", "texld", "texldb", "texldd", "colorclamp", "noise", "memexport", "memimport", "dclpi",
        "dclpin", "dclpp", "dclpt", "dclv", "dclvout", "dcldef", "dclarray"}},
  };
  for (const Part& part : parts) {
    for (const std::string_view word : part.words) {
      if (scanner.startsWithWord(word))
        scanner.fail(fmt::format("'{:.40}' is not supported: it belongs to {}", scanner.peekWord(), part.name));
    }
  }
  scanner.fail(fmt::format("unknown or unsupported {} '{:.40}'", what, scanner.peekWord()));
}

}  // namespace brcc::il
