#include "core/signature/signature.h"

#include <fmt/format.h>

namespace brcc::signature {

std::optional<std::uint32_t> Technique::slotOf(Usage usage, ParameterId parameter) const {
  for (std::uint32_t slot = 0; slot < constants.size(); ++slot) {
    if (constants[slot].usage == usage && constants[slot].field.parameter == parameter) return slot;
  }
  return std::nullopt;
}

std::vector<UavSlot> KernelSignature::uavSlotsOf(const Pass& pass) const {
  std::vector<UavSlot> slots;
  slots.reserve(pass.uavs.size() + pass.carries.size() + 1);
  for (const Uav& uav : pass.uavs)
    slots.push_back({uav.field.push, uav.field.leaf, (*this)[uav.field].rank(), uav.parts});
  for (const Field& field : pass.carries) slots.push_back({field.push, field.leaf, 1, 1});
  if (pass.hasLog || pass.hasGroupWords) slots.push_back({pushCount, 0, 1, 1});
  return slots;
}

std::string KernelSignature::symbol() const {
  constexpr std::array ofPart{"", "_desc_map", "_desc_operator"};
  return fmt::format("__{}_cal{}{}", name, isGatherForm ? "_desc_gathers" : "", ofPart[static_cast<int>(part)]);
}

std::string KernelSignature::passName(const Technique& technique, std::size_t pass) const {
  return fmt::format("{}_desc_tech{}_pass{}", symbol(), static_cast<int>(technique.form), pass);
}

}  // namespace brcc::signature
