#include "runtime/engines/gpu/source/translate.h"

#include <fmt/format.h>

#include <algorithm>

#include "runtime/engines/gpu/source/late_stores.h"
#include "runtime/engines/gpu/source/wide_loads.h"
#include "runtime/lift/analyses/indices.h"
#include "runtime/lift/analyses/shapes.h"
#include "runtime/lift/analyses/siblings.h"
#include "runtime/lift/passes/legacy_products.h"
#include "runtime/lift/passes/loop_versions.h"
#include "runtime/lift/passes/unrolling.h"

namespace brcc::gpu {
namespace {

using namespace ir;
using lift::Memory;
using lift::Space;

constexpr std::string_view laneNames = "xyzw";
/// Enough for the rows that a thread of a reduction folds, with a stencil fused into each.
constexpr std::size_t unrolledSteps = 4000;
/// A second copy of a larger kernel takes the driver too long.
constexpr std::size_t maxCopiedInstructions = 4000;
/// A larger one might not have the registers to hold all its indices.
constexpr std::size_t maxPreparingInstructions = 600;
/// A kernel with more has no registers to spare for a batch of loads.
constexpr std::size_t fewVariables = 24;
/// A larger group whose threads take all the registers that they may would not fit on a compute unit.
constexpr std::uint32_t maxGroupWithAllRegisters = 256;

/// Compilers refuse braces that are nested 256 deep, as a long chain of `else if` would be.
constexpr std::size_t maxNesting = 32;

std::string nameOf(const Memory& memory) {
  constexpr std::array<std::string_view, 7> prefixes{"i", "o", "g", "uav", "cb", "lds", "x"};
  return fmt::format("{}{}_{}", prefixes[static_cast<std::size_t>(memory.space)], memory.number, memory.format.bytes());
}

/// OpenCL pads a vector of three, so such elements are three scalars.
bool isVector(const Memory& memory) { return memory.format.lanes % 2 == 0; }
unsigned unitsPerElement(const Memory& memory) { return isVector(memory) ? 1 : memory.format.lanes; }

std::string_view channelType(const Memory& memory) {
  constexpr std::array<std::string_view, 5> names{"uint", "char", "uchar", "short", "ushort"};
  return names[static_cast<std::size_t>(memory.format.channel)];
}

std::string unitType(const Memory& memory) {
  return isVector(memory) ? fmt::format("{}{}", channelType(memory), memory.format.lanes)
                          : std::string(channelType(memory));
}

constexpr std::size_t spillUnitBytes = 16;

std::size_t spillBytesOf(const Memory& memory) {
  return (std::size_t{memory.size} * memory.format.bytes() / spillUnitBytes + 1) * spillUnitBytes;
}

/// 0 if the kernel's local arrays fit in private memory.
std::size_t spillBytesOf(const lift::Kernel& kernel, const Dialect& dialect) {
  std::size_t bytes = 0;
  for (const Memory& memory : kernel.memories) bytes += memory.space == Space::Private ? spillBytesOf(memory) : 0;
  const std::size_t groupSize = kernel.isCompute() ? kernel.groupSize : dialect.pixelsPerGroup;
  return bytes * groupSize > dialect.privateBytesPerGroup ? bytes : 0;
}

/// Only outermost loops matter, since they hold all that their inner ones do.
bool storesInLoop(const lift::Kernel& kernel, BlockId block = Function::entry) {
  const Function& f = kernel.function;
  return std::ranges::any_of(f.blocks[block], [&](Value nest) {
    if (f[nest].op == Op::If) return storesInLoop(kernel, f[nest].imm) || storesInLoop(kernel, f[nest].imm + 1);
    if (f[nest].op != Op::Loop || !kernel.has(Op::Fetch, f[nest].imm)) return false;
    bool stores = false;
    f.walk(f[nest].imm, [&](Value value) {
      stores |= (f[value].op == Op::Store || f[value].op == Op::Atomic) && kernel.memories[f[value].imm].isBound();
    });
    return stores;
  });
}

/// An atomic that only reads, as a thread's does that waits for another group.
bool isPoll(const Function& f, const Inst& inst) {
  return inst.op == Op::Atomic && static_cast<AtomicKind>(inst.lane) == AtomicKind::Or && f.bitsOf(inst.args[1]) == 0;
}

/// Whether its groups wait for each other, and could keep all that they load in few registers.
bool waitsWithFewWords(const lift::Kernel& kernel) {
  constexpr std::size_t fewWords = 48;
  const Function& f = kernel.function;
  bool polls = false;
  std::size_t words = 0;
  f.walk(Function::entry, [&](Value value) {
    polls |= isPoll(f, f[value]);
    words += (f[value].op == Op::Load || f[value].op == Op::Fetch) && kernel.memories[f[value].imm].isStream();
  });
  return kernel.isCompute() && polls && words <= fewWords;
}

class Printer {
public:
  Printer(const lift::Kernel& kernel, const Dialect& dialect, const Translation& translation)
      : kernel_(kernel),
        f_(kernel.function),
        dialect_(dialect),
        s_(*dialect.spellings),
        translation_(translation),
        siblings_(lift::groupAccesses(f_)) {}

