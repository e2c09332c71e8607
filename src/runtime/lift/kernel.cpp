#include "runtime/lift/kernel.h"

#include <algorithm>
#include <map>

#include "core/ir/editor.h"
#include "core/support/assert.h"
#include "runtime/lift/analyses/ranges.h"
#include "runtime/lift/analyses/siblings.h"
#include "runtime/lift/analyses/tables.h"
#include "runtime/lift/formats.h"
#include "runtime/lift/pass_table.h"
#include "runtime/lift/passes/coordinates.h"
#include "runtime/lift/passes/fills.h"
#include "runtime/lift/passes/lockstep.h"

namespace brcc::lift {
namespace {

using namespace ir;
using Kind = Parameter::Kind;

constexpr std::uint32_t sliceMemory = 0;
constexpr std::uint32_t arrayMemory = 1;

device::Format words(unsigned lanes) { return {device::Channel::Word, static_cast<std::uint8_t>(lanes)}; }

/// Turns each kind of access into an index and a test of it.
class Lowering {
public:
  Lowering(const Shader& shader, const Specialisation& specialisation, Kernel& kernel)
      : shader_(shader),
        specialisation_(specialisation),
        common_(specialisation.common),
        kernel_(kernel),
        e_(kernel.function),
        f_(kernel.function),
        arrayLanes_(f_.arrays.size()),
        tables_(findTables(f_)) {}

  void run() {
    f_.walk(Function::entry, [&](Value value) { survey(f_[value]); });
    kernel_.loops = common_.depth;
    e_.rewrite([&](const Inst& inst) -> std::optional<Value> {
      switch (inst.op) {
        case Op::Pixel: return ownCoordinate(inst.lane);
        case Op::UDiv:
        case Op::URem: return rowOrColumn(inst);
        case Op::ThreadInGroup: return shader_.groupSize == 1 ? std::optional(e_.i32(0)) : std::nullopt;
        case Op::Read: return read(inst);
        case Op::StoreOutput: return storeOutput(inst);
        case Op::LoadConstant:
          return access(Op::Fetch, {Space::Constants, number(inst)}, inst,
                        parameter({Kind::ConstantCount, number(inst)}));
        case Op::LoadGlobal: return access(Op::Load, global(), inst, parameter({Kind::GlobalSize}));
        case Op::StoreGlobal: return access(Op::Store, global(), inst, parameter({Kind::GlobalSize}));
        case Op::LoadArray:
        case Op::StoreArray: return accessArray(inst);
        case Op::LoadSlice: return slice(Op::Load, inst.args[0], inst.args[1], inst.lane, noValue);
        case Op::StoreSlice:
          return slice(Op::Store, e_.op(Op::ThreadInGroup), e_.i32(inst.imm), inst.lane, inst.args[0]);
        case Op::LoadShared: return shared(Op::Load, inst);
        case Op::StoreShared: return shared(Op::Store, inst);
        case Op::LoadBuffer:
        case Op::StoreBuffer: return accessBuffer(inst);
        case Op::AtomicBuffer: return atomic(bufferMemory(inst), inst);
        case Op::AtomicShared: return atomic(sharedMemory(), inst);
        default: return std::nullopt;
      }
    });
  }

private:
  static std::uint32_t number(const Inst& inst) { return inst.imm; }
  Value parameter(const Parameter& parameter) { return kernel_.read(e_, parameter); }

  /// Among other things, finds the lanes of slots that are ever written; the others need no storage.
  void survey(const Inst& inst) {
    for (unsigned axis = 0; inst.op == Op::Read && axis < maxRank; ++axis)
      if (f_[inst.args[axis]].op != Op::Pixel || f_[inst.args[axis]].lane != axis) otherAxes_[inst.imm] |= 1U << axis;
    if (inst.op == Op::StoreArray) arrayLanes_[inst.imm] = std::max(arrayLanes_[inst.imm], inst.lane + 1U);
    if (inst.op == Op::StoreSlice) sliceLanes_ = std::max(sliceLanes_, inst.lane + 1U);
    if (inst.op == Op::StoreSlice) slicesHaveSlots_ &= inst.imm % 4 == 0 && shader_.sliceWords % 4 == 0;
    if (inst.op == Op::LoadSlice) slicesHaveSlots_ &= trailingZerosOf(f_, inst.args[1]) >= 2;
  }

