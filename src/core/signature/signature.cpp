#include "core/signature/signature.h"

#include <fmt/format.h>

namespace brcc::signature {

std::optional<std::uint32_t> Technique::slotOf(Usage usage, ParameterId parameter) const {
  for (std::uint32_t slot = 0; slot < constants.size(); ++slot) {
    if (constants[slot].usage == usage && constants[slot].field.parameter == parameter) return slot;
  }
  return std::nullopt;
}

std::string KernelSignature::pushNames() const {
  std::string names;
  for (const Parameter& parameter : parameters) {
    for (std::uint32_t leaf = 0; leaf < parameter.pushCount(); ++leaf) {
      if (!names.empty()) names += ' ';
      names += parameter.name.empty() ? "unnamed" : parameter.name;
      if (parameter.role == Role::Constant) names += parameter.element.leaves[leaf].path;
    }
  }
  return names;
}

std::string KernelSignature::symbol() const {
  return fmt::format("__{}_cal{}", name, isGatherForm ? "_desc_gathers" : "");
}

std::string KernelSignature::passName(const Technique& technique, std::size_t pass) const {
  return fmt::format("{}_desc_tech{}_pass{}", symbol(), technique.isTranslated + technique.isDirect, pass);
}

}  // namespace brcc::signature