  std::string print() {
    text_ = s_.preamble(translation_, dialect_);
    if (!translation_.hasWordsInBuffer) line("typedef struct {{ uint w[{}]; }} Words;", translation_.wordCount());
    line("");
    const bool isApart = keepsBodyApart();
    if (isApart) printBodyFunction();
    // Given the size of a group, NVIDIA's compiler chooses the number of registers itself.
    const bool tellsSize =
        kernel_.isCompute() && translation_.registers != allRegisters && !translation_.wantsManyGroups;
    line("{} void {} {}({}) {{", s_.kernel, tellsSize ? fmt::format(fmt::runtime(s_.groupSize), kernel_.groupSize) : "",
         kernelName, listed(&Argument::declaration, ",\n    "));
    ++depth_;
    printPrologue();
    isApart ? line("body(x, y, z, {});", listed(&Argument::name, ", ")) : printBody();
    --depth_;
    line("}}");
    return std::move(text_);
  }

private:
  template <class... Arguments>
  void line(fmt::format_string<Arguments...> format, Arguments&&... arguments) {
    text_.append(2 * depth_, ' ').append(fmt::format(format, std::forward<Arguments>(arguments)...)).push_back('\n');
  }

  std::string name(Value value) const { return gpu::nameOf(f_, value); }
  std::string word(std::size_t number) const {
    return fmt::format("words{}[{}]", translation_.hasWordsInBuffer ? "" : ".w", number);
  }

  struct Argument {
    std::string declaration, name;
  };

  std::vector<Argument> arguments() const {
    std::vector<Argument> all;
    const auto add = [&](const std::string& type, const std::string& name) {
      all.push_back({type + " " + name, name});
    };
    for (const Memory& memory : translation_.buffers) {
      const bool isReadOnly = memory.space == Space::Input || memory.space == Space::Constants;
      const bool isRestricted = isReadOnly && (!memory.isStream() || translation_.hasStableInputs);
      add(fmt::format("{}{}{}* {}", s_.global, isReadOnly ? "const " : "", unitType(memory),
                      isRestricted ? s_.restricted : ""),
          nameOf(memory));
    }
    if (spills()) add(fmt::format("{}uint4* {}", s_.global, s_.restricted), "spill");
    add(translation_.hasWordsInBuffer ? fmt::format("{}const uint* {}", s_.global, s_.restricted) : "const Words",
        "words");
    return all;
  }

  std::string listed(std::string Argument::* part, std::string_view separator) const {
    std::string list;
    for (const Argument& argument : arguments()) list.append(list.empty() ? "" : separator).append(argument.*part);
    return list;
  }

  /// Only the kernel itself may declare shared memory, and a driver inlines what has a barrier.
  bool keepsBodyApart() const {
    return f_.size() > dialect_.maxInlinedInstructions && !kernel_.has(Op::Barrier) &&
           std::ranges::count(kernel_.memories, Space::Shared, &Memory::space) == 0;
  }

  void printBodyFunction() {
    line("{} void body(const uint x, const uint y, const uint z,\n    {}) {{", s_.function,
         listed(&Argument::declaration, ",\n    "));
    ++depth_;
    printBody();
    --depth_;
    line("}}\n");
  }

  bool spills() const { return translation_.spillBytes != 0; }

