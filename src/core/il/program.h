// An AMD IL shader as plain data.
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "core/il/limits.h"
#include "core/il/opcode.h"

namespace brcc::il {

enum class File : std::uint8_t {
  None,
  Temp,              ///< `rN`
  Literal,           ///< `lN`
  Constant,          ///< `cbN[...]`
  Global,            ///< `g[...]`
  IndexedTemp,       ///< `xN[...]`; outside the array a read gives 0 and a write is dropped.
  Output,            ///< `oN`
  Position,          ///< `v0`: the floats (x + 0.5, y + 0.5, 0, 1).
  WinCoord,          ///< `vWinCoord0`: as `v0`.
  ObjectIndex,       ///< `vObjIndex0`: the pixel's number in the launched rectangle, row by row, in all lanes.
  ThreadInGroup,     ///< `vTid0`, in all lanes.
  GroupId,           ///< `vTGroupid0`, in all lanes.
  AbsoluteThread,    ///< `vaTid0`, in all lanes.
  ThreadInGroup3d,   ///< `vTidInGrp0`: x, y, z and 0. The three above count x fastest.
  GroupId3d,         ///< `vThreadGrpId0`
  AbsoluteThread3d,  ///< `vAbsTid0`
  Memory,            ///< `mem0`, which only carries the mask of a store.
};

constexpr bool isArray(File file) {
  return file == File::Constant || file == File::Global || file == File::IndexedTemp;
}

/// One lane of a swizzle. `One` is 1.0f, also for integers.
enum class Lane : std::uint8_t { X, Y, Z, W, Zero, One };
using Swizzle = std::array<Lane, 4>;
inline constexpr Swizzle identitySwizzle = {Lane::X, Lane::Y, Lane::Z, Lane::W};
constexpr Swizzle replicate(Lane lane) { return {lane, lane, lane, lane}; }

/// What happens to one lane of a destination. `One` is 1.0f.
enum class Write : std::uint8_t { Keep, Result, Zero, One };
using Mask = std::array<Write, 4>;

/// The mask that writes lane i if bit i of `lanes` is set.
constexpr Mask maskOf(unsigned lanes) {
  auto lane = [lanes](unsigned i) { return (lanes >> i & 1) != 0 ? Write::Result : Write::Keep; };
  return {lane(0), lane(1), lane(2), lane(3)};
}

/// A register, or an element of an array of them: `file number [indexFile indexNumber . indexLane + offset]`.
struct Register {
  File file = File::None;
  File indexFile = File::None;  ///< None if the element is just `offset`. Never an array.
  Lane indexLane = Lane::X;
  std::uint32_t number = 0;
  std::uint32_t indexNumber = 0;
  std::uint32_t offset = 0;  ///< Added to the index, wrapping; the sum is unsigned.

  static constexpr Register of(File file, std::uint32_t number = 0) { return {.file = file, .number = number}; }
  static constexpr Register element(File file, std::uint32_t number, std::uint32_t offset) {
    return {.file = file, .number = number, .offset = offset};
  }
  constexpr Register indexedBy(Register index, Lane lane) const {
    return {file, index.file, lane, number, index.number, offset};
  }
  constexpr bool isIndexed() const { return indexFile != File::None; }
  constexpr Register index() const { return of(indexFile, indexNumber); }
  bool operator==(const Register&) const = default;
};

/// The modifiers apply in the order of the members.
struct Source {
  Register reg;
  Swizzle swizzle = identitySwizzle;
  bool invert : 1 = false;  ///< 1 - x
  bool bias : 1 = false;    ///< x - 0.5
  bool times2 : 1 = false;
  bool sign : 1 = false;    ///< As `sgn`.
  Lane divideBy = Lane::X;  ///< `_divcomp`: the lanes before this one are divided by it, so X does nothing.
  bool abs = false;
  std::uint8_t negate = 0;  ///< Bit i negates lane i of the swizzled value.

  /// Whether it has a modifier that does float arithmetic.
  constexpr bool hasArithmetic() const { return invert || bias || times2 || sign || divideBy != Lane::X; }
  bool operator==(const Source&) const = default;
};

struct Destination {
  Register reg;
  Mask mask = maskOf(0xF);
  std::int8_t scale = 0;  ///< The result is multiplied by 2 to this power, from -3 (`_d8`) to 3 (`_x8`).
  bool saturate = false;  ///< Then clamped to [+0, 1]; NaN gives 0.

