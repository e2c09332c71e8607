#include "runtime/lift/verification.h"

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

void verifyAfter(std::string_view pass, const ir::Function& function) {
  if (const auto fault = verifies() ? ir::verify(function) : std::nullopt)
    throw std::logic_error("internal error: after " + std::string(pass) + ": " + *fault);
}

void optimize(ir::Function& function) {
  opt::optimize(function);
  verifyAfter("optimize", function);
}

}  // namespace brcc::lift