  bool isGlobal(const Memory& memory) const { return memory.isBound() || (memory.space == Space::Private && spills()); }
  std::string_view addressSpaceOf(const Memory& memory) const {
    return isGlobal(memory) ? s_.global : memory.space == Space::Shared ? s_.local : "";
  }

  void printSpilledArrays() {
    std::size_t offset = 0;
    for (const Memory& memory : kernel_.memories) {
      if (memory.space != Space::Private) continue;
      line("{3}{0}* {1} = ({3}{0}*)(spill + {2});", unitType(memory), nameOf(memory), offset / spillUnitBytes,
           s_.global);
      offset += spillBytesOf(memory);
    }
  }

  /// In a compute shader, `x` is the thread and `y` the group.
  void printPrologue() {
    if (translation_.startsEarly && !translation_.preparesEarly) line("AWAIT_EARLIER_KERNEL;");
    const std::size_t grid = translation_.parameters.size(), slice = translation_.sliceWord();
    if (kernel_.isCompute()) {
      line("const uint x = get_local_id(0), y = get_group_id(0) + {} / {}, z = 0;", word(slice), kernel_.groupSize);
    } else {
      line("const uint x = get_global_id(0) + {}, y = get_global_id(1) + {}, z = get_global_id(2) + {};", word(slice),
           word(slice + 1), word(slice + 2));
      line("if (x >= {} || y >= {}{}) return;", word(grid), word(grid + 1),
           translation_.gathersPlanes ? " || z >= " + word(grid + 2) : "");
    }
    for (std::size_t next = slice + 3; const Memory& memory : translation_.buffers) {
      if (translation_.hasOffsets)
        line("{} += {}{};", nameOf(memory), word(next++), unitsPerElement(memory) == 1 ? "" : " * (ulong)3");
    }
    if (!spills()) return;
    line(
        "spill += ((get_global_id(2) * get_global_size(1) + get_global_id(1)) * get_global_size(0) + get_global_id(0)) "
        "* {};",
        translation_.spillBytes / spillUnitBytes);
  }

  void printBody() {
    for (const Memory& memory : kernel_.memories) {
      if (isGlobal(memory)) continue;
      const bool isShared = memory.space == Space::Shared;
      line("{}{} {}[{}]{};", isShared ? s_.shared : "", unitType(memory), nameOf(memory),
           std::max(memory.size, 1U) * unitsPerElement(memory),
           isShared && translation_.hasWideAtomics ? " __attribute__((aligned(8)))" : "");
    }
    if (spills()) printSpilledArrays();
    for (std::size_t i = 0; i < f_.variables.size(); ++i) line("{} r{} = 0;", typeName(f_.variables[i]), i);
    printValueDeclarations();
    Block block = f_.blocks[Function::entry];
    if (translation_.preparesEarly) {
      std::vector<bool> isPrepared(f_.insts.size());
      const auto isKnown = [&](Value value) { return f_.isConstant(value) || isPrepared[value]; };
      for (const Value value : block) {
        const Inst& inst = f_[value];
        isPrepared[value] = has(inst.op, Pure) && inst.op != Op::Fetch && std::ranges::all_of(inst.operands(), isKnown);
        if (isPrepared[value]) printValues({&value, 1});
      }
      std::erase_if(block, isKnown);
      line("AWAIT_EARLIER_KERNEL;");
    }
    printValues(block);
  }

  /// Clang leaves a scope that declares anything through a shared block and a flag, which stay in a loop with two
  /// exits.
  void printValueDeclarations() {
    f_.walk(Function::entry, [&](Value value) {
      const Inst& inst = f_[value];
      if (inst.type != Type::Void) line("{} {};", typeName(inst.type), name(value));
      const bool startsLoad = (inst.op == Op::Fetch || inst.op == Op::Load) && !siblings_[value].empty();
      if (startsLoad && isVector(kernel_.memories[inst.imm]))
        line("{} e{};", unitType(kernel_.memories[inst.imm]), value);
    });
  }

  void printNested(BlockId block) {
    ++depth_;
    printBlock(block);
    --depth_;
  }

  void printBlock(BlockId block) { printValues(f_.blocks[block]); }

