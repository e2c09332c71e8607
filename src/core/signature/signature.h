// All that a caller must know of a kernel: its parameters, and which of them sits in which slot of which shader.
//
// It is a plain value that outlives its compilation. The emitter builds shaders to it, the stub writer prints it as
// C++, and runtime/binding calls a kernel by it. docs/bindings.md describes the slots for people.
#pragma once

#include <array>
#include <optional>

#include "core/signature/element.h"
#include "core/signature/log.h"
#include "core/support/atomic_kind.h"

namespace brcc::signature {

enum class Role : std::uint8_t {
  Constant,
  ConstantArray,
  Input,
  Gather,
  Output,
  InputOutput,  ///< An output that starts as the stream's old value.
  Scatter,
  ValueReduction,   ///< `reduce T r`: the caller gets a variable.
  StreamReduction,  ///< `reduce T r<>`: a variable or a stream.
};

/// The caller gives a value or an array, and not a stream.
constexpr bool isHostData(Role role) { return role == Role::Constant || role == Role::ConstantArray; }
constexpr bool isReductionResult(Role role) { return role == Role::ValueReduction || role == Role::StreamReduction; }
/// Each thread gives it one element.
constexpr bool isStreamOutput(Role role) {
  return role == Role::Output || role == Role::InputOutput || isReductionResult(role);
}

struct Parameter {
  std::string name;  ///< May be empty.
  Role role = Role::Constant;
  Element element;
  Extents extents;              ///< Of a constant array, gather or scatter.
  std::uint32_t firstPush = 0;  ///< A constant is pushed leaf by leaf, and anything else whole.
  /// The caller's one `vout` stream is two parameters: an InputOutput that says where each thread's next element goes,
  /// and then the Scatter of the elements.
  bool isVout = false;

  std::uint32_t rank() const { return static_cast<std::uint32_t>(extents.size()); }
  std::uint32_t leafCount() const { return static_cast<std::uint32_t>(element.leaves.size()); }
  std::uint32_t pushCount() const { return role == Role::Constant ? leafCount() : 1; }
  /// Of a constant array.
  std::uint32_t slotCount() const { return countOf(extents) * leafCount(); }
};

/// Indexes `KernelSignature::parameters`.
using ParameterId = std::uint32_t;
inline constexpr ParameterId noParameter = ~ParameterId{0};

/// A leaf of a parameter's value or element.
struct Field {
  ParameterId parameter = noParameter;
  std::uint32_t leaf = 0;
  std::uint32_t push = 0;  ///< That supplies it.
};

enum class Usage : std::uint8_t {
  Value,
  StreamShape,
  BufferShape,
  ReductionFactor,
  Fold,  ///< What a general reduction folds: see emit/reduction.cpp.
  Pitch,
  SizeBeforeResizing,
  Strides,
  Tiles,  ///< The number of elements and of those in a tile, the flags of tiles.h, and a scanning thread's items.
  DomainOffset,  ///< This and the next are of no parameter; they are pushed after the last.
  DomainSize,
};

/// One slot of the constant buffer that follows the constant arrays.
struct Constant {
  Usage usage;
  Field field;
};

/// A field of a scatter or an output stream, in a buffer of its own.
struct Uav {
  Field field;
  /// A store to a UAV fills a whole element. So if the kernel stores to some components only, each is an element.
  /// Beside atomics of 64 bits, each word is one.
  std::uint32_t parts = 1;
  /// If the kernel only ever folds values into it by this atomic, a tiled group does so in a table of its own first.
  std::optional<AtomicKind> accumulation;
};

/// A UAV as a descriptor has it.
struct UavSlot {
  std::uint32_t push, leaf, rank, parts;
};

/// Each pass runs the whole kernel, and keeps its own share of the results.
struct Pass {
  std::vector<Field> outputs;
  std::vector<Field> scatters;  ///< Several are interleaved in `g[]`.
  bool tallies = false;         ///< It gives only the positions of `vout` streams, or a reduction's total of each tile.
  std::vector<Uav> uavs;        ///< A pass that has any has no `g[]`.
  /// The UAVs after those, in a tiled technique: for each tile, the fold of all the elements before it.
  std::vector<Field> carries;
  bool hasLog = false;            ///< The UAV after those takes what `printf` and `assert` report.
  bool hasGroupWords = false;     ///< Or it holds those of tiles.h.
  bool pushesAtMostOnce = false;  ///< Each thread of this compaction does, and it can run in a single pass.
};

/// The ways to run a kernel. A Radeon has the first two. The others are general: their shaders read views of up to four
/// axes, and are for devices without a Radeon's limits.
enum class Form : std::uint8_t {
  Plain,
  Translated,
  General,
  // The tiled forms are for what threads can do only together, such as a scan. Each group of their compute shaders
  // works through a long run of elements, and finds its input streams in UAVs.
  Serial,   ///< A group has one thread.
  Grouped,  ///< It has `threadsOfGroupedTile`.
};
inline constexpr std::size_t formCount = 5;
inline constexpr std::uint32_t threadsOfGroupedTile = 128;

struct Technique {
  Form form;
  std::uint32_t roundLength = 0;  ///< The elements that a group takes at a time. A tile is a multiple of it.
  std::vector<Constant> constants;
  std::vector<Pass> passes;  ///< None if the kernel has no use for the technique.

