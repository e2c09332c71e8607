#include "runtime/engines/cpu/planes/plane_chooser.h"

#include "core/support/standard_arithmetic.h"
#include "runtime/engines/cpu/layouts/access_kinds.h"
#include "runtime/lift/analyses/siblings.h"

namespace brcc::cpu {
namespace {

using ir::Op;
using lift::Space;

// Both are for each core, since only one compiles and transposes.
/// Planes save about as long on so many bytes as a kernel takes to compile.
constexpr float bytesWorthCompiling = 256 << 20;
/// And on so many passes as it takes to transpose a stream twice.
constexpr float passesWorthTransposing = 8;
constexpr unsigned mostBindings = 64;

/// Calls `visit(binding, space, number, isByElement)` in the order of a `Specialisation`.
void forEachBinding(const lift::Shader& shader, auto visit) {
  unsigned binding = 0;
  for (const lift::InputUse& input : shader.inputs) visit(binding++, Space::Input, input.number, true);
  for (const std::uint32_t output : shader.outputs) visit(binding++, Space::Output, output, true);
  if (shader.usesGlobal) visit(binding++, Space::Global, 0, false);
  for (const lift::BufferUse& buffer : shader.buffers)
    visit(binding++, buffer.isSrv ? Space::Input : Space::Uav, buffer.number, buffer.isTyped && !buffer.hasAtomics);
}

/// The part of its streams that a launch covers.
float shareOf(const lift::OrderedLaunch& launch) {
  return launch.groups != 0
             ? 1
             : static_cast<float>(countOf(launch.loops.size)) / static_cast<float>(countOf(launch.wholeLoops.size));
}

}  // namespace

std::vector<Preference> preferencesOf(const lift::Kernel& kernel, const Target& target) {
  const ir::Function& f = kernel.function;
  const lift::Shapes shapes = lift::findShapes(kernel, lift::Axis::Columns, target.lanes);
  std::vector<Preference> preferences(kernel.memories.size());
  const auto prefer = [&](ir::Value access, Preference preference) {
    if (lift::isAccess(f[access].op)) preferences[f[access].imm] = std::max(preferences[f[access].imm], preference);
  };
  f.walk(ir::Function::entry, [&](ir::Value value) {
    const ir::Inst& inst = f[value];
    // The two words of a double belong together.
    if (inst.op == Op::MakeDouble || inst.op == Op::MakeLong) prefer(inst.args[0], Preference::Packed);
    if (inst.op == Op::Store && f[inst.args[2]].op == Op::LowWord) prefer(value, Preference::Packed);
    if (!lift::isAccess(inst.op) || shapes[inst.args[0]].isUniform()) return;
    const bool isClose = inst.op == Op::Store ? shapes[inst.args[0]].stride == 1
                                              : isDense(shapes[inst.args[0]], kernel.memories[inst.imm].format) ||
                                                    !liesApart(f, shapes, inst.args[0]);
    prefer(value, isClose ? Preference::Planes : Preference::Packed);
  });
  return preferences;
}

PlaneChooser::Use::Use(PlaneChooser& chooser, const lift::OrderedLaunch& launch, lift::Specialisation& specialisation) {
  forEachBinding(chooser.shader_, [&](unsigned binding, Space space, std::uint32_t number, bool isByElement) {
    const device::View& view = lift::viewOf(space, number, launch);
    VectorBuffer* buffer = VectorBuffer::from(view.buffer);
    if (buffer == nullptr || buffer->isPinned()) return;
    isByElement&& binding < mostBindings && buffer->suits(view) ? streams_.push_back({buffer, binding}) : buffer->pin();
  });
  if (streams_.empty()) return;
  chooser.choose(streams_, launch, specialisation);
  std::uint64_t planar = 0;
  for (const auto& [buffer, binding] : streams_) {
    buffer->hold();
    planar |= std::uint64_t{buffer->isPlanar()} << binding;
  }
  specialisation.setPlanar(planar);
}

PlaneChooser::Use::~Use() {
  for (const Stream& stream : streams_) stream.buffer->release();
}

void PlaneChooser::choose(std::span<const Use::Stream> streams, const lift::OrderedLaunch& launch,
                          const lift::Specialisation& specialisation) {
  for (const Use::Stream& stream : streams) stream.buffer->packIfHostWaits();
  if (machine_.choice == Choice::Planes) {
    for (const Use::Stream& stream : streams) stream.buffer->tryToMakePlanes();
    return;
  }
  const auto cores = static_cast<float>(machine_.workers.cores());
  const float moved = bytesMoved_.load(std::memory_order_relaxed);
  const bool isHot = moved >= bytesWorthCompiling * cores;
  if (!isHot) bytesMoved_.store(moved + static_cast<float>(launch.bytes), std::memory_order_relaxed);
  const auto isWantedPlanar = [](const Use::Stream& stream) {
    return stream.buffer->isPlanar() || stream.buffer->hasPasses();
  };
  if (!isHot && std::ranges::none_of(streams, isWantedPlanar)) return;

  if (!hasPreferences_.load(std::memory_order_acquire)) findPreferences(specialisation);
  const auto gains = [&](const Use::Stream& stream) { return preferences_[stream.binding] == Preference::Planes; };
  for (const Use::Stream& stream : streams)
    if (gains(stream)) stream.buffer->addPasses(shareOf(launch));
  for (const Use::Stream& stream : streams)
    if (preferences_[stream.binding] == Preference::Packed && isWantedPlanar(stream)) stream.buffer->tryToPack();
  const auto isDue = [&](const Use::Stream& stream, float share) {
    return gains(stream) && !stream.buffer->isPlanar() &&
           stream.buffer->hasMade(share * passesWorthTransposing * cores);
  };
  if (!isHot || std::ranges::none_of(streams, [&](const Use::Stream& stream) { return isDue(stream, 1); })) return;
  // Those that are nearly due change with it, so that the kernel is not compiled for each mixture on the way.
  for (const Use::Stream& stream : streams)
    if (isDue(stream, 0.25F)) stream.buffer->tryToMakePlanes();
}

void PlaneChooser::findPreferences(const lift::Specialisation& specialisation) {
  const std::scoped_lock lock(mutex_);
  if (hasPreferences_) return;
  const StandardArithmetic arithmetic;
  const lift::Kernel kernel = lift::specialise(shader_, specialisation);
  const std::vector<Preference> byMemory = preferencesOf(kernel, machine_.target);
  preferences_.assign(mostBindings, Preference::None);
  forEachBinding(shader_, [&](unsigned binding, Space space, std::uint32_t number, bool /*isByElement*/) {
    const auto memory = std::ranges::find(kernel.memories, lift::Memory{space, number}.name(), &lift::Memory::name);
    if (binding < mostBindings && memory != kernel.memories.end())
      preferences_[binding] = byMemory[memory - kernel.memories.begin()];
  });
  hasPreferences_.store(true, std::memory_order_release);
}

}  // namespace brcc::cpu
