#include "runtime/lift/module.h"

namespace brcc::lift {
namespace {

/// All that the shader was made with. The rest of it follows from that.
std::string keyOf(const Shader& shader) {
  std::string key;
  const auto add = [&](auto... numbers) { (key.append(reinterpret_cast<const char*>(&numbers), sizeof numbers), ...); };
  const ir::Function& f = shader.function;
  add(shader.groupSize, shader.largestSide, shader.needsLockstep, shader.sliceWords, shader.sharedWords);
  add(shader.buffers.size(), shader.parameters.size(), f.arrays.size(), f.blocks[ir::Function::entry].size());
  for (const BufferUse& buffer : shader.buffers) add(buffer.number, buffer.isSrv, buffer.isTyped, buffer.hasAtomics);
  for (const Parameter& parameter : shader.parameters) add(parameter.kind, parameter.number, parameter.index);
  for (const std::uint32_t slots : f.arrays) add(slots);
  f.walk(ir::Function::entry, [&](ir::Value value) {
    const ir::Inst& inst = f[value];
    add(value, inst.op, inst.type, inst.lane, inst.imm);
    for (unsigned i = 0; i < inst.blockCount(); ++i) add(f.blocks[inst.imm + i].size());
    for (const ir::Value operand : inst.operands())
      f.isConstant(operand) ? add(ir::noValue, f[operand].type, f[operand].imm) : add(operand);
  });
  return key;
}

}  // namespace

Module::Lifted::Lifted(Shader lifted) : shader(std::move(lifted)), key(keyOf(shader)) {}

Module::Module(Shader built) : state_(std::make_shared<State>(std::nullopt)) {
  state_->lifted = new Lifted(std::move(built));
}

/// Threads that meet here each lift, and the first result stays. A lock would have to be known to a fork in every
/// library that shares the module.
const Module::Lifted& Module::liftOnce() const {
  const Lifted* known = state_->lifted.load();
  if (known != nullptr) return *known;
  auto fresh = std::make_unique<const Lifted>(lift(program()));
  return state_->lifted.compare_exchange_strong(known, fresh.get()) ? *fresh.release() : *known;
}

}  // namespace brcc::lift