  Memory global() const {
    return {Space::Global, 0, specialisation_[shader_.inputs.size() + shader_.outputs.size()].format()};
  }

  Value accessArray(const Inst& inst) {
    const std::uint32_t size = f_.arrays[inst.imm];
    const bool loads = inst.op == Op::LoadArray;
    if (tables_[inst.imm].empty()) {
      return access(loads ? Op::Load : Op::Store, {Space::Private, number(inst), words(arrayLanes_[inst.imm]), size},
                    inst, e_.i32(size));
    }
    if (!loads) return noValue;
    return access(Op::Fetch,
                  {Space::Constants, il::limits::constantBuffers + number(inst), words(4), size, tables_[inst.imm]},
                  inst, e_.i32(size));
  }

  Value emit(Op op, const Memory& memory, unsigned lane, Value index, Value isValid, Value word = noValue) {
    if (lane >= memory.format.lanes) return e_.i32(memory.space == Space::Input ? absentWord(lane) : 0);
    if (memory.format.isNormalized()) return emitNormalized(op, memory, lane, index, isValid, word);
    if (!memory.plane) return e_.access(op, numberOf(memory), lane, index, isValid, word);
    return e_.access(op, numberOf({memory.space, memory.number, words(1), 0, {}, lane}), 0, index, isValid, word);
  }

  /// If it is kept in planes, `emit` chooses one.
  Memory streamAt(std::size_t binding, Space space, std::uint32_t number) const {
    Memory memory{space, number, specialisation_[binding].format()};
    if (specialisation_.isPlanar(binding)) memory.plane = 0;
    return memory;
  }

  std::size_t numberOf(const Memory& memory) {
    auto known = std::ranges::find(kernel_.memories, memory.name(), &Memory::name);
    if (known == kernel_.memories.end()) known = kernel_.memories.insert(known, memory);
    return known - kernel_.memories.begin();
  }

  Value atomic(const Memory& memory, const Inst& inst) {
    return e_.access(Op::Atomic, numberOf(memory), inst.lane, inst.args[0], inst.args[1], inst.args[2]);
  }

  Memory bufferMemory(const Inst& inst) const {
    const BufferUse& buffer = shader_.buffers[inst.imm];
    const std::size_t first = shader_.inputs.size() + shader_.outputs.size() + shader_.usesGlobal;
    return streamAt(first + inst.imm, buffer.isSrv ? Space::Input : Space::Uav, buffer.number);
  }

  Value accessBuffer(const Inst& inst) {
    const BufferUse& buffer = shader_.buffers[inst.imm];
    const Memory memory = bufferMemory(inst);
    const Op op = inst.op == Op::StoreBuffer ? Op::Store : buffer.isSrv ? Op::Fetch : Op::Load;
    const auto [address, isValid, word, unused] = inst.args;
    if (buffer.isTyped) return emit(op, memory, inst.lane, address, isValid, word);

    const unsigned lanes = memory.format.lanes, laneBits = std::countr_zero(lanes);
    const Value index = e_.op(Op::IAdd, e_.op(Op::UShr, address, e_.i32(2 + laneBits)), e_.i32(inst.lane / lanes));
    const Value count = e_.op(Op::UShr, parameter(buffer.parameter(Kind::BufferWords)), e_.i32(laneBits));
    return emit(op, memory, inst.lane % lanes, index, e_.op(Op::ULt, index, count), word);
  }

