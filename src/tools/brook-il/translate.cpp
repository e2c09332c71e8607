#include "runtime/engines/gpu/source/translate.h"

#include <fmt/format.h>

#include <stdexcept>

#include "tools/brook-il/commands.h"
#include "tools/brook-il/data.h"

namespace brcc::tool {

int translate(Arguments arguments) {
  if (arguments.empty() || arguments.size() > 2)
    throw std::runtime_error("translate takes a file and at most one type");
  const device::Format format = arguments.size() == 2 ? Data(arguments[1]).format() : device::Format();
  const std::optional<il::Program> program = readReporting(arguments[0], readFile(arguments[0]));
  if (!program) return 1;
  const lift::Shader shader = lift::lift(*program);
  fmt::print("{}", gpu::translate(shader, lift::Specialisation(shader, format), {}, {}).source);
  return 0;
}

}  // namespace brcc::tool
