// A shader as optimised IR, before anything is known about its streams.
#pragma once

#include <optional>
#include <vector>

#include "core/il/program.h"
#include "core/ir/factory.h"
#include "runtime/device/extent.h"
#include "runtime/device/label.h"

namespace brcc::lift {

/// The largest side of a stream or a launch, but for general shaders. Coordinates that stray as far again are still
/// exact in a float.
inline constexpr std::uint32_t maxExtent = 1 << 22;

/// One word that the host works out for each launch.
struct Parameter {
  enum class Kind : std::uint8_t {
    ConstantWord,   ///< Word `index` of `cb<number>`.
    ConstantCount,  ///< The slots bound to `cb<number>`.
    InputSize,      ///< Along axis `index`, as are the strides.
    InputStride,
    InputFirst,
    InputLast,
    OutputStride,
    OutputFirst,
    GlobalSize,
    BoxStart,  ///< Along axis `number`.
    BoxSize,
    LoopStart,  ///< Of loop `number`, as are the next three.
    LoopSize,
    InteriorStart,
    InteriorSize,
    Groups,
    GridSide,     ///< The groups along axis `number`.
    BufferWords,  ///< Of UAV `number`, or of that SRV if `index` is 1.
    BufferWidth,
    BufferHeight,
    BufferPitch,
    Derived,  ///< Left to the engine that asked for it.
  };

  Kind kind;
  std::uint32_t number = 0;
  std::uint32_t index = 0;

  bool operator==(const Parameter&) const = default;
};

/// A function, and what it needs to know of its launch.
struct Code {
  ir::Function function;
  std::vector<Parameter> parameters;      ///< By the `imm` of `Op::Parameter`.
  std::uint32_t groupSize = 0;            ///< 0 in a pixel shader.
  std::uint32_t largestSide = maxExtent;  ///< Of the launch and of its views.
  device::Observer* observer = nullptr;   ///< Hears of each pass.
  /// As "file.br:12", by the `origin` of an instruction. The first is empty, for one that has none.
  std::vector<std::string> sourceLines{1};

  bool isCompute() const { return groupSize != 0; }
  bool has(ir::Op op, ir::BlockId block = ir::Function::entry) const;
  /// Makes the instruction that reads `parameter`, which is added to the table if it is new.
  ir::Value read(ir::Factory& factory, const Parameter& parameter);
};

/// How a shader reads a resource.
struct InputUse {
  std::uint32_t number = 0;
  std::uint8_t otherAxes = 0;  ///< Those along which some read is not at the thread's own coordinate.

  bool isAtOwnPosition() const { return otherAxes == 0; }
};

/// How a shader uses a UAV or an SRV.
struct BufferUse {
  std::uint32_t number = 0;
  bool isSrv = false;
  bool isTyped = false;
  bool hasAtomics = false;
  std::uint8_t alignedWords = 4;  ///< Every byte address is a multiple of this many words.

  Parameter parameter(Parameter::Kind kind) const { return {kind, number, isSrv}; }
};

struct Shader : Code {
  std::vector<BufferUse> buffers;
  std::vector<InputUse> inputs;
  std::vector<std::uint32_t> outputs;
  bool usesGlobal = false;
  bool discards = false;
  bool needsLockstep = false;  ///< As in `il::Program`.
  bool usesPosition = false;   ///< For more than to find its own elements.
  /// A constant that the position's x is divided by, as the `n` in `i % n` and `i / n`.
  std::optional<Parameter> rowLength;
  std::uint32_t sliceWords = 0;   ///< R7xx shared memory, for each thread.
  std::uint32_t sharedWords = 0;  ///< Evergreen shared memory, for the group.

  /// In `buffers`, to which it is added if it is new.
  std::size_t placeOf(const BufferUse& buffer);
};

/// The constant that a division divides by, if it is positive.
std::optional<Parameter> divisorOf(const Code& code, const ir::Inst& division);

/// Throws `device::Error` if the program is too large once its calls are inlined.
Shader lift(const il::Program& program, device::Observer* observer = nullptr);

/// The second half of `lift`: optimises a new shader, turns its samples into reads, and finds its bindings.
void optimizeShader(Shader& shader);

}  // namespace brcc::lift