  /// Engines see only the raw integers.
  Value emitNormalized(Op op, Memory memory, unsigned lane, Value index, Value isValid, Value word) {
    const device::Format format = std::exchange(memory.format, memory.format.raw());
    return op == Op::Store ? emit(op, memory, lane, index, isValid, quantised(e_, format, word))
                           : dequantised(e_, format, emit(op, memory, lane, index, isValid));
  }

  /// `inst` has an index, and then the word if it stores.
  Value access(Op op, const Memory& memory, const Inst& inst, Value size) {
    return emit(op, memory, inst.lane, inst.args[0], e_.op(Op::ULt, inst.args[0], size), inst.args[1]);
  }

  Memory sharedMemory() const { return {Space::Shared, arrayMemory, words(1), shader_.sharedWords}; }

  Value shared(Op op, Inst inst) {
    inst.args[0] = e_.op(Op::SShr, inst.args[0], e_.i32(2));
    return access(op, sharedMemory(), inst, e_.i32(shader_.sharedWords));
  }

  /// Slices are interleaved, so that neighbouring threads touch neighbouring elements.
  Value slice(Op op, Value thread, Value offset, unsigned lane, Value word) {
    const std::uint32_t rows = slicesHaveSlots_ ? shader_.sliceWords / 4 : shader_.sliceWords;
    const Value row = slicesHaveSlots_ ? e_.op(Op::UShr, offset, e_.i32(2)) : e_.op(Op::IAdd, offset, e_.i32(lane));
    const Value threads = e_.i32(shader_.groupSize);
    const Value hasThread = e_.op(Op::ULt, thread, threads);
    const Value isValid = e_.op(Op::And, hasThread, e_.op(Op::ULt, row, e_.i32(rows)));
    const Value index = e_.op(Op::IAdd, e_.op(Op::IMul, row, threads), thread);
    const Memory memory{Space::Shared, sliceMemory, words(slicesHaveSlots_ ? sliceLanes_ : 1),
                        rows * shader_.groupSize};
    return emit(op, memory, slicesHaveSlots_ ? lane : 0, index, isValid, word);
  }

  Value ownCoordinate(unsigned axis) {
    unsigned loop = 0;
    while (common_.axisOf(loop) != axis) ++loop;
    if (axis >= common_.rank || (common_.isCutIntoRows && axis != 0)) return e_.i32(0);
    const Value value =
        common_.isCutIntoRows ? positionInCutRows()
        : common_.shortRow != 0 && axis < 2
            ? e_.op(axis == 0 ? Op::URem : Op::UDiv, e_.access(Op::Pixel, 0, 0), e_.i32(common_.shortRow))
        : loop < common_.depth ? e_.access(Op::Pixel, 0, loop)
                               : parameter({Kind::BoxStart, axis});
    ownAxes_[value] = axis;
    return value;
  }

  Value positionInCutRows() {
    const Value row = e_.access(Op::Pixel, 0, 1);
    const Value start = e_.op(Op::IMul, row, parameter(*shader_.rowLength));
    return e_.op(Op::IAdd, start, e_.access(Op::Pixel, 0, 0));
  }

  std::optional<Value> rowOrColumn(const Inst& division) {
    if (!common_.isCutIntoRows || !isOwn(division.args[0], 0) || divisorOf(kernel_, division) != shader_.rowLength)
      return std::nullopt;
    return e_.access(Op::Pixel, 0, division.op == Op::UDiv ? 1 : 0);
  }

  bool isOwn(Value coordinate, unsigned axis) const {
    const auto own = ownAxes_.find(coordinate);
    return own != ownAxes_.end() && own->second == axis;
  }

  /// Counted from the thread's own element where it can be, so that no division is left of a neighbour's.
  Value indexInJoinedRows(Value column, Value row) {
    const bool isRelative = isOwn(column, 0);
    const Value rows = isRelative ? e_.op(Op::ISub, row, ownCoordinate(1)) : row;
    return e_.op(Op::IAdd, e_.op(Op::IMul, rows, e_.i32(common_.shortRow)),
                 isRelative ? e_.access(Op::Pixel, 0, 0) : column);
  }

