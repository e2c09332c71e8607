// CAL's functions for finding extensions.
#include "CAL/cal_ext.h"
#include "runtime/cal/memory_calls.h"
#include "runtime/cal/state.h"

using namespace brcc::cal;

namespace {

void requireSupported(CALextid extension) {
  if (extension != CAL_EXT_RES_CREATE && extension != CAL_EXT_COMPUTE_SHADER)
    throw Failure(CAL_RESULT_NOT_SUPPORTED, "extension {:#x} is not supported", static_cast<unsigned>(extension));
}

CALextproc procedureOf(CALextid extension, std::string_view name) {
  auto address = [](auto* function) { return reinterpret_cast<CALextproc>(function); };
  if (extension == CAL_EXT_RES_CREATE) {
    if (name == "calResCreate1D") return address(createResource1D);
    if (name == "calResCreate2D") return address(createResource2D);
  } else {
    if (name == "calCtxRunProgramGrid") return address(calCtxRunProgramGrid);
    if (name == "calCtxRunProgramGridArray") return address(calCtxRunProgramGridArray);
    if (name == "calModuleGetFuncInfo") return address(calModuleGetFuncInfo);
  }
  throw Failure(CAL_RESULT_NOT_SUPPORTED, "the extension has no function '{}'", name);
}

}  // namespace

CALresult calExtSupported(CALextid extension) {
  return lastError().guard([&] { requireSupported(extension); });
}

CALresult calExtGetVersion(CALuint* major, CALuint* minor, CALextid extension) {
  return lastError().guard([&] {
    requireSupported(extension);
    required(major) = 1;
    required(minor) = 0;
  });
}

CALresult calExtGetProc(CALextproc* procedure, CALextid extension, const CALchar* name) {
  return lastError().guard([&] {
    CALextproc& result = cleared(procedure);
    requireSupported(extension);
    result = procedureOf(extension, &required(name));
  });
}