  void printValues(std::span<const Value> values) {
    for (const Value value : values) {
      const Inst& inst = f_[value];
      switch (inst.op) {
        case Op::Fetch:
        case Op::Load: printLoads(siblings_[value]); break;
        case Op::Store: printStores(siblings_[value]); break;
        case Op::Set: line("r{} = {};", inst.imm, name(inst.args[0])); break;
        case Op::Barrier: line("barrier(CLK_LOCAL_MEM_FENCE{});", usesGlobal() ? " | CLK_GLOBAL_MEM_FENCE" : ""); break;
        case Op::Fence: line("DEVICE_FENCE;"); break;
        case Op::Break: line("break;"); break;
        case Op::Continue: line("continue;"); break;
        case Op::If: depth_ < maxNesting ? printIf(inst) : printIfAsJumps(inst); break;
        case Op::Loop: printLoop(inst.imm); break;
        default: line("{} = {};", name(value), valueOf(inst));
      }
    }
  }

  void printIf(const Inst& branch) {
    line("if ({}) {{", name(branch.args[0]));
    printNested(branch.imm);
    if (!f_.blocks[branch.imm + 1].empty()) line("}} else {{");
    printNested(branch.imm + 1);
    line("}}");
  }

  void printIfAsJumps(const Inst& branch) {
    line("if (!{}) goto else{};", name(branch.args[0]), branch.imm);
    printBlock(branch.imm);
    line("goto end{0}; else{0}:;", branch.imm);
    printBlock(branch.imm + 1);
    line("end{}:;", branch.imm);
  }

  void printLoop(BlockId body) {
    // This condition is always true, but not uniform as far as the driver can tell.
    const bool needsDisguise =
        dialect_.synchronisesLoops && kernel_.has(Op::Barrier) && !kernel_.has(Op::Barrier, body);
    line("while ({}) {{", needsDisguise ? "get_local_id(0) < " + word(translation_.parameters.size()) : "true");
    printNested(body);
    line("}}");
  }

  bool usesGlobal() const { return std::ranges::any_of(kernel_.memories, &Memory::isScattered); }

  std::string valueOf(const Inst& inst) const {
    switch (inst.op) {
      case Op::Parameter: return word(inst.imm);
      case Op::Pixel:
      case Op::ThreadInGroup:
      case Op::Group: return !lift::axisOf(inst) ? "z" : lift::axisOf(inst) == lift::Axis::Columns ? "x" : "y";
      case Op::Get: return fmt::format("r{}", inst.imm);
      case Op::Atomic: return atomicOf(inst);
      default: return expressionOf(f_, inst, dialect_);
    }
  }

  std::string atomicOf(const Inst& inst) const {
    using enum AtomicKind;
    const auto kind = static_cast<AtomicKind>(inst.lane);
    const bool isLong = isWide(inst.type);
    const std::string_view type = isLong ? "ulong" : kind == SMin || kind == SMax ? "int" : "uint";
    // NVIDIA's volatile loads are atomic, and do not queue up as updates do.
    if (dialect_.takesPtx && isPoll(f_, inst))
      return fmt::format("*(volatile {}{}*)&{}", addressSpaceOf(kernel_.memories[inst.imm]), type, elementOf(inst));
    if (kind == FAdd)
      return fmt::format("add_{}_{}((volatile {}{}*)&{}, {})",
                         isGlobal(kernel_.memories[inst.imm]) ? "global" : "local", isLong ? "double" : "float",
                         addressSpaceOf(kernel_.memories[inst.imm]), type, elementOf(inst), name(inst.args[1]));
    const std::string_view function =
        kind >= SMin && kind <= UMax ? atomicKindNames[inst.lane] + 1 : atomicKindNames[inst.lane];
    return fmt::format("{6}_{0}((volatile {1}{2}*)&{3}, {4}({2}){5})", function,
                       addressSpaceOf(kernel_.memories[inst.imm]), type, elementOf(inst),
                       kind == CompareExchange ? name(inst.args[2]) + ", " : "", name(inst.args[1]),
                       isLong ? "atom" : "atomic");
  }

  bool isAlwaysValid(const Inst& access) const { return f_.isConstant(access.args[1]) && f_[access.args[1]].imm != 0; }