  /// The terms of the outer loops come first, so that they can leave the inner ones.
  Value indexIn(const Memory& view, Binding binding, auto coordinateAlong) {
    const bool isInput = view.space == Space::Input;
    Value index =
        binding.hasFirst ? parameter({isInput ? Kind::InputFirst : Kind::OutputFirst, view.number}) : e_.i32(0);
    const bool joinsRows = binding.innerStride == Binding::joinedRows;
    for (unsigned loop = maxRank; loop-- != 0;) {
      const unsigned axis = common_.axisOf(loop);
      if (axis >= common_.rank || (joinsRows && axis < 2)) continue;
      const unsigned literal = loop == 0                          ? binding.innerStride
                               : axis == 0 && binding.hasUnitRows ? 1
                                                                  : Binding::anyStride;
      const Value coordinate = coordinateAlong(axis);
      const Value stride = literal != Binding::anyStride
                               ? e_.i32(literal)
                               : parameter({isInput ? Kind::InputStride : Kind::OutputStride, view.number, axis});
      index = e_.op(Op::IAdd, index, e_.op(Op::IMul, coordinate, stride));
    }
    if (!joinsRows) return index;
    const Value column = coordinateAlong(0);
    return e_.op(Op::IAdd, index, indexInJoinedRows(column, coordinateAlong(1)));
  }

  Value accessView(Op op, Memory view, Binding binding, unsigned lane, Value index, Value word = noValue) {
    if (binding.countsChannels && lane < view.format.lanes) {
      index = e_.op(Op::IAdd, index, e_.i32(std::exchange(lane, 0)));
      view.format.lanes = 1;
    }
    return emit(op, view, lane, index, e_.boolean(true), word);
  }

  Value storeOutput(const Inst& inst) {
    const std::size_t position = std::ranges::find(shader_.outputs, inst.imm) - shader_.outputs.begin();
    const Binding binding = specialisation_[shader_.inputs.size() + position];
    const Memory view = streamAt(shader_.inputs.size() + position, Space::Output, number(inst));
    const Value index = indexIn(view, binding, [&](unsigned axis) { return ownCoordinate(axis); });
    return accessView(Op::Store, view, binding, inst.lane, index, inst.args[0]);
  }

  Value read(const Inst& inst) {
    const auto input = std::ranges::find(shader_.inputs, inst.imm, &InputUse::number);
    BRCC_ASSERT(input != shader_.inputs.end());
    const Binding binding = specialisation_[input - shader_.inputs.begin()];
    const Memory view = streamAt(input - shader_.inputs.begin(), Space::Input, number(inst));
    const bool isFolded = inst.imm < 64 && (specialisation_.foldedInputs >> inst.imm & 1) != 0;
    // Rows that are all clamped alike can be shared between the threads of a column.
    const unsigned freeAxes = binding.coveredAxes & ~(otherAxes_[inst.imm] & 1U << common_.axisOf(1));
    bool isClamped = false;
    Value index = indexIn(view, binding, [&](unsigned axis) {
      const Value coordinate = inst.args[axis];
      if (isFolded || (isOwn(coordinate, axis) && (freeAxes >> axis & 1) != 0)) return coordinate;
      isClamped = true;
      const Value last = e_.op(Op::ISub, parameter({Kind::InputSize, number(inst), axis}), e_.i32(1));
      return clampedCoordinate(kernel_, e_, coordinate, last);
    });
    if (common_.hasShortRows && isClamped) index = e_.op(Op::UMin, index, parameter({Kind::InputLast, number(inst)}));
    return accessView(Op::Fetch, view, binding, sampledLane(binding.format(), inst.lane), index);
  }

