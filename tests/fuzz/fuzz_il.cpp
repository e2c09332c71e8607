// Any bytes, as IL, give diagnostics or a program whose printed form reads back to the same.
#include <cstdio>
#include <cstdlib>

#include "core/il/printer.h"
#include "core/il/reader.h"

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  using namespace brcc::il;
  Diagnostics diagnostics;
  auto program = read({reinterpret_cast<const char*>(data), size}, diagnostics);
  if (!program) return 0;
  program->comments.clear();
  const std::string text = print(*program);
  const auto again = read(text, diagnostics);
  if (!again || print(*again) != text) {
    std::fprintf(stderr, "%s\n%s", diagnostics.errorText().c_str(), text.c_str());
    std::abort();
  }
  return 0;
}