  /// A constant that is added in 64 bits goes into the instruction, and the accesses of a run share one address. A
  /// valid index is below 2^31, so the rest of the sum is exact: as a signed number, or if it is more, as unsigned.
  std::string indexOf(const Inst& access) const {
    const lift::Sum sum(f_, access.args[0]);
    if (!kernel_.memories[access.imm].isStream() || sum.terms.empty() || sum.constant == 0) return name(access.args[0]);
    std::string terms;
    for (const Value term : sum.terms) terms.append(terms.empty() ? "" : " + ").append(name(term));
    return fmt::format("({})({}) + (ptrdiff_t){}", sum.constant > 0 ? "int" : "uint", terms, sum.constant);
  }

  std::string elementOf(const Inst& access) const {
    return fmt::format("{}[{}]", nameOf(kernel_.memories[access.imm]), indexOf(access));
  }

  std::string channelOf(const Inst& access) const {
    const Memory& memory = kernel_.memories[access.imm];
    if (isVector(memory)) return fmt::format("{}.{}", elementOf(access), laneNames[access.lane]);
    if (memory.format.lanes == 1) return elementOf(access);
    return fmt::format("{}[{} * (ulong)3 + {}]", nameOf(memory), name(access.args[0]), access.lane);
  }

  std::string vectorOf(const Memory& memory, const std::vector<std::string>& lanes) const {
    std::string list;
    for (const std::string& lane : lanes) list.append(list.empty() ? "" : ", ").append(lane);
    return fmt::format(fmt::runtime(s_.vector), unitType(memory), list);
  }

  void printLoads(const lift::Siblings& loads) {
    if (loads.empty()) return;
    const Inst& first = f_[loads[0]];
    const Memory& memory = kernel_.memories[first.imm];
    const auto guarded = [&](const std::string& read, std::string_view zero) {
      return isAlwaysValid(first) ? read : fmt::format("{} ? {} : {}", name(first.args[1]), read, zero);
    };
    if (isVector(memory))
      line("e{} = {};", loads[0],
           guarded(elementOf(first), vectorOf(memory, std::vector<std::string>(memory.format.lanes, "0"))));
    for (const Value load : loads) {
      line("{} = {};", name(load),
           isVector(memory) ? fmt::format("e{}.{}", loads[0], laneNames[f_[load].lane])
                            : guarded(channelOf(f_[load]), "0"));
    }
  }

  void printStores(const lift::Siblings& stores) {
    if (stores.empty()) return;
    const Inst& first = f_[stores[0]];
    const Memory& memory = kernel_.memories[first.imm];
    const std::string guard = isAlwaysValid(first) ? "" : fmt::format("if ({}) ", name(first.args[1]));
    std::vector<std::string> lanes(memory.format.lanes);
    for (const Value store : stores)
      lanes[f_[store].lane] = fmt::format("({}){}", channelType(memory), name(f_[store].args[2]));
    if (isVector(memory) && std::ranges::none_of(lanes, &std::string::empty)) {
      return line("{}{} = {};", guard, elementOf(first), vectorOf(memory, lanes));
    }
    // A store to a lane of a vector may write the others back, and another thread may own them.
    for (const Value store : stores) {
      const Inst& inst = f_[store];
      const std::string target = !isVector(memory) ? channelOf(inst)
                                                   : fmt::format("(({}{}*)&{})[{}]", addressSpaceOf(memory),
                                                                 channelType(memory), elementOf(inst), inst.lane);
      line("{}{} = {};", guard, target, name(inst.args[2]));
    }
  }