  const Shader& shader_;
  const Specialisation& specialisation_;
  const Specialisation::Common common_;
  Kernel& kernel_;
  Editor e_;
  Function& f_;
  std::vector<unsigned> arrayLanes_;
  std::vector<Table> tables_;
  std::map<std::uint64_t, unsigned> otherAxes_;  ///< As in `InputUse`, but after this launch's coordinates were folded.
  std::map<Value, unsigned> ownAxes_;            ///< Of the values that `ownCoordinate` made.
  unsigned sliceLanes_ = 0;
  bool slicesHaveSlots_ = true;
};

/// Keeps the entries of `table` that instructions chosen by `usesTable` name, and renumbers those.
template <class Entry, class Predicate>
void dropUnused(Function& function, std::vector<Entry>& table, Predicate usesTable) {
  const std::vector<Entry> old = std::exchange(table, {});
  std::vector<std::optional<std::size_t>> numbers(old.size());
  function.walk(Function::entry, [&](Value value) {
    Inst& inst = function[value];
    if (!usesTable(inst.op)) return;
    std::optional<std::size_t>& number = numbers[inst.imm];
    if (!number) {
      number = table.size();
      table.push_back(old[inst.imm]);
    }
    inst.imm = *number;
  });
}

}  // namespace

void tidy(Kernel& kernel, Pass pass) {
  verifyAfter(pass.name, kernel.function);
  simplifyByRanges(kernel);
  dropUnused(kernel.function, kernel.parameters, [](Op op) { return op == Op::Parameter; });
  dropUnused(kernel.function, kernel.memories, namesMemory);
  finishPass(kernel, pass);
}

void joinTables(Kernel& first, Kernel& second) {
  const auto placeIn = [](auto& table, const auto& entry, auto key) -> std::size_t {
    const std::size_t place = std::ranges::find(table, key(entry), key) - table.begin();
    if (place == table.size()) table.push_back(entry);
    return place;
  };
  second.function.walk(Function::entry, [&](Value value) {
    Inst& inst = second.function[value];
    if (inst.op == Op::Parameter) inst.imm = placeIn(first.parameters, second.parameters[inst.imm], std::identity());
    if (namesMemory(inst.op)) inst.imm = placeIn(first.memories, second.memories[inst.imm], std::mem_fn(&Memory::name));
  });
  second.parameters = first.parameters;
  second.memories = first.memories;
}

Kernel specialise(const Shader& shader, const Specialisation& specialisation, device::Observer* observer) {
  Kernel kernel{static_cast<const Code&>(shader)};
  kernel.observer = observer;
  kernel.largestSide = specialisation.common.isLarge ? maxElements : maxExtent;
  // Only now are the floats of `indexof` known to be exact.
  if (kernel.largestSide < shader.largestSide && shader.usesPosition) {
    foldCoordinates(kernel);
    optimize(kernel.function);
  }
  Lowering(shader, specialisation, kernel).run();
  tidy(kernel, "lower-accesses");
  if (shader.needsLockstep) {
    if (insertBarriers(kernel, specialisation.common.buffersOverlap)) finishPass(kernel, "insert-barriers");
    if (predicateBarriers(kernel)) tidy(kernel, "predicate-barriers");
  }
  if (rollUpFills(kernel)) tidy(kernel, "roll-up-fills");
  return kernel;
}

std::span<const device::ConstantSlot> slotsOf(const Memory& memory, const device::Launch& launch) {
  return memory.number < launch.constants.size() && memory.table.empty() ? launch.constants[memory.number]
                                                                         : memory.table;
}

const device::View& viewOf(Space space, std::uint32_t number, const device::Launch& launch) {
  if (space == Space::Global) return launch.global;
  if (space == Space::Uav) return launch.uavs[number];
  BRCC_ASSERT(space == Space::Input || space == Space::Output);
  return (space == Space::Input ? launch.inputs : launch.outputs)[number];
}

}  // namespace brcc::lift
