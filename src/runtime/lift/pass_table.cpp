#include "runtime/lift/pass_table.h"

#include <cstdlib>
#include <stdexcept>

#include "core/ir/verifier.h"
#include "core/opt/passes.h"

namespace brcc::lift {
namespace {

bool verifies() {
  const char* setting = std::getenv("BRT_VERIFY");
  return setting != nullptr && std::string_view(setting) == "1";
}

}  // namespace

void verifyAfter(std::string_view step, const ir::Function& function) {
  if (const auto fault = verifies() ? ir::verify(function) : std::nullopt)
    throw std::logic_error("internal error: after " + std::string(step) + ": " + *fault);
}

void finishPass(const Code& code, Pass pass) {
  verifyAfter(pass.name, code.function);
  if (code.observer != nullptr) code.observer->ranPass(pass.name, code.function);
}

void optimize(ir::Function& function) {
  opt::optimize(function);
  verifyAfter("optimize", function);
}

}  // namespace brcc::lift
