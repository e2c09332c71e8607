// CAL's functions for finding extensions.
#include "CAL/cal_ext.h"
#include "runtime/cal/memory_calls.h"
#include "runtime/cal/progress_calls.h"
#include "runtime/cal/state.h"

using namespace brcc::cal;

namespace {

/// No header of AMD's has it, so programs bring their own name for it.
constexpr unsigned waitExtension = 0x8009;

struct Procedure {
  unsigned extension;
  std::string_view name;
  CALextproc address;
};

const auto& procedures() {
  const auto address = [](auto* function) { return reinterpret_cast<CALextproc>(function); };
  static const Procedure all[] = {
      {CAL_EXT_RES_CREATE, "calResCreate1D", address(createResource1D)},
      {CAL_EXT_RES_CREATE, "calResCreate2D", address(createResource2D)},
      {CAL_EXT_COMPUTE_SHADER, "calCtxRunProgramGrid", address(calCtxRunProgramGrid)},
      {CAL_EXT_COMPUTE_SHADER, "calCtxRunProgramGridArray", address(calCtxRunProgramGridArray)},
      {CAL_EXT_COMPUTE_SHADER, "calModuleGetFuncInfo", address(calModuleGetFuncInfo)},
      {CAL_EXT_COMPUTE_SHADER, "calReadAtomicCounter", address(readAtomicCounter)},
      {CAL_EXT_COMPUTE_SHADER, "calWriteAtomicCounter", address(writeAtomicCounter)},
      {CAL_EXT_COUNTERS, "calCtxCreateCounter", address(createCounter)},
      {CAL_EXT_COUNTERS, "calCtxDestroyCounter", address(destroyCounter)},
      {CAL_EXT_COUNTERS, "calCtxBeginCounter", address(beginCounter)},
      {CAL_EXT_COUNTERS, "calCtxEndCounter", address(endCounter)},
      {CAL_EXT_COUNTERS, "calCtxGetCounter", address(getCounter)},
      {waitExtension, "calCtxWaitForEvents", address(waitForEvents)},
  };
  return all;
}

void requireSupported(unsigned extension) {
  if (std::ranges::count(procedures(), extension, &Procedure::extension) == 0)
    throw Failure(CAL_RESULT_NOT_SUPPORTED, "extension {:#x} is not supported", extension);
}

CALextproc procedureOf(unsigned extension, std::string_view name) {
  for (const Procedure& procedure : procedures()) {
    if (procedure.extension == extension && procedure.name == name) return procedure.address;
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