  const lift::Kernel& kernel_;
  const Function& f_;
  const Dialect& dialect_;
  const Spellings& s_;
  const Translation& translation_;
  std::vector<lift::Siblings> siblings_;
  std::string text_;
  std::size_t depth_ = 0;
};

}  // namespace

Translation translate(const lift::Shader& shader, const lift::Specialisation& specialisation, Placement placement,
                      const Dialect& dialect, const lift::OrderedLaunch* example, device::Observer* observer) {
  lift::Kernel kernel = lift::specialise(shader, specialisation, observer);
  Translation translation;
  lift::unrollShortLoops(kernel, unrolledSteps);
  const auto gathersAlong = [&](unsigned axis) {
    return std::ranges::any_of(shader.inputs,
                               [&](const lift::InputUse& input) { return (input.otherAxes >> axis & 1) != 0; });
  };
  translation.gathers = gathersAlong(1);
  translation.gathersPlanes =
      !shader.isCompute() && specialisation.common.depth > 2 && gathersAlong(specialisation.common.axisOf(2));
  const bool isStraight = !kernel.has(Op::Loop);
  const bool mayBranch =
      placement.tiling == Tiling::Stencil && isStraight && kernel.function.size() <= maxCopiedInstructions;
  if (example != nullptr)
    translation.interior = lift::Interior::find(
        kernel, *example, mayBranch ? lift::Interior::Border::AllAround : lift::Interior::Border::None);
  const bool hasBorder = translation.interior && translation.interior->hasBorder();
  if (translation.interior && !hasBorder) translation.interior->specialise(kernel);
  translation.tiling = applyTiling(kernel, placement, hasBorder ? translation.interior->addBranch(kernel) : noValue);
  if (placement.isSparse) splitGroups(kernel);
  translation.groupSize = kernel.groupSize;
  const bool isLight = kernel.function.variables.size() <= fewVariables;
  lift::hoistInvariantExits(kernel);
  const lift::Loops loops = translation.interior ? lift::Loops::AlsoUnchecked : lift::Loops::All;
  if (lift::addUncheckedLoops(kernel, loops) && isLight) translation.registers = registersForBatchedLoads;
  const bool foldsStencil = specialisation.foldedInputs != 0 && translation.gathers;
  if (foldsStencil || (translation.tiling >= Tiling::AlongRow && isStraight && !kernel.isCompute()))
    translation.registers = registersForTiles;
  if (!isLight && placement.isSparse && kernel.groupSize <= maxGroupWithAllRegisters)
    translation.registers = allRegisters;
  translation.wantsManyGroups = dialect.takesPtx && waitsWithFewWords(kernel);
  if (translation.wantsManyGroups) translation.registers = registersForBatchedLoads;
  // The compiler would move loads of stable inputs above the wait for the earlier kernel, so a kernel has one or the
  // other. A loop that stores needs stable inputs, to start its next loads meanwhile.
  translation.startsEarly =
      dialect.overlapsLaunches && !placement.isHuge && (placement.isInPlace || !storesInLoop(kernel));
  translation.preparesEarly =
      translation.startsEarly && !placement.isLarge && kernel.function.size() <= maxPreparingInstructions;
  translation.hasStableInputs = !placement.isInPlace && !translation.startsEarly;
  if (!translation.hasStableInputs || !shader.buffers.empty()) storeLate(kernel);
  if (!placement.hasOffsets) widenLoads(kernel);
  lift::speculateLegacyProducts(kernel);
  translation.hasOffsets = placement.hasOffsets;
  translation.spillBytes = spillBytesOf(kernel, dialect);
  translation.prelude = Prelude::extractFrom(kernel);
  translation.parameters = kernel.parameters;
  for (const Memory& memory : kernel.memories) {
    if (memory.isBound()) translation.buffers.push_back(memory);
    if (memory.space == Space::Shared) translation.localBytes += std::size_t{memory.size} * memory.format.bytes();
  }
  kernel.function.walk(Function::entry, [&](Value value) {
    const Inst& inst = kernel.function[value];
    translation.usesDoubles |= inst.type == Type::F64;
    if (inst.op != Op::Atomic) return;
    translation.hasWideAtomics |= isWide(inst.type);
    (isWide(inst.type) ? translation.addsDoubles : translation.addsFloats) |=
        static_cast<AtomicKind>(inst.lane) == AtomicKind::FAdd;
    translation.usesDoubles |= translation.addsDoubles;
  });
  translation.hasFences = kernel.has(Op::Fence);
  translation.hasLoops = kernel.has(Op::Loop);
  translation.isSparse = placement.isSparse;
  const std::size_t pointers = translation.buffers.size() + (translation.spillBytes != 0 ? 1 : 0);
  translation.hasWordsInBuffer = 4 * translation.wordCount() + 8 * pointers > dialect.argumentBytes;
  translation.source = Printer(kernel, dialect, translation).print();
  return translation;
}

}  // namespace brcc::gpu
