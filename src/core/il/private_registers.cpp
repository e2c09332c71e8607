#include "core/il/private_registers.h"

#include <set>

namespace brcc::il {
namespace {

constexpr std::uint32_t firstPrivate = 1U << 31;

/// Calls `visit` with each number of a register of that file.
void forEachNumber(Program& program, File file, auto visit) {
  const auto inRegister = [&](Register& reg) {
    if (reg.file == file) visit(reg.number);
    if (reg.indexFile == file) visit(reg.indexNumber);
  };
  for (Instruction& instruction : program.instructions) {
    inRegister(instruction.destination.reg);
    for (Source& source : instruction.sources) inRegister(source.reg);
  }
  if (file != File::Literal) return;
  for (Literal& literal : program.literals) visit(literal.number);
}

void renumberFile(Program& program, File file, std::size_t count) {
  if (count == 0) return;
  std::set<std::uint32_t> taken;
  forEachNumber(program, file, [&](std::uint32_t number) { taken.insert(number); });
  std::vector<std::uint32_t> free;
  for (std::uint32_t number = 0; free.size() < count; ++number) {
    if (!taken.contains(number)) free.push_back(number);
  }
  forEachNumber(program, file, [&](std::uint32_t& number) {
    if (number >= firstPrivate) number = free[number - firstPrivate];
  });
}

}  // namespace

Register PrivateRegisters::temporary(const void* owner, std::uint32_t number) {
  return Register::of(File::Temp,
                      temporaries_.try_emplace({owner, number}, firstPrivate + temporaries_.size()).first->second);
}

Register PrivateRegisters::literal(const std::array<std::uint32_t, 4>& value) {
  const auto [entry, isNew] = literals_.try_emplace(value, firstPrivate + literals_.size());
  if (isNew) program_.literals.push_back({entry->second, value});
  return Register::of(File::Literal, entry->second);
}

void PrivateRegisters::renumber() {
  renumberFile(program_, File::Temp, temporaries_.size());
  renumberFile(program_, File::Literal, literals_.size());
}

}  // namespace brcc::il
