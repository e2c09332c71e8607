#include "core/signature/descriptor.h"

namespace brcc::signature {
namespace {

PassDescriptor describePass(const KernelSignature& kernel, const Technique& technique, std::size_t index) {
  const Pass& pass = technique.passes[index];
  const auto bindingsOf = [&](const std::vector<Field>& fields) {
    std::vector<FieldBinding> bindings;
    bindings.reserve(fields.size());
    for (const Field& field : fields)
      bindings.push_back({static_cast<int>(field.push), field.leaf, kernel.isRandomAccess(field)});
    return bindings;
  };
  PassDescriptor described{.name = kernel.passName(technique, index),
                           .inputs = bindingsOf(kernel.inputs),
                           .outputs = bindingsOf(pass.outputs),
                           .scatters = bindingsOf(pass.scatters),
                           .isCompute = kernel.isCompute() || technique.isTiled(),
                           .hasExactDomain = technique.keepsToDomain(),
                           .tallies = pass.tallies,
                           .pushesAtMostOnce = pass.pushesAtMostOnce};
  for (const auto& [push, leaf, rank, parts] : kernel.uavSlotsOf(pass))
    described.uavs.push_back({{static_cast<int>(push), leaf}, rank, parts});
  for (const Constant& constant : technique.constants)
    described.constants.push_back({static_cast<int>(constant.field.push), constant.usage});
  for (const Field& array : kernel.constantArrays) described.constantArrays.push_back(static_cast<int>(array.push));
  if (const auto [x, y, z] = kernel.groupShape; kernel.hasBoxGroups()) described.groupBox = {x, y, z, 1};
  return described;
}

std::vector<std::string> pushNamesOf(const KernelSignature& kernel) {
  std::vector<std::string> names;
  for (const Parameter& parameter : kernel.parameters) {
    for (std::uint32_t leaf = 0; leaf < parameter.pushCount(); ++leaf) {
      std::string& name = names.emplace_back(parameter.name.empty() ? "unnamed" : parameter.name);
      if (parameter.role == Role::Constant) name += parameter.element.leaves[leaf].path;
    }
  }
  return names;
}

}  // namespace

Descriptor descriptorOf(const CompiledKernel& compiled) {
  const KernelSignature& kernel = compiled.signature;
  Descriptor descriptor{{pushNamesOf(kernel), kernel.messages, kernel.runsOverInput(), kernel.indexesByFloats,
                         kernel.order, kernel.identity},
                        kernel.part};
  for (const Parameter& parameter : kernel.parameters) {
    if (parameter.role == Role::Gather && parameter.rank() == 2)
      descriptor.facts.planeGathers.push_back(static_cast<int>(parameter.firstPush));
  }
  for (const Technique* technique : kernel.techniques()) {
    const std::vector<std::string>& shaders = compiled.shadersOf(*technique);
    if (shaders.empty()) continue;
    TechniqueDescriptor& described = descriptor.techniques.emplace_back(technique->form, technique->roundLength);
    for (std::size_t pass = 0; pass < shaders.size(); ++pass)
      described.passes.emplace_back(describePass(kernel, *technique, pass)).il = shaders[pass];
  }
  for (const CompiledKernel& part : compiled.parts) descriptor.parts.push_back(descriptorOf(part));
  return descriptor;
}

}  // namespace brcc::signature
