// A shader as optimised IR, before anything is known about its streams.
#pragma once

#include <optional>
#include <vector>

#include "core/il/program.h"
#include "core/ir/factory.h"
#include "runtime/device/label.h"

namespace brcc::lift {

/// The largest side of a stream or a launch. Coordinates that stray as far again are still exact in a float.
inline constexpr std::uint32_t maxExtent = 1 << 22;

/// One word that the host works out for each launch.
struct Parameter {
  enum class Kind : std::uint8_t {
    ConstantWord,        ///< Word `index` of `cb<number>`.
    ConstantCoordinate,  ///< Likewise, where the runtime keeps it below `maxExtent`.
    ConstantCount,       ///< The slots bound to `cb<number>`.
    InputWidth,
    InputHeight,
    InputPitch,
    InputLast,  ///< The index of its last element.
    OutputPitch,
    GlobalSize,
    LaunchX,
    LaunchY,
    LaunchWidth,
    LaunchHeight,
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

  bool isInConstants() const { return kind == Kind::ConstantWord || kind == Kind::ConstantCoordinate; }
  bool operator==(const Parameter&) const = default;
};

/// A function, and what it needs to know of its launch.
struct Code {
  ir::Function function;
  std::vector<Parameter> parameters;     ///< By the `imm` of `Op::Parameter`.
  std::uint32_t groupSize = 0;           ///< 0 in a pixel shader.
  device::Observer* observer = nullptr;  ///< Hears of each pass.

  bool isCompute() const { return groupSize != 0; }
  bool has(ir::Op op, ir::BlockId block = ir::Function::entry) const;
  /// Makes the instruction that reads `parameter`, which is added to the table if it is new.
  ir::Value read(ir::Factory& factory, const Parameter& parameter);
};

/// How a shader samples a resource, which decides the facts about it that are worth a variant.
struct InputUse {
  std::uint32_t number = 0;
  bool atOwnColumn = false;

  bool atOtherRows = false;
  /// The constant by which the shader splits a linear index into a column and a row.
  std::optional<Parameter> rowLength;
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
  /// The constant by which a sampled column multiplies the pixel's, as in a reduction. It is often 1.
  std::optional<Parameter> columnFactor;
  std::uint32_t sliceWords = 0;   ///< R7xx shared memory, for each thread.
  std::uint32_t sharedWords = 0;  ///< Evergreen shared memory, for the group.

  /// In `buffers`, to which it is added if it is new.
  std::size_t placeOf(const BufferUse& buffer);
};

/// Throws `device::Error` if the program is too large once its calls are inlined.
Shader lift(const il::Program& program, device::Observer* observer = nullptr);

/// The second half of `lift`: optimises a new shader, gives its samples integer coordinates, and finds its bindings.
void optimizeShader(Shader& shader);

}  // namespace brcc::lift
