// CAL's functions for images and modules.
#include "runtime/cal/state.h"
#include "runtime/cal/texts.h"
#include "runtime/device/shader.h"

using namespace brcc;
using namespace brcc::cal;

namespace {

std::vector<Variable> variablesOf(const il::Program& program) {
  using Kind = Variable::Kind;
  std::vector<Variable> variables;
  auto add = [&](const auto& declarations, Kind kind, std::string_view prefix) {
    for (const auto& declaration : declarations)
      variables.push_back({kind, declaration.number, fmt::format("{}{}", prefix, declaration.number)});
  };
  add(program.resources, Kind::Input, "i");
  add(program.outputs, Kind::Output, "o");
  add(program.constantBuffers, Kind::Constants, "cb");
  add(program.srvs, Kind::Srv, "i");
  for (const il::Buffer& uav : program.uavs) {
    variables.push_back({uav.isTyped() ? Kind::TypedUav : Kind::Uav, uav.number, fmt::format("uav{}", uav.number),
                         il::usesUav(program, uav.number)});
  }
  if (il::usesGlobalBuffer(program)) variables.push_back({Kind::Global, 0, "g[]"});
  return variables;
}

}  // namespace

CALresult calImageRead(CALimage* image, const CALvoid* buffer, CALuint size) {
  return lastError().guard([&] {
    CALimage& result = cleared(image);
    std::string_view text(&required(static_cast<const char*>(buffer)), size);
    if (!text.starts_with(imageSignature))
      throw Failure(CAL_RESULT_NOT_SUPPORTED, "this is not an image from this library; compile its IL again");
    text = text.substr(0, text.find('\0')).substr(imageSignature.size());
    device::readShader(text);
    result = addImage(std::string(text));
  });
}

CALresult calImageFree(CALimage image) {
  return lastError().guard([&] { cal::remove(image); });
}

CALresult calModuleLoad(CALmodule* module, CALcontext context, CALimage image) {
  return create(module, [&](State& state) {
    Context& owner = state.contexts[context];
    const CALmodule handle = owner.modules.add(Module(owner.device(), textOf(image)));
    Module& loaded = owner.modules[handle];
    loaded.entry = owner.functions.add(handle);
    for (Variable& variable : variablesOf(loaded.shader()))
      loaded.names.push_back(owner.variables.add(std::move(variable)));
    return handle;
  });
}

CALresult calModuleUnload(CALcontext context, CALmodule module) {
  return withState([&](State& state) {
    Context& owner = state.contexts[context];
    for (const CALname name : owner.modules[module].names) owner.variables.remove(name);
    owner.functions.remove(owner.modules[module].entry);
    owner.modules.remove(module);
  });
}

CALresult calModuleGetEntry(CALfunc* func, CALcontext context, CALmodule module, const CALchar* name) {
  return create(func, [&](State& state) {
    const Module& loaded = state.contexts[context].modules[module];
    if (std::string_view(&required(name)) != "main")
      throw Failure(CAL_RESULT_ERROR, "the module has no entry '{}', only 'main'", name);
    return loaded.entry;
  });
}

CALresult calModuleGetName(CALname* name, CALcontext context, CALmodule module, const CALchar* variable) {
  return create(name, [&](State& state) {
    Context& owner = state.contexts[context];
    const std::string_view wanted = &required(variable);
    for (const CALname candidate : owner.modules[module].names)
      if (owner.variables[candidate].name == wanted) return candidate;
    throw Failure(CAL_RESULT_ERROR, "the shader declares no '{}'", wanted);
  });
}

CALresult calModuleGetFuncInfo(CALfuncInfo* info, CALcontext context, CALmodule module, CALfunc func) {
  return create(info, [&](State& state) {
    const Module& loaded = state.contexts[context].modules[module];
    if (func != loaded.entry) throw Failure(CAL_RESULT_BAD_HANDLE, "{} is not a function of this module", func);
    const il::Program& shader = loaded.shader();
    CALuint sharedDwords = shader.threadsPerGroup * shader.ldsDwordsPerThread;
    for (const il::SharedArray& array : shader.sharedArrays) sharedDwords += array.size / 4;
    return CALfuncInfo{.numThreadPerGroup = shader.threadsPerGroup,
                       .numThreadPerGroupX = shader.groupShape()[0],
                       .numThreadPerGroupY = shader.groupHeight,
                       .numThreadPerGroupZ = shader.groupDepth,
                       .wavefrontSize = wavefrontSize,
                       .LDSSizeAvailable = il::limits::sharedBytes / 4,
                       .LDSSizeUsed = sharedDwords};
  });
}
