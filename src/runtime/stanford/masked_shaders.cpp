#include "runtime/stanford/masked_shaders.h"

#include <algorithm>

#include "runtime/brook/descriptor.h"

namespace brcc::stanford {
namespace {

using namespace il;

void testMaskFirst(Program& program, std::uint32_t resource) {
  // A thread that goes on has read a 0, so the register is as it would have been.
  const Register mark = Register::of(File::Temp);
  const Source pixel{Register::of(File::Position), {Lane::X, Lane::Y, Lane::Zero, Lane::Zero}};
  const Instruction test[] = {
      {.opcode = Opcode::Sample, .destination = {mark, maskOf(1)}, .sources = {pixel}, .number = resource},
      {.opcode = Opcode::DiscardLogicalNz, .sources = {Source{mark, replicate(Lane::X)}}}};
  program.resources.push_back({.number = resource});
  program.instructions.insert(program.instructions.begin(), std::begin(test), std::end(test));
}

/// The 1 can be stored first, since a thread that discards loses its outputs.
void storeOnlyOne(Program& program) {
  std::erase_if(program.instructions, [](const Instruction& instruction) {
    return instruction.destination.reg.file == File::Output || instruction.destination.reg.file == File::Global;
  });
  std::uint32_t one = 0;
  for (const Literal& literal : program.literals) one = std::max(one, literal.number + 1);
  program.literals.push_back({one, {1, 1, 1, 1}});
  program.outputs = {Output{}};
  program.instructions.insert(program.instructions.begin(), {.opcode = Opcode::Mov,
                                                             .destination = {Register::of(File::Output)},
                                                             .sources = {Source{Register::of(File::Literal, one)}}});
}

void edit(brook::PassData& pass, auto change) {
  Program program = pass.shader->module().program();
  change(program);
  pass.shader = std::make_shared<runtime::Shader>(lift::Module(std::move(program)), pass.kernelName());
}

void addMask(brook::TechniqueData& technique, int marks, int survivors) {
  for (brook::PassData& pass : technique.passes) {
    edit(pass, [&](Program& program) { testMaskFirst(program, pass.inputs.size()); });
    pass.inputs.push_back({marks, 0});
  }
  brook::PassData finder = technique.passes.front();
  edit(finder, storeOnlyOne);
  finder.outputs = {{survivors, 0}};
  technique.passes.insert(technique.passes.begin(), std::move(finder));
}

}  // namespace

const brook::KernelDescData& maskedForm(const brook::KernelDescData& kernel, int firstArgument) {
  brook::KernelDescData::Derived& derived = *kernel.masked;
  std::call_once(derived.isMade, [&] {
    auto masked = std::make_unique<brook::KernelDesc>();
    brook::KernelDescData& data = *masked->getData() = kernel;
    data.masked = nullptr;
    data.general.reset();
    for (std::optional<brook::TechniqueData>* technique : {&data.plain, &data.translated})
      if (*technique) addMask(**technique, firstArgument, firstArgument + 1);
    derived.kernel = std::move(masked);
  });
  return *derived.kernel->getData();
}

}  // namespace brcc::stanford