  bool isGeneral() const { return form >= Form::General; }
  bool isTiled() const { return form >= Form::Serial; }
  /// In a group of a tiled one.
  std::uint32_t tileThreads() const { return form == Form::Serial ? 1 : threadsOfGroupedTile; }
  std::optional<std::uint32_t> slotOf(Usage usage, ParameterId parameter = noParameter) const;
  /// Its shaders know the execution domain, and keep to it.
  bool keepsToDomain() const { return !constants.empty() && constants.back().usage == Usage::DomainSize; }
};

/// How a reduction may take its elements.
enum class Order : std::uint8_t {
  Free,        ///< In any order and grouping.
  Kept,        ///< In any grouping of neighbours.
  Sequential,  ///< One after the other, since its body is not associative.
};

/// A reduction whose body cannot take partial results as elements has other kernels stand in for it.
enum class Part : std::uint8_t {
  Whole,
  MappingFold,  ///< Folds elements, after running the body once on each.
  Operator,     ///< Folds partial results; and elements too, if they need no map.
};

struct KernelSignature {
  std::string name;
  std::string documentation;  ///< The comment above the kernel, without its marks.
  std::vector<Parameter> parameters;
  std::uint32_t groupSize = 0;  ///< Not 0 for a compute kernel.
  std::array<std::uint32_t, 3> groupShape{};
  Messages messages;
  bool isReduction = false;
  Order order = Order::Kept;
  Part part = Part::Whole;
  std::vector<std::array<std::uint32_t, 4>> identity;  ///< Of a reduction, by leaf; empty if it is not known.
  bool indexesByFloats = false;                        ///< It needs the floats of `indexof` to be exact.
  bool isStatic = false;                               ///< Another file may have a kernel of this name.
  /// The older Brook passes a stream for `float a[10][10]`, so a kernel with constant arrays has a second form, in
  /// which they are gathers.
  bool isGatherForm = false;

  std::vector<Field> inputs;          ///< By resource.
  std::vector<Field> constantArrays;  ///< By constant buffer.
  /// A kernel with atomics or messages has no plain technique, and its translated one has UAVs.
  Technique plain{Form::Plain}, translated{Form::Translated}, general{Form::General};
  Technique serial{Form::Serial}, grouped{Form::Grouped};
  ParameterId leadingOutput = noParameter;  ///< Its shape is the default domain. It may be an input.
  std::uint32_t pushCount = 0;  ///< Of the parameters. The runtime's own come next: a log, or group words and carries.
  bool pushesDomain = false;

  const Parameter& operator[](const Field& field) const { return parameters[field.parameter]; }
  std::array<const Technique*, formCount> techniques() const {
    return {&plain, &translated, &general, &serial, &grouped};
  }
  bool isCompute() const { return groupSize != 0; }
  /// If so, its groups are boxes of the domain. Otherwise they are runs of its elements.
  bool hasBoxGroups() const { return groupShape[0] != groupSize; }
  bool runsOverInput() const { return leadingOutput != noParameter && parameters[leadingOutput].role == Role::Input; }
  /// Whether a thread may reach any element of the field's stream.
  bool isRandomAccess(const Field& field) const { return (*this)[field].rank() != 0; }

  /// All that a pass binds, in order.
  std::vector<UavSlot> uavSlotsOf(const Pass& pass) const;
  /// What the names of its descriptor and passes start with.
  std::string symbol() const;
  /// Runtimes tell shaders apart by it, and find the kernel's name in it.
  std::string passName(const Technique& technique, std::size_t pass) const;
};

struct CompiledKernel {
  KernelSignature signature;
  /// The IL of each pass; none if the technique is left out.
  std::vector<std::string> plain, translated, general, serial, grouped;
  std::vector<CompiledKernel> parts;

  const std::vector<std::string>& shadersOf(const Technique& technique) const { return this->*memberFor(technique); }
  std::vector<std::string>& shadersOf(const Technique& technique) { return this->*memberFor(technique); }

private:
  using Shaders = std::vector<std::string> CompiledKernel::*;
  static Shaders memberFor(const Technique& technique) {
    using Self = CompiledKernel;
    return std::array{&Self::plain, &Self::translated, &Self::general, &Self::serial,
                      &Self::grouped}[static_cast<std::size_t>(technique.form)];
  }
};

}  // namespace brcc::signature