  bool operator==(const Destination&) const = default;
};

/// Only `Ne` holds for NaN.
enum class Relation : std::uint8_t { Eq, Ne, Lt, Le, Gt, Ge };

/// The result when the divisor of `div`, or the source of `rcp`, `rsq`, `log` or `ln`, is 0.
enum class ZeroOp : std::uint8_t {
  Infinity,    ///< What IEEE gives.
  InfElseMax,  ///< Likewise.
  FltMax,      ///< FLT_MAX; negative for `log` and `ln`, and for `div` if a < 0. The default in IL text.
  Zero,        ///< +0.
};

enum FenceFlag : std::uint8_t {
  FenceThreads = 1,
  FenceLds = 2,
  FenceMemory = 4,
  FenceSharedRegisters = 8,
  FenceWrites = 16,
  FenceReads = 32,
};
/// Engines take a one-way fence as a whole one.
inline constexpr unsigned memoryFences = FenceMemory | FenceWrites | FenceReads;

/// What an atomic instruction makes of the dword `old`, given `v`.
enum class Atomic : std::uint8_t {
  Add,
  Sub,
  ReverseSub,  ///< v - old
  Min,
  Max,
  UMin,
  UMax,
  And,
  Or,
  Xor,
  Exchange,
  Increment,  ///< 0 if old >= v, else old + 1; unsigned.
  Decrement,  ///< v if old is 0 or above v, else old - 1.
};

/// How `sample` takes its coordinates.
enum class Coordinates : std::uint8_t { AsDeclared, Normalized, Unnormalized };

struct Instruction {
  Opcode opcode = Opcode::Nop;
  Destination destination;
  std::array<Source, 3> sources;
  std::uint32_t number = 0;  ///< See `Control`.
  Relation relation = Relation::Eq;
  ZeroOp zeroOp = ZeroOp::Infinity;
  std::uint8_t sampler = 0;
  std::uint8_t variant = 0;      ///< See `Control`.
  bool isFromEvergreen = false;  ///< It is part of a composite that R7xx lacks.
  bool isGatherIndex = false;    ///< The `; gather index` mark of docs/bindings.md.
  std::uint32_t sourceFile = 0;  ///< An index into `Program::sourceFiles`, if `sourceLine` is not 0.
  std::uint32_t sourceLine = 0;  ///< 0 if unknown.
  std::uint32_t line = 0;        ///< In the IL text; 0 if it was not read from text.
};

struct Literal {
  std::uint32_t number = 0;
  std::array<std::uint32_t, 4> value{};
  std::uint32_t line = 0;
};

/// `cbN[size]` and `xN[size]`, in registers.
struct Array {
  std::uint32_t number = 0;
  std::uint32_t size = 0;
  std::uint32_t line = 0;
};

struct SharedArray {
  std::uint32_t number = 0;
  std::uint32_t size = 0;    ///< In bytes.
  std::uint32_t stride = 0;  ///< In bytes; 0 unless it is structured.
  std::uint32_t line = 0;
};

/// A UAV, or an SRV, which is only read and shares its numbers with the resources.
struct Buffer {
  enum class Kind : std::uint8_t { Raw, Structured, Arena, Typed1d, Typed2d };

  std::uint32_t number = 0;
  Kind kind = Kind::Raw;
  std::uint32_t stride = 0;  ///< In bytes; 0 unless it is structured.
  std::uint32_t line = 0;

  constexpr bool isTyped() const { return kind >= Kind::Typed1d; }
};

/// The raw UAV whose dwords `append_buf_alloc` and `append_buf_consume` step.
inline constexpr std::uint32_t counterUav = limits::uavs - 1;

struct Resource {
  std::uint32_t number = 0;
  bool is1d = false;          ///< The y coordinate is taken as 0.
  bool isNormalized = false;  ///< `sample` first multiplies its coordinates by the resource's size.
  std::uint32_t line = 0;
};

struct Output {
  std::uint32_t number = 0;
  std::uint32_t line = 0;
};

enum class Stage : std::uint8_t { Pixel, Compute };

/// Declarations are in no particular order, and their numbers may have gaps.
struct Program {
  Stage stage = Stage::Pixel;
  /// `dcl_general`: it is for devices without a Radeon's limits, and has the extensions of docs/bindings.md.
  bool isGeneral = false;
  std::vector<std::string> comments;  ///< Those before the first declaration, without their "; ".
  std::vector<std::string> sourceFiles;

  std::vector<Literal> literals;
  std::vector<Array> constantBuffers;  ///< Whatever the size, a shader reaches all that is bound.
  std::vector<Array> indexedTemps;
  std::vector<SharedArray> sharedArrays;
  std::vector<Buffer> uavs, srvs;
  std::vector<Resource> resources;
  std::vector<Output> outputs;
  std::uint32_t threadsPerGroup = 0;              ///< 0 in a pixel shader.
  std::uint32_t groupHeight = 1, groupDepth = 1;  ///< They divide `threadsPerGroup`.
  bool hasVariableGroup = false;  ///< `threadsPerGroup` is only the most. An engine runs that many in a row.
  std::uint32_t ldsDwordsPerThread = 0;
  /// Whether the threads of a wavefront must finish each instruction before any of them starts the next. That holds
  /// for a compute shader that was read from text, unless it has the `; no lockstep` mark of docs/bindings.md.
  bool needsLockstep = false;

  /// The main code, then each function from its `Func` on. Running off the end of either returns. The printer supplies
  /// `endmain`, `end` and the declarations of `v0`, `vWinCoord0` and `vObjIndex0`.
  std::vector<Instruction> instructions;

  std::uint32_t outputLimit() const { return isGeneral ? limits::generalOutputs : limits::outputs; }
  std::array<std::uint32_t, 3> groupShape() const {
    return {threadsPerGroup / groupHeight / groupDepth, groupHeight, groupDepth};
  }
};

/// The declaration of that number, or null.
template <class Declaration>
const Declaration* find(const std::vector<Declaration>& declarations, std::uint32_t number) {
  const auto found = std::ranges::find(declarations, number, &Declaration::number);
  return found != declarations.end() ? &*found : nullptr;
}

constexpr bool hasNormalizedCoordinates(const Instruction& sample, const Resource& resource) {
  const auto coordinates = static_cast<Coordinates>(sample.variant);
  return coordinates == Coordinates::AsDeclared ? resource.isNormalized : coordinates == Coordinates::Normalized;
}

constexpr bool exchangesWithNeighbors(const Instruction& instruction) {
  return instruction.opcode == Opcode::LdsReadVec && instruction.variant != 0;
}

bool usesGlobalBuffer(const Program& program);

/// The number of the UAV that an instruction names, if it names one.
std::optional<std::uint32_t> uavOf(const Instruction& instruction);
/// Programs declare UAVs that they never use, and bind nothing to them.
bool usesUav(const Program& program, std::uint32_t number);

}  // namespace brcc::il
